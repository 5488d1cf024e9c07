package replay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/stored"
)

// A Repacking gives some datasets of one input another layout, in a copy.
type Repacking struct {
	Input string `json:"input"`
	// Copy is the name that the user is to give it.
	Copy string `json:"copy"`
	stored.Command
}

// Line is what a user types.
func (r Repacking) Line() string { return r.Command.Line(r.Input, r.Copy) }

// repackings returns the repackings that changes.Inputs asks for. idle has the keys whose pattern fits no dataset of an
// input. heldBack says why one of the repackings must not be made.
func (p *Plan) repackings(changes Changes) (all []Repacking, idle []string, heldBack error) {
	used, copies := map[string]bool{}, []string{}
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		f := p.files[path]
		request := stored.Request{Changes: f.layoutChanges(changes.Inputs, used), HasNccopy: changes.HasNccopy}
		if len(request.Changes) == 0 {
			continue
		}
		request.Copy, request.ForNetCDF = host.RepackedName(f.source, copies), p.Recorded.UsesNetCDF()
		r := Repacking{Input: f.source, Copy: request.Copy}
		examined, err := changes.examine(f.source)
		if f.isEarlierCopy {
			r.Input, err = path, errors.New("the program replaces or removes it")
		} else if err == nil {
			r.Command, err = examined.Repack(request)
		}
		if err != nil {
			heldBack = cmp.Or(heldBack, fmt.Errorf("%s was not repacked, since %w", r.Input, err))
		}
		all, copies = append(all, r), append(copies, r.Copy)
	}
	for pattern := range changes.Inputs {
		if !used[pattern] {
			idle = append(idle, "input."+pattern)
		}
	}
	return all, idle, heldBack
}

// layoutChanges returns the new layouts of the datasets that are read from an input, and marks the patterns that match.
func (f *file) layoutChanges(layouts map[string]string, used map[string]bool) map[string]stored.Change {
	changes := map[string]stored.Change{}
	for dataset, dims := range f.datasets {
		pattern := longestMatch(layouts, dataset)
		shape := config.Extents(layouts[pattern])
		if f.kind != InputFile || pattern == "" || shape != nil && len(shape) != len(dims) {
			continue
		}
		change := stored.Change{Contiguous: shape == nil}
		for i, extent := range shape {
			change.Chunk = append(change.Chunk, float64(max(1, min(extent, dims[i]))))
		}
		used[pattern], changes[dataset] = true, change
	}
	return changes
}

func longestMatch(layouts map[string]string, dataset string) (longest string) {
	for _, pattern := range slices.Sorted(maps.Keys(layouts)) {
		if len(pattern) > len(longest) && config.Matches(pattern, dataset) {
			longest = pattern
		}
	}
	return longest
}

// Repacked reads what the script of the copies has printed.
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
