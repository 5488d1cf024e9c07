// Package cpuprofile names the frames of a gperftools profile, and sums profiles up. It draws nothing.
package cpuprofile

import (
	"cmp"
	"debug/elf"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"
)

// Symbolize turns gperftools' file into pprof's format with function names, so that it opens on
// any machine. It must run where the profiled libraries are.
func Symbolize(from, to string) error {
	raw, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	p, err := profile.ParseData(raw)
	if err != nil {
		return err
	}
	objects, functions := map[string]*object{}, map[[2]string]*profile.Function{}
	for _, location := range p.Location {
		name, file := "", ""
		if m := location.Mapping; m != nil {
			file = m.File
			m.HasFunctions = true
			if objects[file] == nil {
				objects[file] = openObject(file)
			}
			name = objects[file].functionAt(location.Address - m.Start + m.Offset)
		}
		key := [2]string{cmp.Or(name, "["+libraryName(file)+"]"), filepath.Base(file)}
		if functions[key] == nil {
			id := uint64(len(functions) + 1)
			functions[key] = &profile.Function{ID: id, Name: key[0], SystemName: key[0], Filename: key[1]}
			p.Function = append(p.Function, functions[key])
		}
		location.Line = []profile.Line{{Function: functions[key]}}
	}
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	return errors.Join(p.Write(out), out.Close())
}

// An object is a program or library, with its functions in the order of their addresses.
type object struct {
	segments  []elf.ProgHeader
	functions []elf.Symbol
}

// openObject gives an empty object for a file that cannot be read; its frames are then named after it.
func openObject(path string) *object {
	o := &object{}
	file, err := elf.Open(path)
	if err != nil {
		return o
	}
	defer file.Close() //nolint:errcheck // it was only read
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD {
			o.segments = append(o.segments, segment.ProgHeader)
		}
	}
	static, _ := file.Symbols() // a stripped file has only the dynamic ones
	dynamic, _ := file.DynamicSymbols()
	o.functions = slices.DeleteFunc(append(static, dynamic...), func(s elf.Symbol) bool {
		return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Size == 0
	})
	slices.SortStableFunc(o.functions, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	return o
}

// functionAt returns "" for an offset that no symbol covers; the nearest name would be a wrong one.
func (o *object) functionAt(offset uint64) string {
	for _, segment := range o.segments {
		if offset < segment.Off || offset >= segment.Off+segment.Filesz {
			continue
		}
		address := offset - segment.Off + segment.Vaddr
		after, _ := slices.BinarySearchFunc(o.functions, address+1, func(s elf.Symbol, target uint64) int {
			return cmp.Compare(s.Value, target)
		})
		if after > 0 && address < o.functions[after-1].Value+o.functions[after-1].Size {
			return o.functions[after-1].Name
		}
	}
	return ""
}
