package evidence

import (
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/language"
	"hdf5lab/internal/replay"
	"hdf5lab/internal/tools/result"
)

// An Observation is what one timed run shows of its subject, beyond the metrics. Each subject has its own kind.
type Observation interface {
	// Summary says in a few words what was measured.
	Summary() string
	// Effects tells what became of some of the run's settings.
	Effects(keys []string) []result.Effect
	// Conditions lists what the libraries chose for the run, which a setting may change as a side effect.
	Conditions() []Condition
	// Hazard says why the subject must not be run as another case, or is nil.
	Hazard(to config.Case) *Hazard
	// Pointless reports a case that changes a knob which has nothing to work on.
	Pointless(to config.Case) bool
	// Compare sets the run's output against that of some runs of one case. It takes two of those to show which part of
	// what a program prints is the same each time.
	Compare(references Runs) OutputComparison
	// Footprint says what the later runs on a site have to allow for, if this is the subject's first run.
	Footprint(at store.Site) Footprint
	// Adoption has what the user needs in order to make the run's changes themselves.
	Adoption() Adoption
}

// A Hazard is a setting that could change the data or hang the subject, and the Reason that a reader is given.
type Hazard struct{ Key, Reason string }

// A Footprint is what a first run has done beyond its own measurement.
type Footprint struct {
	// Obstacle says why there can be no private run, or is "". Changed names the files that existed before the run and
	// that it changed.
	Obstacle string
	Changed  []string
	// IsWhollySeen: it has started no code that the guard cannot reach.
	IsWhollySeen bool
	// WrittenBytes is the room that its files take, if IsKnown.
	WrittenBytes float64
	IsKnown      bool
	// WatchingS is an upper bound on the time that the preloaded library has added to the run.
	WatchingS float64
}

// An Adoption has the subject's interface to HDF5, and the commands that have made the run's inputs.
type Adoption struct {
	Interface language.Interface
	Commands  []string
	// ChangedLines are those of the program that its rewrites have changed, the costliest first.
	ChangedLines []string
	// Applicable are the rewrites that would change it, where a replay has looked for them.
	Applicable []replay.Applicable
}

// A Condition is one choice of the libraries. Its Value is "" where it was not seen, or does not apply.
type Condition struct {
	Name, Value string
	// Key is the setting that asks for it directly.
	Key string
}

// An OutputState is the result of comparing the output of two runs.
type OutputState int

// The states.
const (
	// NotCompared: nothing, or not all, could be compared, and what could be is equal.
	NotCompared OutputState = iota
	Equal
	Different
	// Incomparable: the output has to be compared, and the reference's is of no use for that.
	Incomparable
)

// String is the word of the JSON field "output".
func (s OutputState) String() string {
	switch s {
	case Equal:
		return "equal"
	case Different:
		return "different"
	}
	return "not-compared"
}

// An OutputComparison has a Reason unless its State is Equal.
type OutputComparison struct {
	State  OutputState
	Reason string
	// FilesEqual: the HDF5 files are equal, and what else was not compared shows no sign of another result.
	FilesEqual bool
	// LooksDifferent: the output differs, but a single reference cannot show whether it differs in every run.
	LooksDifferent bool
	// Attribute is the path of the attribute that differs, if that is the difference.
	Attribute string
}

// remedy says what to do about output that differs by itself. It follows a clause.
func (c OutputComparison) remedy() string {
	if c.Attribute != "" {
		return "; if that attribute does not matter, as a time stamp does not, put compare = !" + c.Attribute +
			" in lab.ini"
	}
	return "; in lab.ini, name what to compare, or give a check command"
}

// An OutputDoubt is why the runs of one case cannot serve as references for a candidate's output: the output of the
// Other run differs from that of the First, or cannot be compared at all.
type OutputDoubt struct {
	First, Other *Run
	Compared     OutputComparison
}

// String is a clause, and empty for nil.
func (d *OutputDoubt) String() string {
	switch {
	case d == nil:
		return ""
	case d.Compared.State == Incomparable:
		return d.Compared.Reason
	}
	return "the program's output differs from run to run with the same settings " +
		"(in runs " + d.First.ID + " and " + d.Other.ID + ", " + d.Compared.Reason + ")" + d.Compared.remedy()
}

// OutputDoubt is nil for runs that can serve as references.
func (runs Runs) OutputDoubt() *OutputDoubt {
	for _, r := range runs {
		if compared := r.Observation.Compare(runs[:1]); compared.State == Incomparable || compared.State == Different {
			return &OutputDoubt{runs[0], r, compared}
		}
	}
	return nil
}

// UnheededSettings returns a warning for each knob or advice of a timed run that is not at its default, and did not
// take full effect.
func (r *Run) UnheededSettings() (warnings []string) {
	var asked []string
	for _, key := range r.Case.Differences(config.Default()) {
		if (OnlyKnobs(key) || slices.Contains(r.Case.Advised(), key)) && r.Case.Names(key) && r.Case.Idle(key) == "" {
			asked = append(asked, key)
		}
	}
	for _, effect := range r.Observation.Effects(asked) {
		if effect.LacksFullEffect() {
			warnings = append(warnings, r.Case.Assignment(effect.Key)+": "+effect.Detail+".")
		}
	}
	return warnings
}

// OnlyKnobs reports whether settings change only how the work is done: neither the work, nor how it is measured.
func OnlyKnobs(keys ...string) bool {
	for _, key := range keys {
		if setting, err := config.Lookup(key); err != nil || setting.Role != config.Knob {
			return false
		}
	}
	return true
}

// Fidelity judges the replays of one case against their recording. Runs that are no replays give the zero verdict,
// which has no reasons.
func (runs Runs) Fidelity() replay.Verdict {
	var outcomes []replay.Outcome
	for _, r := range runs {
		if r.Replay != nil {
			outcomes = append(outcomes, *r.Replay)
		}
	}
	return replay.Judge(outcomes...)
}

// ReplayedShare is 1, unless the runs are replays of a slice of a trace.
func (runs Runs) ReplayedShare() float64 {
	for _, r := range runs {
		if share := r.Metrics[ReplayedShare]; share > 0 {
			return share
		}
	}
	return 1
}
