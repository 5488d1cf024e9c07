package diagnose

import (
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
)

// A Finding is a fault that a rule saw.
type Finding struct {
	Rule     string `json:"rule"`
	Title    string `json:"title"`
	Source   string `json:"source"`
	Evidence string `json:"evidence"`
	// CostS estimates the run time that it costs, on the given Basis. LowerBound: the profile is incomplete.
	CostS      float64 `json:"cost_s"`
	Basis      string  `json:"basis"`
	LowerBound bool    `json:"lower_bound"`
	// Overlaps names a rule that counts the same seconds, so that the two costs do not add up.
	Overlaps string `json:"overlaps,omitempty"`
	Minor    bool   `json:"minor"`
	Advice   string `json:"advice"`
	// Where has the places in the user's source, costliest first. Dataset is the dataset that the finding is about, if
	// any.
	Where   []string `json:"where,omitempty"`
	Dataset string   `json:"-"`
	// Try has the cures that only set knobs, which hdf5lab try can measure.
	Try  []cure.Cure `json:"try"`
	Runs []string    `json:"-"`
	// Cures change the source or an input. Only a replay can measure them.
	Cures []cure.Cure `json:"cures,omitempty"`
	// Cause names the rule of which this is a symptom.
	Cause string `json:"cause,omitempty"`
	// BetweenS is the time that a Python program spends between the calls at fault. A cure that removes the calls saves
	// much of that time too, so it counts when Minor is decided.
	BetweenS float64 `json:"between_s,omitempty"`
	// Cured: the lab's fix removes most of its cost. Line is the text of its first place.
	Cured bool    `json:"cured,omitempty"`
	Line  Private `json:"-"`
	// Untimed: it comes from a file alone, and has no cost.
	Untimed bool `json:"untimed,omitempty"`
}

// Cost formats CostS for the user.
func (f Finding) Cost() string {
	switch {
	case f.Untimed:
		return "not timed"
	case f.CostS == 0:
		return "no cost in time"
	case f.LowerBound:
		return "at least " + units.Seconds(f.CostS)
	}
	return "about " + units.Seconds(f.CostS)
}

// Private is a text of the user's that a page for sharing leaves out whole, such as a line of their source.
type Private string

// Leading picks the first screen's findings from a ranked list. Of two findings that count the same seconds it keeps
// the first, unless the first is a symptom and the second explains most of its cost.
func Leading(findings []Finding) []Finding {
	const shown = 3
	leading := []Finding{}
	for _, f := range findings {
		counted := slices.ContainsFunc(leading, f.sharesSecondsWith)
		explained := f.Cause != "" || slices.ContainsFunc(findings, f.isExplainedBy)
		if !f.Minor && !counted && !explained && len(leading) < shown {
			leading = append(leading, f)
		}
	}
	return leading
}

func (f Finding) sharesSecondsWith(other Finding) bool {
	return other.Rule == f.Overlaps || other.Overlaps == f.Rule || f.Overlaps != "" && other.Overlaps == f.Overlaps
}

func (f Finding) isExplainedBy(cause Finding) bool {
	return cause.Rule == f.Overlaps && cause.Overlaps != f.Rule && cause.Cause == "" && !cause.Minor &&
		cause.CostS > f.CostS/2
}
