// Package experiment says which runs of a lab count for its settings and its site, and which are still to be made: for
// the baseline, the probes of the machine, sweeps and hypotheses. It sets the runs against the storage, the user's
// claims and the goal. All of it is a pure function of the settings and the record. It starts and draws nothing.
package experiment

import (
	"cmp"
	"math"
	"math/rand/v2"

	"hdf5lab/config"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/replay"
)

// A Command is what the user has asked of the command that is measuring.
type Command struct {
	// The runs numbered from FirstNew on are this command's. It does not repeat one of them that has failed. With
	// Again, only they count as done.
	FirstNew int
	Again    bool
	// MaxRuns caps its starts of the user's program; 0 for no cap.
	MaxRuns int
	// Tunes: the command is tune. Consents: the user allows real repeats.
	Tunes, Consents bool
}

// A View is a record as one setup sees it. It may be kept while the record grows. The other types of this package and
// of package search are made from a view, and hold only until the next run is added.
type View struct {
	Setup
	Command
	Record *compare.Record
	// Changed names the files of the subject that were edited after its newest run. No run counts then.
	Changed []string
	// Verified is the newest run, if verify has made that of the program as it is now.
	Verified *evidence.Run

	// BaselineID is the identity of the baseline, and BaselineWant wants it timed.
	BaselineID   string
	BaselineWant evidence.Want
	// isOtherWork keeps the answers of Storage.otherWork, by a case's first run.
	isOtherWork map[*evidence.Run]bool
	// replay is the view of the replay of the run replayOf.
	replay   *View
	replayOf *evidence.Run
	// Slices: its runs are replays of a slice. searching keeps the views that ForSearch has made, by their Slices.
	Slices    bool
	searching map[bool]*View
}

// NewView returns the view of a command that adds no runs.
func NewView(r *compare.Record, lab config.Lab, at subject.Place) *View {
	return newView(r, lab, at, lab.Baseline.First())
}

func newView(r *compare.Record, lab config.Lab, at subject.Place, baseline config.Case) *View {
	s := r.Subjects(baseline)
	setup := Setup{Place: at, Lab: lab, Baseline: baseline, Subject: s, Traits: s.Traits(baseline)}
	return &View{
		Setup: setup, Command: Command{FirstNew: math.MaxInt}, Record: r, isOtherWork: map[*evidence.Run]bool{},
		BaselineID: baseline.Identity(), BaselineWant: setup.Timed("baseline", baseline),
	}
}

// Replay returns the view of the replay of the baseline's recording, or nil if there is none.
func (v *View) Replay() *View {
	recordable, is := v.Subject.(subject.Recordable)
	if !is {
		return nil
	}
	for _, r := range v.KeptBaseline() {
		if c, recorded := recordable.Replayed(v.Baseline, r); recorded {
			if v.replayOf != r {
				v.replayOf, v.replay = r, newView(v.Record, v.Lab, v.Place, c)
			}
			v.replay.FirstNew = v.FirstNew
			return v.replay
		}
	}
	return nil
}

// ForSearch returns the view of a search on replays, whose candidates share the runs of the baseline.
func (v *View) ForSearch(slices bool) *View {
	if v.searching[slices] == nil {
		own := *v
		own.Slices, own.searching = slices, nil
		own.BaselineWant = own.Screened("baseline", v.Baseline, replay.LeastReplays)
		if v.searching == nil {
			v.searching = map[bool]*View{}
		}
		v.searching[slices] = &own
	}
	v.searching[slices].Command = v.Command
	return v.searching[slices]
}

// Screened asks for count runs of a case outside any comparison, on a slice if the view has one.
func (v *View) Screened(label string, c config.Case, count int) evidence.Want {
	return evidence.NewWant(v.Subject.Trial(label, c, v.Place, subject.Instrument{Screening: v.Slices}), count)
}

// Sample gathers what there is of a want.
func (v *View) Sample(w evidence.Want) evidence.Sample { return v.Record.Sample(w, v.Site) }

// BaselineSample is what there is of the baseline.
func (v *View) BaselineSample() evidence.Sample { return v.Sample(v.BaselineWant) }

// KeptBaseline returns the baseline's good runs. With Again, only those of this command count.
func (v *View) KeptBaseline() evidence.Runs {
	runs, _ := v.Record.Repeats(v.BaselineWant, v.Site)
	return runs.Where(func(r *evidence.Run) bool { return r.OK() && (!v.Again || r.Number >= v.FirstNew) })
}

// BaselineRunsFor returns the runs that stand for the baseline: those that the fix was measured against, if there is
// one.
func (v *View) BaselineRunsFor(fix *compare.Comparison) evidence.Runs {
	if fix != nil {
		return fix.Before()
	}
	return v.BaselineSample().Runs
}

// Library is the site's, with what only a run of the baseline can tell.
func (v *View) Library() config.Library {
	lib := v.Site.Library
	if r := v.BaselineSample().Newest(); r != nil {
		lib.HDF5, lib.MPI = cmp.Or(lib.HDF5, r.Library.HDF5), cmp.Or(lib.MPI, r.Library.MPI)
	}
	return lib
}

// Missing plans the wants round by round, each round in a seeded order, so that drift falls on all of them alike.
func (v *View) Missing(wants ...evidence.Want) (trials []store.Trial) {
	done, rounds := make([]int, len(wants)), 0
	for i, w := range wants {
		done[i], rounds = v.done(w), max(rounds, w.Count)
	}
	for round := range rounds {
		for _, i := range rand.New(rand.NewPCG(uint64(v.Baseline.Seed), uint64(round))).Perm(len(wants)) {
			if round >= done[i] && round < wants[i].Count {
				trial := wants[i].Trial
				trial.Repeat, trial.Again = round, v.Again && round == 0
				trials = append(trials, trial)
			}
		}
	}
	return trials
}

// done counts the repeats of a want that this command need not make.
func (v *View) done(w evidence.Want) (count int) {
	runs, _ := v.Record.Repeats(w, v.Site)
	for _, r := range runs {
		own := r.Number >= v.FirstNew
		if own && !r.OK() {
			return w.Count
		}
		if r.OK() && (own || !v.Again) {
			count++
		}
	}
	return count
}

// Current returns the comparisons that were made against this baseline on this site.
func (v *View) Current() compare.Comparisons {
	return v.Record.Comparisons.Where(func(c *compare.Comparison) bool {
		return c.BaselineID == v.BaselineID && c.Site.Comparable(v.Site)
	})
}

// Retired reports a comparison from before the baseline was last measured again. Users do that after a change that the
// tool cannot see, so such a comparison proves nothing now.
func (v *View) Retired(c *compare.Comparison) bool {
	_, restart := v.Record.Repeats(v.BaselineWant, v.Site)
	return c.Runs[0].Number < restart
}

// Live returns the current comparisons that are not retired.
func (v *View) Live() compare.Comparisons {
	return v.Current().Where(func(c *compare.Comparison) bool { return !v.Retired(c) })
}

// AddedTo reports whether the command has made a run of a comparison.
func (c Command) AddedTo(to *compare.Comparison) bool { return to.Runs.Newest().Number >= c.FirstNew }

// Measures is false for a command that only reads the record.
func (c Command) Measures() bool { return c.FirstNew != math.MaxInt }

// Allows reports whether --max-runs allows the command so many starts of the program in all.
func (c Command) Allows(starts int) bool { return c.MaxRuns == 0 || starts <= c.MaxRuns }
