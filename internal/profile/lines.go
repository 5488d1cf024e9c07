package profile

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/internal/trace"
)

// A SourceLine is a place in a program's source, with its share of the time in HDF5.
type SourceLine struct {
	Where string  `json:"where"`
	Share float64 `json:"share"`
	// Seconds is that share of the time in HDF5. Calls are those of all ranks, or 0 if they are not known.
	Seconds float64 `json:"seconds"`
	Calls   float64 `json:"calls,omitempty"`
}

// linesOf ranks the places of some sites, and gives each its share of a time.
func linesOf(sites []Site, seconds float64) (lines []SourceLine) {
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

// CostliestLines ranks the places of some sites that together take a time, and leaves out those with little of it.
func CostliestLines(sites []Site, seconds float64) []SourceLine {
	const shown, leastShare = 5, 0.03
	lines := slices.DeleteFunc(linesOf(sites, seconds), func(line SourceLine) bool { return line.Share <= leastShare })
	return lines[:min(shown, len(lines))]
}

// AllLines returns the places in the program's source that call HDF5, costliest first.
func (p *Profile) AllLines() []SourceLine { return linesOf(p.Sites, p.IOSeconds) }

// Lines returns those with the most time.
func (p *Profile) Lines() []SourceLine { return CostliestLines(p.Sites, p.IOSeconds) }

// TextAt returns the line of the source at a place, or "".
func (p *Profile) TextAt(place string) string {
	_, digits, _ := strings.Cut(place, ":")
	number, _ := strconv.Atoi(digits) // a function has no excerpt
	if e := p.Excerpts[place]; number >= e.First && number-e.First < len(e.Lines) {
		return strings.TrimSpace(e.Lines[number-e.First])
	}
	return ""
}

// SitesIn returns a new list of the sites of some kinds of call.
func (p *Profile) SitesIn(kinds ...Activity) []Site {
	return slices.DeleteFunc(slices.Clone(p.Sites), func(s Site) bool { return !slices.Contains(kinds, s.Activity) })
}

// SitesOn returns a new list of those of the sites that are on a dataset. The ranks may know a series by other names.
func SitesOn(dataset string, sites []Site) []Site {
	if slices.ContainsFunc(sites, func(s Site) bool { return s.Dataset == dataset }) {
		return slices.DeleteFunc(slices.Clone(sites), func(s Site) bool { return s.Dataset != dataset })
	}
	family := trace.WithoutDigits(dataset)
	return slices.DeleteFunc(slices.Clone(sites), func(s Site) bool { return trace.WithoutDigits(s.Dataset) != family })
}
