// Package source turns the sites of a trace into places in the program's source.
package source

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/trace"
)

// Lines names the places in a program's source that its sites stand for. A native site can be named only where the
// program's files are, so the names are stored in the trace.
type Lines struct {
	trace *trace.Trace
	// known has "file:line", or failing that "function in object", by a frame's object and address; and the names of
	// cells.
	known   map[string]string
	added   bool
	objects map[string]*object
	// frames caches the lookups, which all ranks of a large job would repeat.
	frames map[trace.Frame]namedFrame
	// saved is nil until a notebook is looked for.
	saved     map[string]Cell
	cellTexts map[string]string
}

type namedFrame struct {
	name              string
	isLinked, isUsers bool
}

// LinesOf reads the names that a trace has.
func LinesOf(t *trace.Trace) *Lines {
	const limit = 64 << 20
	l := &Lines{
		trace:     t,
		objects:   map[string]*object{},
		frames:    map[trace.Frame]namedFrame{},
		cellTexts: map[string]string{},
	}
	text, _ := usertext.Read(filepath.Join(t.Dir, trace.LinesFile), limit) // without it, all are looked up again
	if json.Unmarshal([]byte(text), &l.known) != nil || l.known == nil {
		l.known = map[string]string{}
	}
	return l
}

// Store adds the names that were looked up to the trace.
func (l *Lines) Store() error {
	if !l.added {
		return nil
	}
	data, _ := json.MarshalIndent(l.known, "", " ") // strings always marshal
	return renameio.WriteFile(filepath.Join(l.trace.Dir, trace.LinesFile), data, 0o666, renameio.WithTempDir(l.trace.Dir))
}

// A Call is what a site has called. It helps to find the line where the compiler's line table is wrong. Function may be
// "".
type Call struct {
	Activity trace.Activity
	Function string
}

// CallOf returns the Call of an event.
func CallOf(e *trace.Event) Call { return Call{e.Activity, e.Name} }

// anyCall is for a frame that calls one of the user's functions, and not HDF5.
var anyCall = Call{Activity: trace.Activities}

// Place returns "file:line", or failing that "function in object", or "". site may be nil.
func (l *Lines) Place(site *trace.Site, call Call) string {
	place, _ := l.next(site, call)
	return place
}

// Callers returns the lines above the place of a site, the nearest first.
func (l *Lines) Callers(site *trace.Site) (places []string) {
	_, site = l.next(site, anyCall)
	for site != nil {
		var place string
		if place, site = l.next(site, anyCall); HasLine(place) {
			places = append(places, place)
		}
	}
	return places
}

// HasLine tells "file:line" from the other kinds of place.
func HasLine(place string) bool {
	_, line := trace.SplitPlace(place)
	return line > 0
}

// next returns the place of the first frame that is the user's, and that frame's caller. A function of an installed
// library is the last resort.
func (l *Lines) next(site *trace.Site, call Call) (place string, caller *trace.Site) {
	for ; site != nil; site = site.Caller {
		if site.IsPython {
			return fmt.Sprintf("%s:%d", l.pythonFile(site.File), site.Position), site.Caller
		}
		f, isKnown := l.frames[site.Frame]
		if !isKnown {
			name := l.ofFrame(site.Frame, call)
			f = namedFrame{name, linkedLibrary.MatchString(name), !isInstalled(site.File) && name != ""}
			l.frames[site.Frame] = f
		}
		switch {
		case f.isLinked:
		case f.isUsers:
			return l.short(f.name), site.Caller
		case place == "":
			place = f.name
		}
	}
	return place, nil
}

// linkedLibrary matches the places in HDF5 and netCDF where those are linked into the program: by their source files,
// and without debug information by their functions.
var linkedLibrary = regexp.MustCompile(`(^|/)(H5[A-Z_]\w*\.(c|cpp|F90|f90)|H5\.c):\d+$|` +
	`/lib(dispatch|hdf5|src4)/\w+\.c:\d+$|` +
	`^(H5|__wrap_H5|_ZNK?2H5|__h5\w+_MOD_|h5[a-z]+\w*_c |nc4?_|NC4?_|nf_|__netcdf\w*_MOD_)[^:]*in [^:]*$`)

func (l *Lines) short(path string) string { return strings.TrimPrefix(path, l.trace.Directory+"/") }

var systemDirectory = regexp.MustCompile(`^((/usr)?/lib(32|64|exec)?|/usr/include|/usr/bin)/`)

func isInstalled(path string) bool {
	return systemDirectory.MatchString(path)
}

func (l *Lines) ofFrame(frame trace.Frame, call Call) string {
	path, pc := frame.File, uint64(frame.Position)
	key := fmt.Sprint(path, " ", pc)
	if name, known := l.known[key]; known {
		return name
	}
	if l.objects[path] == nil {
		l.objects[path] = openObject(path, l.trace.Started.Add(time.Duration(l.trace.Seconds+1)*time.Second))
	}
	o := l.objects[path]
	name := o.lineAt(pc, call)
	if function := cmp.Or(o.functionAt(pc), frame.Function); name == "" && function != "" {
		name = function + " in " + filepath.Base(path)
	}
	if o.found {
		l.known[key], l.added = name, true
	}
	return name
}

type object struct {
	found   bool
	debug   *dwarf.Data
	symbols []elf.Symbol
}

// openObject returns an empty object for a file that is gone, or was built again after the run: its lines would be
// wrong.
func openObject(path string, ended time.Time) *object {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.ModTime().After(ended) {
		return &object{}
	}
	file, err := elf.Open(path)
	if err != nil {
		return &object{}
	}
	defer file.Close() //nolint:errcheck // it was only read
	o := &object{found: true}
	o.debug, _ = file.DWARF() // a stripped file has neither
	o.symbols, _ = file.Symbols()
	return o
}

func (o *object) functionAt(pc uint64) string {
	for _, s := range o.symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Value <= pc && pc < s.Value+s.Size {
			return s.Name
		}
	}
	return ""
}

// lineAt passes over the code of installed headers, such as a C++ wrapper's, to the line that it was inlined at.
func (o *object) lineAt(pc uint64, call Call) string {
	if o.debug == nil {
		return ""
	}
	entries := o.debug.Reader()
	unit, err := entries.SeekPC(pc)
	if err != nil {
		return ""
	}
	lines, err := o.debug.LineReader(unit)
	var line, next dwarf.LineEntry
	if err != nil || lines == nil || !seek(lines, pc, &line, &next) || line.File == nil {
		return ""
	}
	if file := filepath.Clean(line.File.Name); !isInstalled(file) {
		if number := fortranLine(file, line.Line, next.Line, call); number > 0 {
			return fmt.Sprintf("%s:%d", file, number)
		}
		return ""
	}
	return o.inlinedAt(pc, entries, lines.Files())
}

// seek is SeekPC for a table whose sequences may be in any order.
func seek(lines *dwarf.LineReader, pc uint64, found, next *dwarf.LineEntry) bool {
	found.EndSequence = true
	for ; lines.Next(next) == nil; *found = *next {
		if !found.EndSequence && found.Address <= pc && pc < next.Address {
			return true
		}
	}
	return false
}

func (o *object) inlinedAt(pc uint64, entries *dwarf.Reader, files []*dwarf.LineFile) (innermost string) {
	for {
		entry, err := entries.Next()
		if err != nil || entry == nil || entry.Tag == dwarf.TagCompileUnit {
			return innermost
		}
		if entry.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		ranges, _ := o.debug.Ranges(entry) // without them it holds no address
		file, _ := entry.Val(dwarf.AttrCallFile).(int64)
		holds := slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= pc && pc < r[1] })
		if holds && file >= 0 && file < int64(len(files)) && files[file] != nil && !isInstalled(files[file].Name) {
			innermost = fmt.Sprintf("%s:%v", filepath.Clean(files[file].Name), entry.Val(dwarf.AttrCallLine))
		}
	}
}
