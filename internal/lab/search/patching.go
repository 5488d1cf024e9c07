package search

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/patch"
)

// MostPatchRuns is how many patches are run at most: the best one, and a second if that is rejected. The patches and
// the check share one plain run.
const MostPatchRuns = 2

// Patching is the stage that changes a copy of the user's source, and runs that in private. Its measure is the whole
// run, since most of what a patch saves in Python is outside HDF5.
type Patching struct {
	// Proposing is the run that has read the source, or nil.
	Proposing *evidence.Run
	Refusals  []patch.Refusal
	// Attempts are the patches that have run, and then the patch that runs next, if any.
	Attempts []*Attempt
	// First is the user's own run. Plain has the later runs of the program as it is.
	First *evidence.Run
	Plain evidence.Runs
	// NoPrivateRun is set if a patch cannot run because the program cannot have a private run. Edited names the files
	// that the user has changed since the patch was proposed.
	NoPrivateRun *experiment.NoPrivateRun
	Edited       []string

	next []store.Trial
	view *experiment.View
}

// An Attempt is a proposal with its run, which is nil until it has been made.
type Attempt struct {
	*patch.Proposal
	Run     *evidence.Run
	Output  evidence.OutputComparison
	Outcome Outcome
}

// An Outcome is what the run of a patch has shown.
type Outcome int

// The outcomes. NotRun also stands for a patch that has run, and waits for a plain run to be compared with.
const (
	NotRun Outcome = iota
	Proven
	PatchFailed
	OutputDiffers
	NotFaster
	// OutputUnknown: it is faster, but its output could not be compared.
	OutputUnknown
	// GainUnknown: it is faster than the first run, but recording or cold caches may explain that, and no plain run has
	// succeeded.
	GainUnknown
)

func (a *Attempt) isRejected() bool {
	return a.Outcome == PatchFailed || a.Outcome == OutputDiffers || a.Outcome == NotFaster
}

// Patching is nil for a program whose source cannot be patched or has nothing to gain, and until the search on the
// replay has ended.
func (s Search) Patching() *Patching { return s.patching() }

func (s Search) findPatching() *Patching {
	v := s.Lab
	runs := v.KeptBaseline()
	if !v.Traits.RunsProgram || len(runs) == 0 || !runs[0].Recorded || runs[0].NoSample || FlawOf(v) != nil ||
		!allowsAdvice(v.Baseline) || ioSeconds(runs[0]) < patch.LeastShare*runs[0].Seconds(evidence.Wall) {
		return nil
	}
	if s.IsOnReplay() {
		if _, ended := s.Ended(); !ended {
			return nil
		}
	}
	p := &Patching{First: runs[0], Plain: plainRuns(v, runs[0]), view: v}
	settings, savedS := s.settingsThatGain()
	want := evidence.NewWant(subject.Proposing(p.First, v.Baseline, settings, savedS), 1)
	if p.Proposing = newestOf(v, want); p.Proposing == nil && !v.Measures() {
		return nil // a search that has ended without this stage stays ended
	} else if p.Proposing == nil {
		p.next = []store.Trial{want.Trial}
		return p
	}
	proposals, _ := subject.ProposalsOf(p.Proposing) // a failed run has no proposals, and is reported elsewhere
	p.Refusals, p.NoPrivateRun = proposals.Refusals, experiment.StartsOf(v).NoPrivateRun()
	for i := range proposals.All[:min(len(proposals.All), MostPatchRuns)] {
		if !p.attempt(&proposals.All[i], i+1).isRejected() {
			return p
		}
	}
	// A plain run shows whether the patches have caused the failure.
	if last := len(p.Attempts) - 1; last >= 0 && p.Attempts[last].Outcome == PatchFailed && len(p.Plain) == 0 {
		p.wantPlainRun()
	}
	return p
}

// ioSeconds is the time of a run in HDF5, and in the packages above it.
func ioSeconds(r *evidence.Run) float64 {
	profile, err := r.Profile()
	if err != nil {
		return 0
	}
	return profile.SitesS + profile.LikelyWrapperS()
}

// settingsThatGain returns the settings of the best cure of the code and of the fix, and the seconds that the fix saves
// in one run.
func (s Search) settingsThatGain() (settings map[string]string, savedS float64) {
	settings = map[string]string{}
	if !s.IsOnReplay() {
		return settings, 0
	}
	for _, c := range slices.Backward(s.Cures().Advised()) {
		if !restructures(c.Case) {
			settings = maps.Clone(c.To)
		}
	}
	if proof := proofsOf(s.On).best(); proof != nil {
		maps.Copy(settings, proof.To)
		savedS = s.Lab.KeptBaseline()[0].Seconds(evidence.Total) * proof.SavedShare()
	}
	// A patch cannot switch to libdeflate, so it takes the best compression that has gained without that library.
	if screening := s.Screening(); screening != nil && settings["gzip-library"] != "" {
		for _, c := range slices.Backward(screening.ranking(func(c *Candidate) bool { return !c.IsAdvice() })) {
			if own := c.Case.Over(s.On.Baseline); own["gzip-library"] == "" && own["compression"] != "" {
				settings["compression"] = own["compression"]
			}
		}
	}
	// No change of the source can set these.
	maps.DeleteFunc(settings, func(key, _ string) bool {
		return strings.HasPrefix(key, "mca.") || strings.HasPrefix(key, "hint.")
	})
	return settings, savedS
}

func newestOf(v *experiment.View, want evidence.Want) *evidence.Run {
	runs, _ := v.Record.Repeats(want, v.Site)
	return runs.Newest()
}

// plainRuns returns the successful runs of the unchanged program that were made for a check or a patch.
func plainRuns(v *experiment.View, first *evidence.Run) evidence.Runs {
	return v.Record.Runs.Where(func(r *evidence.Run) bool {
		return r.OK() && r.From == first.ID && r.Params[experiment.ChecksParam] != "" &&
			r.Case.Identity() == first.Case.Identity()
	})
}

// patchPlainWant asks for the plain run that a patch is compared with.
func patchPlainWant(v *experiment.View, first *evidence.Run) evidence.Want {
	trial := v.Subject.Trial("plain run", v.Baseline, v.Place, subject.Instrument{UnrecordedLike: first, Builds: true})
	trial.Params[experiment.ChecksParam] = first.ID
	return evidence.NewWant(trial, 1)
}

func (p *Patching) wantPlainRun() (isPlanned bool) {
	if want := patchPlainWant(p.view, p.First); p.NoPrivateRun == nil && newestOf(p.view, want) == nil {
		p.next = []store.Trial{want.Trial}
	}
	return p.next != nil
}

func (p *Patching) attempt(proposal *patch.Proposal, number int) *Attempt {
	v, limited := p.view, p.view.Baseline
	// A patch that is much slower is of no use, and one of MPI may hang. A build may take any time.
	if !limited.Names("timeout") && limited.Build == "" {
		limited.Timeout = units.Duration(3*p.First.ElapsedS() + 30).Round(time.Second)
	}
	trial := v.Subject.Trial(fmt.Sprint("patch ", number), limited, v.Place,
		subject.Instrument{UnrecordedLike: p.First, Patch: proposal, Builds: true})
	trial.Params[evidence.PatchParam] = fmt.Sprint(p.Proposing.ID, "/", number)
	a := &Attempt{Proposal: proposal, Run: newestOf(v, evidence.NewWant(trial, 1))}
	p.Attempts, p.Edited = append(p.Attempts, a), subject.EditedSince(proposal, v.Baseline, v.Place)
	switch {
	case a.Run == nil && p.NoPrivateRun == nil && p.Edited == nil:
		p.next = []store.Trial{trial}
	case a.Run != nil && a.Run.OK():
		p.judge(a)
	case a.Run != nil && p.NoPrivateRun == nil:
		a.Outcome = PatchFailed
	}
	return a
}

// leastPatchGain is the speed-up over the fastest unchanged run that a patch needs, to be told from noise.
const leastPatchGain = 1.1

func (p *Patching) judge(a *Attempt) {
	references := p.Before()
	a.Output = a.Run.Observation.Compare(references)
	if doubt := references.OutputDoubt(); doubt != nil {
		a.Output = evidence.OutputComparison{Reason: doubt.String()}
	}
	afterS := a.Run.Seconds(evidence.Wall)
	switch {
	case afterS*leastPatchGain > p.BeforeS():
		a.Outcome = NotFaster
	case len(p.Plain) == 0 && (a.Output.State != evidence.Equal || !p.isGainClear(afterS)) && p.wantPlainRun():
		// The outcome stays NotRun until the plain run has been made.
	case len(p.Plain) == 0 && a.Output.State == evidence.Equal && !p.isGainClear(afterS):
		a.Outcome = GainUnknown
	case a.Output.State == evidence.Equal || a.Output.FilesEqual && len(p.Plain) > 0:
		a.Outcome = Proven
	case a.Output.State == evidence.Different:
		a.Outcome = OutputDiffers
	default:
		a.Outcome = OutputUnknown
	}
}

// isGainClear reports a gain that needs no plain run: neither the cost of recording nor the cold caches of the first
// run can explain it.
func (p *Patching) isGainClear(afterS float64) bool {
	const clearGain, slack = 1.5, 1.15
	beforeS := p.First.Seconds(evidence.Wall)
	return !p.view.RecordingMatters(p.First) && beforeS >= clearGain*afterS && beforeS-afterS <= slack*ioSeconds(p.First)
}

// Before returns the runs of the unchanged program.
func (p *Patching) Before() evidence.Runs { return append(evidence.Runs{p.First}, p.Plain...) }

// BeforeS is the time of the fastest of those runs. A patch is compared with it, so that noise does not inflate the
// gain.
func (p *Patching) BeforeS() float64 { return slices.Min(p.Before().Times(evidence.Wall)) }

// Handed returns the patch that the user gets, whether it is Proven or not, or nil. p may be nil.
func (p *Patching) Handed() *Attempt {
	if p == nil || len(p.Attempts) == 0 || p.Edited != nil {
		return nil
	}
	if last := p.Attempts[len(p.Attempts)-1]; !last.isRejected() {
		return last
	}
	return nil
}

// HasProof reports a patch that has run, gave equal output and was faster. p may be nil.
func (p *Patching) HasProof() bool { return p.Handed() != nil && p.Handed().Outcome == Proven }

// HasEnded reports that no more runs are wanted. p may be nil.
func (p *Patching) HasEnded() bool { return p.plan() == nil }

func (p *Patching) plan() []store.Trial {
	if p == nil {
		return nil
	}
	return p.next
}
