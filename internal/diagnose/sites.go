package diagnose

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"hdf5lab/internal/profile"
)

// The kinds of call in which the time of a rule's fault is spent.
var (
	inTransfers = []profile.Activity{profile.Writing, profile.Reading, profile.Selecting}
	inReads     = []profile.Activity{profile.Reading}
	inWrites    = []profile.Activity{profile.Writing, profile.Finishing}
	inFlushes   = []profile.Activity{profile.Finishing}
	inCreating  = []profile.Activity{profile.Creating}
	inReopening = []profile.Activity{profile.Opening, profile.Reading, profile.Finishing}
	inFilling   = []profile.Activity{profile.Creating, profile.Writing}
	inMetadata  = []profile.Activity{profile.Creating, profile.Opening, profile.Finishing}
)

// linesOf ranks the places of some sites, and gives each its share of a time.
func linesOf(sites []profile.Site, seconds float64) (lines []SourceLine) {
	ns, calls, total := map[string]float64{}, map[string]float64{}, 0.0
	for _, site := range sites {
		ns[site.Place] += site.NS
		calls[site.Place] += site.Calls
		total += site.NS
	}
	for _, place := range slices.Sorted(maps.Keys(ns)) {
		if share := ns[place] / total; share > 0 {
			line := SourceLine{Where: place, Share: share, Seconds: share * seconds, Calls: math.Round(calls[place])}
			lines = append(lines, line)
		}
	}
	slices.SortStableFunc(lines, func(a, b SourceLine) int { return cmp.Compare(b.Share, a.Share) })
	return lines
}

// costliestLines leaves out the lines with little of the time.
func costliestLines(lines []SourceLine) []SourceLine {
	const shown, leastShare = 5, 0.03
	lines = slices.DeleteFunc(lines, func(line SourceLine) bool { return line.Share <= leastShare })
	return lines[:min(shown, len(lines))]
}

// AllLines returns the places in the program's source that call HDF5, costliest first.
func (p *Profile) AllLines() []SourceLine { return linesOf(p.Sites, p.IOSeconds) }

// Lines returns those with the most time.
func (p *Profile) Lines() []SourceLine { return costliestLines(p.AllLines()) }

// textAt returns the line of the source at a place, or "".
func (p *Profile) textAt(place string) Private {
	_, digits, _ := strings.Cut(place, ":")
	number, _ := strconv.Atoi(digits) // a function has no excerpt
	if e := p.Excerpts[place]; number >= e.First && number-e.First < len(e.Lines) {
		return Private(strings.TrimSpace(e.Lines[number-e.First]))
	}
	return ""
}

// whereOf returns the places of a finding: those on its dataset if it has one, and otherwise all of its kinds of call.
// It also gives the finding the text of the first.
func (p *Profile) whereOf(f *Finding, in []profile.Activity) (places []string) {
	sites := slices.DeleteFunc(slices.Clone(p.Sites), func(s profile.Site) bool { return !slices.Contains(in, s.Activity) })
	isOther := func(s profile.Site) bool { return withoutDigits(s.Dataset) != withoutDigits(f.Dataset) }
	if own := slices.DeleteFunc(slices.Clone(sites), isOther); f.Dataset != "" && len(own) > 0 {
		sites = own
	}
	for _, line := range costliestLines(linesOf(sites, 0)) {
		places = append(places, line.Where)
	}
	if places != nil {
		f.Line = p.textAt(places[0])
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

// RelievedLines returns the places whose transfers a change has made fewer, those that saved the most time
// first. A rewrite changes every line that it can, and not only that of its finding.
func (p *Profile) RelievedLines(after *Profile) []string {
	const leastShare = 0.1
	saved, all := map[string]float64{}, p.IOSeconds-after.IOSeconds
	for _, d := range p.Datasets {
		isSame := func(name string) bool { return withoutDigits(name) == withoutDigits(d.Name) }
		i := slices.IndexFunc(after.Datasets, func(other Dataset) bool { return isSame(other.Name) })
		own := linesOf(slices.DeleteFunc(slices.Clone(p.Sites), func(s profile.Site) bool {
			return !isSame(s.Dataset) || !slices.Contains(inTransfers, s.Activity)
		}), 0)
		if i >= 0 && len(own) > 0 && after.Datasets[i].Calls < d.Calls {
			saved[own[0].Where] += d.Seconds - after.Datasets[i].Seconds
		}
	}
	maps.DeleteFunc(saved, func(_ string, seconds float64) bool { return all <= 0 || seconds < leastShare*all })
	return slices.SortedFunc(maps.Keys(saved), func(a, b string) int {
		return cmp.Or(cmp.Compare(saved[b], saved[a]), cmp.Compare(a, b))
	})
}
