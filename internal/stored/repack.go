package stored

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
)

// A Change says how one dataset is to be stored in a copy. What it does not name stays as it is.
type Change struct {
	Chunk       []float64
	Contiguous  bool
	Compression Compression
}

// A Compression replaces a dataset's own. Its checksum stays.
type Compression int

// The compressions. LightGzip is level 1 behind a shuffle.
const (
	SameCompression Compression = iota
	Uncompressed
	LightGzip
)

// A Request asks for a copy of a file.
type Request struct {
	// Changes are by the names of datasets.
	Changes      map[string]Change
	LatestFormat bool
	// Copy is the name that the user is to give it.
	Copy string
	// ForNetCDF: a program of netCDF reads it, so nccopy is the first choice.
	HasNccopy, ForNetCDF bool
}

// rewritesAll reports that h5repack decodes and writes every dataset, also those that are not named. Without any
// change, it copies the chunks as they are.
func (r Request) rewritesAll() bool { return len(r.Changes) > 0 }

// A Command makes a copy. Labs store it.
type Command struct {
	// Argv lacks the names of the input and of the copy.
	Argv []string `json:"argv"`
	// Recopied are the datasets that h5repack cannot decode and leaves out. h5copy adds them.
	Recopied []string `json:"recopied,omitempty"`
	// NoPlugins: h5repack is kept from loading filter plugins, so that it leaves their datasets to h5copy.
	NoPlugins bool `json:"no_plugins,omitempty"`
	// MostBytes bounds the size of the copy, even if none of its data can be compressed.
	MostBytes float64 `json:"most_bytes,omitempty"`
}

// Line is the command for a shell.
func (c Command) Line(input, copied string) string {
	var lines []string
	if dir := filepath.Dir(copied); dir != "." {
		lines = append(lines, usertext.ShellLine("mkdir", "-p", "--", dir))
	}
	for _, argv := range c.Steps(input, copied) {
		lines = append(lines, usertext.ShellLine(argv...))
	}
	return strings.Join(lines, " && ")
}

// Steps are the programs that it starts, with their arguments.
func (c Command) Steps(input, copied string) [][]string {
	if strings.HasPrefix(input, "-") {
		input = "./" + input
	}
	if strings.HasPrefix(copied, "-") {
		copied = "./" + copied
	}
	steps := [][]string{slices.Concat(c.Argv, []string{input, copied})}
	if c.NoPlugins {
		steps[0] = slices.Insert(steps[0], 0, "env", "HDF5_PLUGIN_PRELOAD=::")
	}
	for _, name := range c.Recopied {
		steps = append(steps, []string{"h5copy", "-i", input, "-o", copied, "-s", name, "-d", name})
	}
	return steps
}

func (c Command) isNccopy() bool { return len(c.Argv) > 0 && c.Argv[0] == "nccopy" }

// Repack returns a command that is known to lose nothing of such a file. The error is a clause that says what the
// tools would lose.
func (f File) Repack(r Request) (Command, error) {
	if err := f.checkRequest(r); err != nil {
		return Command{}, err
	}
	command, err := f.withH5repack(r)
	if (err != nil || r.ForNetCDF) && f.suitsNccopy(r) {
		other := Command{Argv: f.nccopyArguments(r)}
		var sizeErr error
		switch other.MostBytes, sizeErr = f.sizeOfCopy(r, true); {
		case sizeErr == nil && r.HasNccopy:
			return other, nil
		case sizeErr == nil && err != nil:
			err = fmt.Errorf("%w, and nccopy is not installed", err)
		}
	}
	return command, err
}

// withoutPlugins is the file as an HDF5 without filter plugins would see it.
func (f File) withoutPlugins() File {
	f.Objects = slices.Clone(f.Objects)
	for i, o := range f.Objects {
		f.Objects[i].Filters = slices.Clone(o.Filters)
		for j, filter := range o.Filters {
			f.Objects[i].Filters[j].Missing = filter.Missing || filter.isPlugin()
		}
	}
	return f
}

// withH5repack returns the h5repack command. It avoids encoding with a plugin where it can: the command may run where
// the plugin is missing, and netCDF's plugin for Blosc fails on a chunk that does not shrink.
func (f File) withH5repack(r Request) (c Command, err error) {
	if r.rewritesAll() && slices.ContainsFunc(f.Objects, Object.needsPlugin) &&
		!slices.ContainsFunc(f.named(r), Object.needsPlugin) {
		if c, err = f.withoutPlugins().withH5repack(r); err == nil {
			c.NoPlugins = true
			return c, nil
		}
	}
	if c.Recopied, err = f.h5repackLosses(r); err != nil {
		return c, err
	}
	c.Argv = []string{"h5repack"}
	if r.LatestFormat {
		c.Argv = append(c.Argv, "--latest")
	}
	for _, d := range f.named(r) {
		change := r.Changes[d.Name]
		if change.Contiguous {
			c.Argv = append(c.Argv, "-l", d.Name+":CONTI")
		} else if change.Chunk != nil {
			c.Argv = append(c.Argv, "-l", d.Name+":CHUNK="+joined(change.Chunk, "x"))
		}
		for _, filter := range d.newFilters(change) {
			c.Argv = append(c.Argv, "-f", d.Name+":"+filter)
		}
	}
	c.MostBytes, err = f.sizeOfCopy(r, false)
	return c, err
}

// Without a large cache, nccopy decodes each old chunk again for every new one. Without -M, it replaces small chunks.
func (f File) nccopyArguments(r Request) []string {
	argv := []string{"nccopy", "-h", "1G", "-M", "1"}
	for _, d := range f.named(r) {
		change := r.Changes[d.Name]
		if change.Chunk != nil {
			argv = append(argv, "-c", d.Name[1:]+":"+joined(change.Chunk, ","))
		}
		if change.Compression == Uncompressed {
			argv = append(argv, "-F", d.Name+",none")
		}
		// -F does not replace a level that a variable has. -d does, for all variables.
		if change.Compression == LightGzip && !slices.Contains(argv, "-d") {
			argv = append(argv, "-d", "1", "-s")
		}
	}
	return argv
}

// newFilters words a change of compression for h5repack. That replaces all filters, so the checksum is named too.
func (o Object) newFilters(change Change) (filters []string) {
	if change.Compression == SameCompression {
		return nil
	}
	if change.Compression == LightGzip {
		filters = []string{"SHUF", "GZIP=1"}
	}
	if o.hasChecksum() {
		filters = append(filters, "FLET")
	}
	if filters == nil {
		return []string{"NONE"}
	}
	return filters
}

// named returns the datasets that a request changes.
func (f File) named(r Request) []Object {
	return slices.DeleteFunc(slices.Clone(f.Objects), func(o Object) bool {
		_, isNamed := r.Changes[o.Name]
		return !isNamed || !o.isDataset()
	})
}

// checkRequest refuses what no tool could do without a loss.
func (f File) checkRequest(r Request) error {
	named := f.named(r)
	for _, name := range slices.Sorted(maps.Keys(r.Changes)) {
		i := slices.IndexFunc(named, func(d Object) bool { return d.Name == name })
		switch contiguous := r.Changes[name].Contiguous; {
		case i < 0:
			return fmt.Errorf("%s is reached through a link, which the tools do not follow", name)
		case !canBeNamed(name):
			return fmt.Errorf("the tools cannot be given the name %s", usertext.Quote(name))
		case contiguous && named[i].canGrow():
			return fmt.Errorf("%s can grow, and a contiguous copy of it could not", name)
		case contiguous && named[i].hasChecksum():
			return fmt.Errorf("%s has checksums, and a contiguous copy of it could not", name)
		case named[i].lacksFilter():
			return fmt.Errorf("%s is stored with %s, which the HDF5 tools here lack, so the copy would be without it; "+
				"HDF5_PLUGIN_PATH can name the directory of a plugin", name, named[i].FilterText())
		}
	}
	return nil
}

// canBeNamed is false for a name at which h5repack and nccopy would split their lists, or which is no text.
func canBeNamed(name string) bool { return !strings.ContainsAny(name, ":,\uFFFD") }

func joined(shape []float64, separator string) string {
	words := make([]string, len(shape))
	for i, extent := range shape {
		words[i] = fmt.Sprintf("%.0f", extent)
	}
	return strings.Join(words, separator)
}
