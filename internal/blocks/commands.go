package blocks

import (
	"cmp"
	"errors"

	"hdf5lab/config"
	"hdf5lab/internal/experiment"
	"hdf5lab/internal/outcome"
)

// TryName stands for the block in the runs of a hypothesis from the command line.
const TryName = "try"

// Try returns the entries that test one case. They go on with an attempt that was cut off, or else make a new one.
func (n *Notebook) Try(c config.Case) Entries {
	n.ensureHypotheses()
	list := func(*experiment.View) []experiment.Hypothesis { return []experiment.Hypothesis{{Case: c}} }
	return Entries{{block: trying{list: list, anew: true}, Name: TryName}}
}

// Tried is the verdict once the entries of Try have run.
func Tried(v *experiment.View, c config.Case) (outcome.Tested, error) {
	if lacking := v.CannotRun(); lacking != "" {
		return outcome.Tested{}, errors.New(lacking)
	}
	return v.Judge(v.Tests([]experiment.Hypothesis{{Case: c}})[0].Attempts.Newest()), nil
}

// Tune returns the search, after the entries that it builds on. A search that may use a replay measures no more of the
// baseline than it needs.
func (n *Notebook) Tune() Entries {
	search := n.ensureSearch()
	if n.recordable {
		return append(n.Entries.ofKind(environmentKind, fioKind), search)
	}
	return append(n.Entries.ofKind(environmentKind, baselineKind, fioKind), search)
}

// Tuned is the answer once the entries of Tune have run.
func Tuned(v *experiment.View) (outcome.Tuned, error) {
	s, ended := v.EndedSearch()
	if b := (search{}).assess(v); !ended || b.State == outcome.Failed || b.State == outcome.Skipped {
		return outcome.Tuned{}, errors.New(cmp.Or(b.Summary, "the search has not begun"))
	}
	return v.Tuned(s), nil
}
