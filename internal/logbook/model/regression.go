package model

import (
	"maps"
	"slices"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/profile"
)

// A Comparison sets a newer lab or trace beside an older one.
type Comparison struct {
	Cases []ComparedCase `json:"cases"`
	// Environment has the facts that differ.
	Environment []Difference `json:"environment"`
	OnlyInA     []string     `json:"only_in_a"`
	OnlyInB     []string     `json:"only_in_b"`
	// Regressions counts the cases that are past the limit, if one was given.
	Regressions int      `json:"regressions"`
	Summary     string   `json:"summary"`
	Warnings    []string `json:"warnings"`
	// TraceChanges is nil for two labs.
	*TraceChanges
}

// TraceChanges say how a trace differs from another. Regressions then counts the Counts that are past the limit.
type TraceChanges struct {
	Counts []CountChange `json:"counts"`
	// Lines are those whose counts have changed, or that take much of the time. The largest change is first.
	Lines []LineChange `json:"lines"`
	// NewFindings are only in B, and GoneFindings only in A.
	NewFindings  []diagnose.Finding `json:"new_findings"`
	GoneFindings []diagnose.Finding `json:"gone_findings"`
	// Headline and Detail make up the summary. Tables show the counts and the lines.
	Headline, Detail string   `json:"-"`
	Tables           []*Table `json:"-"`
}

// A CountChange is about one counter of the whole run. If that has grown, Where is the line of B that has added most.
type CountChange struct {
	Name       string `json:"name"`
	A          int64  `json:"a"`
	B          int64  `json:"b"`
	Where      string `json:"where,omitempty"`
	Dataset    string `json:"dataset,omitempty"`
	Regression bool   `json:"regression"`
	// Sentence is set for a regression.
	Sentence string `json:"sentence,omitempty"`
}

// A LineChange has the work of one line on one dataset. A is nil for a new line, and B for one that is gone.
type LineChange struct {
	A *profile.CountedLine `json:"a"`
	B *profile.CountedLine `json:"b"`
}

// A ComparedCase was measured in both labs. Its times are medians of the total time.
type ComparedCase struct {
	Label    string            `json:"label"`
	Kind     string            `json:"kind"`
	Settings map[string]string `json:"settings"`
	AS       float64           `json:"a_s"`
	// BS is absent if the case failed in B.
	BS    float64 `json:"b_s,omitempty"`
	RunsA int     `json:"runs_a"`
	RunsB int     `json:"runs_b"`
	Ratio
	Write Ratio `json:"write"`
	Read  Ratio `json:"read"`
	// Verdict is about B.
	Verdict    stats.Verdict `json:"verdict"`
	Regression bool          `json:"regression"`
}

// A Ratio is B's time over A's, with its interval. One that was not measured is null.
type Ratio struct {
	Ratio *float64 `json:"ratio"`
	Low   *float64 `json:"low"`
	High  *float64 `json:"high"`
}

// A Difference is a fact that has another value on each side.
type Difference struct {
	Name string `json:"name"`
	A    string `json:"a"`
	B    string `json:"b"`
}

// Differences returns the facts that differ. One that a side lacks has the value "" there.
func Differences(a, b []Fact) []Difference {
	all := []Difference{}
	for _, fact := range a {
		all = append(all, Difference{Name: fact.Name, A: fact.Value})
	}
	for _, fact := range b {
		if i := slices.IndexFunc(all, func(d Difference) bool { return d.Name == fact.Name }); i >= 0 {
			all[i].B = fact.Value
		} else {
			all = append(all, Difference{Name: fact.Name, B: fact.Value})
		}
	}
	return slices.DeleteFunc(all, func(d Difference) bool { return d.A == d.B })
}

// FactsOf turns a map into facts, sorted by name.
func FactsOf(values map[string]string) (facts []Fact) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		facts = append(facts, Fact{name, values[name]})
	}
	return facts
}
