package model

// A WholeRun has the times of the user's program, and never those of a replay. The headline, the page and the JSON all
// take them from here.
type WholeRun struct {
	Program string  `json:"program"`
	BeforeS float64 `json:"before_s"`
	// AfterS is absent until the program has run With a cure, such as fix.patch.
	AfterS float64 `json:"after_s,omitempty"`
	With   string  `json:"with,omitempty"`
	// BeforeRuns and AfterRuns are the runs that the two times come from.
	BeforeRuns []string `json:"-"`
	AfterRuns  []string `json:"-"`
}

// LongerS is the longer of the two times.
func (r WholeRun) LongerS() float64 { return max(r.BeforeS, r.AfterS) }
