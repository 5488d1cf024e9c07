package replay

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/host"
	"hdf5lab/internal/usertext"
)

// A Repacking gives some datasets of one input another layout, in a copy.
type Repacking struct {
	Input string `json:"input"`
	// Copy is the name that the user is to give it.
	Copy string `json:"copy"`
	// Argv lacks the names of the input and of the copy.
	Argv []string `json:"argv"`
}

// Command is the line that a user types.
func (r Repacking) Command() string {
	return usertext.ShellLine(slices.Concat(r.Argv, []string{r.Input, r.Copy})...)
}

// repackings returns those for layouts by pattern, and names the keys whose pattern fits no dataset of an input.
func (p *Plan) repackings(layouts map[string]string, hasNccopy bool) (all []Repacking, idle []string) {
	used, copies := map[string]bool{}, []string{}
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		f, shapes := p.files[path], map[string][]int64{}
		for _, dataset := range slices.Sorted(maps.Keys(f.datasets)) {
			pattern := longestMatch(layouts, dataset)
			shape, dims := config.Extents(layouts[pattern]), f.datasets[dataset]
			// h5repack and nccopy split their lists at these.
			if strings.ContainsAny(dataset, ":,") || f.kind != input || pattern == "" || shape != nil &&
				len(shape) != len(dims) {
				continue
			}
			for i := range shape {
				shape[i] = max(1, min(shape[i], dims[i]))
			}
			used[pattern], shapes[dataset] = true, shape
		}
		if len(shapes) > 0 {
			r := Repacking{Input: f.source, Copy: host.RepackedName(f.source, copies), Argv: p.commandFor(shapes, hasNccopy)}
			all, copies = append(all, r), append(copies, r.Copy)
		}
	}
	for pattern := range layouts {
		if !used[pattern] {
			idle = append(idle, "input."+pattern)
		}
	}
	return all, idle
}

func longestMatch(layouts map[string]string, dataset string) (longest string) {
	for _, pattern := range slices.Sorted(maps.Keys(layouts)) {
		if len(pattern) > len(longest) && config.Matches(pattern, dataset) {
			longest = pattern
		}
	}
	return longest
}

// commandFor takes the chunks of each dataset, or nil for a contiguous one. nccopy can name only the variables of the
// root group, and keeps the chunks of one that is compressed or can grow. Without a large cache, it decodes each old
// chunk again for every new one.
func (p *Plan) commandFor(shapes map[string][]int64, hasNccopy bool) []string {
	h5repack, nccopy := []string{"h5repack"}, []string{"nccopy", "-h", "1G", "-M", "1"}
	suitsNetCDF := hasNccopy && strings.HasPrefix(p.Recorded.Caller, "libnetcdf")
	for _, dataset := range slices.Sorted(maps.Keys(shapes)) {
		extents, layout := strings.Fields(strings.Trim(fmt.Sprint(shapes[dataset]), "[]")), "CONTI"
		if len(extents) > 0 {
			layout = "CHUNK=" + strings.Join(extents, "x")
		}
		suitsNetCDF = suitsNetCDF && len(extents) > 0 && strings.LastIndexByte(dataset, '/') == 0
		h5repack = append(h5repack, "-l", dataset+":"+layout)
		nccopy = append(nccopy, "-c", dataset[1:]+":"+strings.Join(extents, ","))
	}
	if suitsNetCDF {
		return nccopy
	}
	return h5repack
}

// repackScript makes the copies in a directory that lasts for many runs, unless they are there. It prints the
// nanoseconds that this took, and the bytes of the inputs and of the copies. places has the copy of each input.
func repackScript(all []Repacking, lasting string) (script string, places map[string]string) {
	if len(all) == 0 {
		return "", nil
	}
	dir := filepath.Join(lasting, fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, all))))
	var inputs, copies, commands []string
	places = map[string]string{}
	for i, r := range all {
		places[r.Input] = filepath.Join(dir, fmt.Sprint(i, "-", filepath.Base(r.Input)))
		inputs, copies = append(inputs, r.Input), append(copies, places[r.Input])
		commands = append(commands, "  "+usertext.ShellLine(slices.Concat(r.Argv,
			[]string{r.Input, places[r.Input]})...)+" >&2 || exit")
	}
	return fmt.Sprintf(`export HDF5_USE_FILE_LOCKING=FALSE
if [ ! -f %[1]s/took ]; then
  rm -rf %[2]s && mkdir -p %[1]s || exit
  started=$(date +%%s%%N)
%[3]s
  echo $(($(date +%%s%%N) - started)) > %[1]s/taking && sync %[5]s && mv %[1]s/taking %[1]s/took || exit
fi
echo repacked $(cat %[1]s/took) $(stat -Lc %%s -- %[4]s %[5]s)
`, usertext.ShellLine(dir), usertext.ShellLine(lasting), strings.Join(commands, "\n"), usertext.ShellLine(inputs...),
		usertext.ShellLine(copies...)), places
}

// Repacked reads what the script has printed.
func Repacked(output string) (seconds, inputBytes, copyBytes float64) {
	_, rest, _ := strings.Cut(output, "repacked ")
	words := strings.Fields(rest)
	for i, word := range words {
		var number float64
		_, _ = fmt.Sscan(word, &number) // the script prints numbers
		switch {
		case i == 0:
			seconds = number / 1e9
		case i <= len(words)/2:
			inputBytes += number
		default:
			copyBytes += number
		}
	}
	return seconds, inputBytes, copyBytes
}
