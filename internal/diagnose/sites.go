package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"hdf5lab/internal/inject"
	"hdf5lab/internal/outcome"
)

// The kinds of call in which the time of a rule's fault is spent.
var (
	inTransfers = []inject.Activity{inject.Writing, inject.Reading, inject.Selecting}
	inReads     = []inject.Activity{inject.Reading}
	inWrites    = []inject.Activity{inject.Writing, inject.Finishing}
	inFlushes   = []inject.Activity{inject.Finishing}
	inCreating  = []inject.Activity{inject.Creating}
	inReopening = []inject.Activity{inject.Opening, inject.Reading, inject.Finishing}
	inFilling   = []inject.Activity{inject.Creating, inject.Writing}
	inMetadata  = []inject.Activity{inject.Creating, inject.Opening, inject.Finishing}
)

// linesOf ranks the places of some sites, and leaves out those with little of their time.
func linesOf(sites []inject.Site) (lines []outcome.SourceLine) {
	const shown, leastShare = 5, 0.03
	ns, total := map[string]float64{}, 0.0
	for _, site := range sites {
		ns[site.Place] += site.NS
		total += site.NS
	}
	for _, place := range slices.Sorted(maps.Keys(ns)) {
		if ns[place] > leastShare*total {
			lines = append(lines, outcome.SourceLine{Where: place, Share: ns[place] / total})
		}
	}
	slices.SortStableFunc(lines, func(a, b outcome.SourceLine) int { return cmp.Compare(b.Share, a.Share) })
	return lines[:min(shown, len(lines))]
}

// Lines returns the places in the program's source with the most time in HDF5.
func (p *Profile) Lines() []outcome.SourceLine { return linesOf(p.Sites) }

// whereOf returns the places of a finding: those on its dataset if it has one, and otherwise all of its kinds of call.
func (p *Profile) whereOf(f *outcome.Finding, in []inject.Activity) (places []string) {
	sites := slices.DeleteFunc(slices.Clone(p.Sites), func(s inject.Site) bool { return !slices.Contains(in, s.Activity) })
	isOther := func(s inject.Site) bool { return withoutDigits(s.Dataset) != withoutDigits(f.Dataset) }
	if own := slices.DeleteFunc(slices.Clone(sites), isOther); f.Dataset != "" && len(own) > 0 {
		sites = own
	}
	for _, line := range linesOf(sites) {
		places = append(places, line.Where)
	}
	return places
}

// withoutDigits makes the names of one group equal, whichever of its datasets a rank saw first.
func withoutDigits(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, name)
}
