// Package experiment decides what to run next, and what the runs mean: comparisons, verdicts, claims, the search and
// the fix. All of it is a pure function of the lab's settings and its record. It starts nothing and draws nothing.
package experiment

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/tools"
)

// A View is a record as one lab.ini sees it from one site.
type View struct {
	*Record
	// Place has the site whose runs count. The zero site, of a lab with no runs, lacks no tool.
	subject.Place
	Lab      config.Lab
	Baseline config.Case
	Subject  subject.Subject
	Traits   subject.Traits
	// Runs numbered from FirstNew on are this command's own. Their failures are not tried again,
	// and with Again, only they count as done.
	FirstNew int
	Again    bool
	// MaxRuns caps this command's starts of a costly subject; 0 for no cap.
	MaxRuns int
	// Tunes: the command is tune. Consents: the user allows real repeats.
	Tunes, Consents bool
	// Changed names the files of the subject that were edited after its newest run. No run counts then.
	Changed string

	baselineID   string
	baselineWant evidence.Want
	// isOtherWork keeps the answers of otherWork, by a case's first run.
	isOtherWork map[*evidence.Run]bool
	// replay is the view of the replay of the run replayOf.
	replay   *View
	replayOf *evidence.Run
}

// NewView returns the view of a command that adds no runs.
func NewView(r *Record, lab config.Lab, at subject.Place) *View {
	return newView(r, lab, at, lab.Baseline.First())
}

func newView(r *Record, lab config.Lab, at subject.Place, baseline config.Case) *View {
	v := &View{Record: r, Place: at, Lab: lab, Baseline: baseline, Subject: r.Subjects(baseline), FirstNew: math.MaxInt}
	v.Traits, v.isOtherWork = v.Subject.Traits(baseline), map[*evidence.Run]bool{}
	v.baselineID, v.baselineWant = baseline.Identity(), v.Timed("baseline", baseline)
	return v
}

// Timed wants a case run as often as its repeats say.
func (v *View) Timed(label string, c config.Case) evidence.Want {
	return evidence.NewWant(v.Subject.Trial(label, c, v.Place, subject.Instrument{}), int(c.Repeats))
}

// BaselineWant wants the baseline timed.
func (v *View) BaselineWant() evidence.Want { return v.baselineWant }

// Sample gathers what there is of a want.
func (v *View) Sample(w evidence.Want) evidence.Sample { return v.Index.Sample(w, v.Site) }

// BaselineSample is what there is of the baseline.
func (v *View) BaselineSample() evidence.Sample { return v.Sample(v.baselineWant) }

// Reduced returns a case with only some of the baseline's settings, so that a change of the others does not make its
// runs stale.
func (v *View) Reduced(keys ...string) config.Case {
	return config.Default().Like(v.Baseline, append(keys, "timeout")...)
}

// Lacking says which of the tools is absent and how to get it, or returns "".
func (v *View) Lacking(names ...string) string {
	for _, name := range names {
		otherLauncher := name == "mpiexec" && (v.Baseline.Launcher != "auto" || v.Site.Job.Srun != nil)
		if v.Site.Tools != nil && v.Site.Tools[name] == "" && !otherLauncher {
			tool, _ := tools.Named(name)
			return name + " was not found: " + tool.Remedy + "."
		}
	}
	return ""
}

// CannotRun says which tool the subject lacks, or returns "".
func (v *View) CannotRun() string { return v.Lacking(v.Traits.Tools...) }

// Refusal says why a case that derives from the baseline cannot run, or returns "".
func (v *View) Refusal(c config.Case) string {
	if refusals := c.Refusals(v.Site.Library); len(refusals) > 0 {
		return refusals[0].Reason
	}
	return v.foreignSetting(c)
}

// foreignSetting words a changed setting that only another subject has, or returns "".
func (v *View) foreignSetting(c config.Case) string {
	for _, key := range c.Differences(v.Baseline) {
		setting, _ := config.Lookup(key) // a case holds known keys only
		if !slices.Contains([]string{"both", v.Traits.Scope}, setting.AppliesTo()) {
			return fmt.Sprintf("%s cannot be set in this lab, since %s; `hdf5lab help %[1]s` says what it is for",
				key, c.Idle(key))
		}
	}
	return ""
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
	runs, _ := v.Repeats(w, v.Site)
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

// Cores is the number of ranks that have a core each on one node.
func (v *View) Cores() int64 {
	if v.Site.Cores == 0 {
		return host.Cores()
	}
	return v.Site.Cores
}

// Nodes is the number that the baseline's ranks are placed on.
func (v *View) Nodes() int64 { return v.Baseline.NodesOf(v.Baseline.Ranks(), v.Site.Job.Nodes) }

// Library is the site's, with what only a run of the baseline can tell.
func (v *View) Library() config.Library {
	lib := v.Site.Library
	if r := v.BaselineSample().Newest(); r != nil {
		lib.HDF5, lib.MPI = cmp.Or(lib.HDF5, r.Library.HDF5), cmp.Or(lib.MPI, r.Library.MPI)
	}
	return lib
}

// GoalSide is the time that the goal, the hypotheses and the search are about.
func (v *View) GoalSide() evidence.Side { return evidence.Side(v.Baseline.GoalOn) }
