package profile

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"hdf5lab/internal/language"
	"hdf5lab/internal/trace"
)

// A SourceLine is a place in a program's source, with its share of the time in I/O.
type SourceLine struct {
	Where string  `json:"where"`
	Share float64 `json:"share"`
	// Seconds is that share of the slowest rank's time in HDF5 and in the packages above it. Calls are those of all ranks,
	// or 0 if they are not known.
	Seconds float64 `json:"seconds"`
	Calls   float64 `json:"calls,omitempty"`
	// Main is the line's site with the most time in HDF5. Work is the sum of all its sites, with times scaled like
	// Seconds.
	Main Site `json:"-"`
	Work Work `json:"-"`
	// Datasets counts the distinct datasets of the line's sites. Main has one of them.
	Datasets int `json:"-"`
}

// SecondsOf returns the time in one kind of work. It is 0 if the summary does not record kinds of work.
func (l *SourceLine) SecondsOf(kind WorkKind) float64 { return max(0, l.Work.NS[kind]/1e9) }

// linesOf groups sites by source line, costliest first. It scales their times so that their HDF5 calls add up to
// seconds.
func linesOf(sites []Site, seconds float64) (lines []SourceLine) {
	places, inHDF5, total := map[[2]string]int{}, 0.0, 0.0
	isCounted := map[[3]string]bool{}
	for _, site := range sites {
		i, isKnown := places[[2]string{site.Place, site.Command}]
		if !isKnown {
			i, lines = len(lines), append(lines, SourceLine{Where: site.Place, Main: site})
			places[[2]string{site.Place, site.Command}] = i
		}
		line := &lines[i]
		if use := [3]string{site.Place, site.Command, site.Dataset}; site.Dataset != "" && !isCounted[use] {
			line.Datasets, isCounted[use] = line.Datasets+1, true
		}
		// A site that only makes selections has no Call, so it is Main only if the line has no other site.
		if site.Call != "" && (site.NS > line.Main.NS || line.Main.Call == "") {
			line.Main = site
		}
		line.Share, line.Calls = line.Share+site.totalNS(), line.Calls+site.Calls
		line.Work.add(&site.Work)
		inHDF5, total = inHDF5+site.NS, total+site.totalNS()
	}
	scale := seconds * 1e9 / max(1, inHDF5)
	for i := range lines {
		line := &lines[i]
		line.Seconds, line.Share, line.Calls = line.Share*scale/1e9, line.Share/max(1, total), math.Round(line.Calls)
		for kind := range line.Work.NS {
			line.Work.NS[kind] *= scale
		}
	}
	slices.SortFunc(lines, func(a, b SourceLine) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Where, b.Where),
			cmp.Compare(a.Main.Command, b.Main.Command))
	})
	return slices.DeleteFunc(lines, func(line SourceLine) bool { return line.Share <= 0 })
}

// CostliestLines groups sites by source line, and returns the few lines with the largest shares. It scales their times
// so that the HDF5 calls of all the sites add up to seconds.
func CostliestLines(sites []Site, seconds float64) []SourceLine {
	const shown, leastShare = 5, 0.03
	lines := slices.DeleteFunc(linesOf(sites, seconds), func(line SourceLine) bool { return line.Share <= leastShare })
	return lines[:min(shown, len(lines))]
}

// AllLines returns the places in the program's source that call HDF5, costliest first.
func (p *Profile) AllLines() []SourceLine { return linesOf(p.Sites, p.SitesS) }

// Lines returns the costliest lines: enough to cover nearly all the time, within a limit.
func (p *Profile) Lines() []SourceLine {
	const most, enough, leastShare = 10, 0.95, 0.01
	lines, covered := p.AllLines(), 0.0
	for i, line := range lines {
		if i == most || covered >= enough || line.Share < leastShare {
			return lines[:i]
		}
		covered += line.Share
	}
	return lines
}

// LikelyWrapperS is WrapperS, or more where a compiled package may have taken the time between many calls. It decides
// what is worth trying, and is never shown.
func (p *Profile) LikelyWrapperS() float64 {
	var calls float64
	for _, site := range p.Sites {
		calls += site.Calls
	}
	if !p.InPython {
		return p.WrapperS
	}
	return max(p.WrapperS, min(p.SpanS-p.SitesS, calls/float64(max(1, p.Ranks))*language.CompiledWrapperCallS))
}

// WorkOn sums the work of the sites on a dataset, or of all for "". Its times are those of the slowest rank, in this
// profile.
func (p *Profile) WorkOn(dataset string) (sum Work) {
	inHDF5, sites := 0.0, p.Sites
	for _, site := range sites {
		inHDF5 += site.NS
	}
	if dataset != "" {
		sites = SitesOn(dataset, sites)
	}
	for _, site := range sites {
		sum.add(&site.Work)
	}
	for kind := range sum.NS {
		sum.NS[kind] *= p.IOSeconds * 1e9 / max(1, inHDF5)
	}
	return sum
}

// TextAt returns the line of the source at a place, or "".
func (p *Profile) TextAt(place string) string {
	_, number := trace.SplitPlace(place)
	if e := p.Excerpts[place]; number >= e.First && number-e.First < len(e.Lines) {
		return strings.TrimSpace(e.Lines[number-e.First])
	}
	return ""
}

// SitesIn returns a new list of the sites of some kinds of call.
func (p *Profile) SitesIn(kinds ...Activity) []Site {
	return slices.DeleteFunc(slices.Clone(p.Sites), func(s Site) bool { return !slices.Contains(kinds, s.Activity) })
}

// SitesOn returns a new list of the sites that are on a dataset. If no site has that exact name, it matches names
// without their digits, since each rank may name a series after another member.
func SitesOn(dataset string, sites []Site) []Site {
	if slices.ContainsFunc(sites, func(s Site) bool { return s.Dataset == dataset }) {
		return slices.DeleteFunc(slices.Clone(sites), func(s Site) bool { return s.Dataset != dataset })
	}
	family := trace.WithoutDigits(dataset)
	return slices.DeleteFunc(slices.Clone(sites), func(s Site) bool { return trace.WithoutDigits(s.Dataset) != family })
}
