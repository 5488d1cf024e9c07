package blocks

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
)

// TryName stands for the block in the runs of a hypothesis from the command line.
const TryName = "try"

// Try returns the entries that test one case. They go on with an attempt that was cut off, or else make a new one.
func (n *Notebook) Try(c config.Case) Entries {
	n.ensureHypotheses()
	list := func(*experiment.View) []experiment.Hypothesis { return []experiment.Hypothesis{{Case: c}} }
	return Entries{{block: trying{list: list, repeatEnded: true}, Name: TryName}}
}

// Tried is the verdict once the entries of Try have run.
func Tried(v *experiment.View, c config.Case) (model.Tested, error) {
	if lacking := v.SubjectLacks(); lacking != nil {
		return model.Tested{}, errors.New(wording.Lacking(lacking))
	}
	if failed := experiment.StartsOf(v).FailedFirst; failed != nil {
		return model.Tested{Verdict: compare.Failed, On: v.Baseline.GoalOn, Settings: c.Over(v.Baseline),
			Output: evidence.NotCompared.String(), ConfirmedOn: string(v.Traits.Medium), Warnings: []string{},
			Summary: "the program failed as it is, in " + failed.Failure() + "."}, nil
	}
	attempt := experiment.TestsOf(v, experiment.Hypothesis{Case: c})[0].Attempts.Newest()
	if attempt == nil || !attempt.Ended() {
		return model.Tested{}, errors.New("the test has not been made to its end")
	}
	return wording.Tested(search.Of(v), attempt), nil
}

// A tryingOnReplay block tests a case of a program that can have no private run.
type tryingOnReplay struct {
	trying
	candidate config.Case
}

// onReplay returns the view of the program's replay with the case there, or nil if no faithful replay can show it.
func onReplay(v *experiment.View, c config.Case) (*experiment.View, config.Case) {
	s, keys := search.Of(v), c.Differences(v.Baseline)
	isVariable := func(key string) bool { return strings.HasPrefix(key, "env.") }
	if !s.IsOnReplay() || !evidence.OnlyKnobs(keys...) || slices.ContainsFunc(keys, isVariable) {
		return nil, c
	}
	return s.On, s.On.Baseline.Like(c, keys...)
}

func (t tryingOnReplay) plan(v *experiment.View) []store.Trial {
	r, c := onReplay(v, t.candidate)
	if r == nil {
		return nil
	}
	if trials := r.Missing(r.BaselineWant); len(trials) > 0 {
		return trials
	}
	return experiment.TestsOf(r, experiment.Hypothesis{Case: c}).Plan(true)
}

// TryOnReplay is Try for a program that can have no private run.
func (n *Notebook) TryOnReplay(c config.Case) Entries {
	return Entries{{block: tryingOnReplay{n.Try(c)[0].block.(trying), c}, Name: TryName}}
}

// TriedOnReplay is the verdict once those entries have run. It is false if no replay could give one.
func TriedOnReplay(v *experiment.View, c config.Case) (model.Tested, bool) {
	r, c := onReplay(v, c)
	if r == nil {
		return model.Tested{}, false
	}
	tested, err := Tried(r, c)
	tested.Summary = usertext.Sentences(tested.Summary, wording.OnReplayOnly(experiment.StartsOf(v).NoPrivateRun()))
	return tested, err == nil
}

// Tune returns the search, after the entries that it builds on. A search that may use a replay measures no more of the
// baseline than it needs, and has its floors without fio.
func (n *Notebook) Tune() Entries {
	entry := n.ensureSearch()
	if n.recordable {
		return append(n.Entries.ofKind(environmentKind), entry)
	}
	return append(n.Entries.ofKind(environmentKind, baselineKind, fioKind), entry)
}

// Tuned is the answer once the entries of Tune have run.
func Tuned(v *experiment.View) (model.Tuned, error) {
	s := search.Of(v)
	tuning, ended := s.Ended()
	if b := (searching{}).assess(v); !ended || b.State == model.Failed || b.State == model.Skipped {
		return model.Tuned{}, errors.New(cmp.Or(b.Summary, "the search has not begun"))
	}
	return wording.Tuned(s, s.Best(tuning)), nil
}

// Halted is the answer of tune where the search has needed starts of the program that were not allowed.
func Halted(v *experiment.View, why string) model.Tuned {
	return model.Tuned{
		Stopped: "it needs more runs of the program",
		Advice:  []model.Advice{},
		Notices: []string{why},
		Tested: model.Tested{
			Verdict: stats.Inconclusive, On: v.Baseline.GoalOn, Settings: map[string]string{}, Warnings: []string{},
			Output: evidence.NotCompared.String(), ConfirmedOn: string(v.Traits.Medium), Summary: "no confirmed gain. " + why,
		},
	}
}
