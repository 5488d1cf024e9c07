package model

import "hdf5lab/internal/base/stats"

// A Comparison sets a newer lab beside an older one.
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

// A Difference is a fact that has another value in each lab.
type Difference struct {
	Name string `json:"name"`
	A    string `json:"a"`
	B    string `json:"b"`
}
