package wording

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

// An Answer leads the first screen of a program. Its sentences have no time of a replay.
type Answer struct {
	Headline, Detail string
	model.WholeRun
}

// ProgramName is the script or the module that a command runs, or else its executable.
func ProgramName(argv []string) string {
	isScript := func(word string) bool {
		return slices.Contains([]string{".py", ".sh", ".R", ".jl"}, filepath.Ext(word))
	}
	isPath := func(word string) bool { return strings.Contains(word, "/") && !strings.Contains(word, "=") }
	if len(argv) == 0 {
		return "The recorded program"
	}
	first := filepath.Base(argv[0])
	if script := slices.IndexFunc(argv, isScript); script >= 0 {
		return filepath.Base(argv[script])
	} else if strings.HasPrefix(first, "python") && len(argv) > 2 && argv[1] == "-m" {
		return argv[2]
	}
	launched := slices.IndexFunc(argv[1:], isPath)
	if launched >= 0 && slices.Contains([]string{"env", "mpiexec", "mpirun", "srun"}, first) {
		return filepath.Base(argv[1+launched])
	}
	return first
}

func nameOf(c config.Case) string { return ProgramName(c.Program().Argv()) }

// beforeAndAfter takes a clause about the output.
func beforeAndAfter(r model.WholeRun, output string) string {
	return fmt.Sprintf("%s: %s to %s with %s; %s.", r.Program, units.Seconds(r.BeforeS), units.Seconds(r.AfterS), r.With,
		output)
}

func outputClause(output evidence.OutputComparison) string {
	switch {
	case output.State == evidence.Equal:
		return "same output"
	case output.State == evidence.Different:
		return "the output differs"
	case output.FilesEqual:
		return "same files"
	}
	return "the output was not compared"
}

// asItIs gives the time of the unchanged program, as the start of a headline with no full stop.
func asItIs(v *experiment.View) Answer {
	baseline := v.BaselineSample()
	a := Answer{WholeRun: model.WholeRun{
		Program: nameOf(v.Baseline), BeforeS: baseline.WholeRunS(), BeforeRuns: baseline.IDs(),
	}}
	a.Headline = fmt.Sprintf("%s takes %s", a.Program, units.Seconds(a.BeforeS))
	if ioS := experiment.DiagnosisOf(v).ProgramIOS(); ioS > 0 {
		a.Headline += fmt.Sprintf(", %s of it in I/O", units.Seconds(min(ioS, a.BeforeS)))
	}
	return a
}

// Unchanged is the answer for a program that has no cure, or none yet.
func Unchanged(s search.Search) Answer {
	a, baseline := asItIs(s.Lab), s.Lab.BaselineSample()
	var basis string
	switch {
	case !s.Lab.Traits.RunsProgram:
		basis = "That is from the recorded run."
	case len(baseline.Runs) == 1:
		basis = "That is from one run."
	default:
		basis = "The median is " + chart.MedianText(baseline.Time(evidence.Wall), units.Seconds) + "."
	}
	tuning, ended := s.Ended()
	switch {
	case baseline.Newest().Policy.WholeRun:
		a.Headline += "; no HDF5 call was seen in it."
	case ended:
		a.Headline += "; no gain was confirmed."
	default:
		a.Headline += "."
	}
	a.Detail = basis + " No change has been confirmed yet."
	if ended {
		a.Detail = usertext.Sentences(basis, WhyNoGain(s, s.Found(tuning)))
	}
	return a
}

// WithPatch is the answer for a patch that is proven.
func WithPatch(s search.Search, p *model.Patch) Answer {
	patching := s.Patching()
	attempt := patching.Handed()
	fastest := patching.Before().Where(func(r *evidence.Run) bool { return r.Seconds(evidence.Wall) == p.BeforeS })
	run := model.WholeRun{
		Program: nameOf(s.Lab.Baseline), BeforeS: p.BeforeS, AfterS: p.AfterS, With: p.File,
		BeforeRuns: fastest.IDs(), AfterRuns: []string{attempt.Run.ID},
	}
	return Answer{beforeAndAfter(run, outputClause(attempt.Output)), usertext.Sentences("Price: "+p.Price, p.Summary), run}
}

// WithAdvice is the answer for a cure that only the user can make.
func WithAdvice(s search.Search, best model.Advice) Answer {
	a, cure := asItIs(s.Lab), s.Cures().Best()
	a.Headline += fmt.Sprintf(". On a replay, %s of the %s goes away if you %s.", savedShare(cure), timeIn(cure.Side()),
		best.Change)
	a.Detail = "The program has not run with this change."
	return a
}

// timeIn names what was compared. That is less than the I/O of a headline, which has the time of h5py and its like too.
func timeIn(side evidence.Side) string {
	if side == evidence.Total {
		return "time in HDF5"
	}
	return side.Activity()
}

// savedShare never says that all of the time is saved.
func savedShare(c *compare.Comparison) string { return units.Percent(min(c.SavedShare(), 0.99)) }

// Assignments words the settings of a fix as lab.ini has them.
func Assignments(fix *compare.Comparison) string {
	var lines []string
	for _, key := range fix.Candidate.Differences(fix.Reference) {
		lines = append(lines, fix.Candidate.Assignment(key))
	}
	return strings.Join(lines, ", ")
}

// WithSettings is the answer for a fix.
func WithSettings(s search.Search, fix *compare.Comparison) (a Answer) {
	switch check := s.Check(); {
	case fix.Traits.RunsProgram:
		a = comparedOnProgram(s, fix)
	case check != nil && check.Proof == fix && check.Run != nil:
		a = checkedOnProgram(s, check)
	default:
		a = asItIs(s.Lab)
		a.Headline += fmt.Sprintf(". On a replay, %s of the %s goes away with %s.", savedShare(fix), timeIn(fix.Side()),
			Assignments(fix))
		a.Detail = fmt.Sprintf("That is from %d fresh replays of each that took turns. %s", len(fix.After()),
			cmp.Or(OnReplayOnly(experiment.StartsOf(s.Lab).NoPrivateRun()), "The program has not run with this change."))
	}
	a.Detail = usertext.Sentences(a.Detail, Consequences(fix))
	return a
}

// WithoutEdit offers the fix below the headline of another cure.
func WithoutEdit(fix *compare.Comparison, withFix Answer) string {
	if withFix.AfterS > 0 {
		return "Without an edit: " + withFix.Headline
	}
	return fmt.Sprintf("Without an edit: on a replay, %s of the %s goes away with %s.", savedShare(fix),
		timeIn(fix.Side()), Assignments(fix))
}

// withinIO is the headline where the whole run shows no sure gain.
func withinIO(r model.WholeRun, side evidence.Side, beforeS, afterS float64, output string) string {
	return fmt.Sprintf("%s: its %s goes from %s to %s with %s; %s.", r.Program, timeIn(side), units.Seconds(beforeS),
		units.Seconds(afterS), r.With, output)
}

func comparedOnProgram(s search.Search, fix *compare.Comparison) (a Answer) {
	whole, own, output := fix.SpeedupOn(evidence.Wall), fix.Speedup(), outputClause(s.OutputOf(fix))
	a.WholeRun = model.WholeRun{
		Program: nameOf(s.Lab.Baseline), BeforeS: whole.BeforeS, AfterS: whole.AfterS, With: Assignments(fix),
		BeforeRuns: fix.Before().IDs(), AfterRuns: fix.After().IDs(),
	}
	a.Headline = beforeAndAfter(a.WholeRun, output)
	a.Detail = fmt.Sprintf("Those are the medians of %d fresh runs of each that took turns. The whole run gains %s",
		len(fix.After()), chart.SpeedupText(whole))
	if whole.Verdict != stats.Faster {
		a.Headline = withinIO(a.WholeRun, fix.Side(), own.BeforeS, own.AfterS, output)
		a.Detail += ", which is not sure"
	}
	if a.Detail += "."; fix.Side() != evidence.Wall {
		a.Detail += fmt.Sprintf(" The %s gains %s.", timeIn(fix.Side()), chart.SpeedupText(own))
	}
	return a
}

func checkedOnProgram(s search.Search, check *search.Check) (a Answer) {
	// One run does not show a gain of less than this share.
	const noise = 0.1
	side, output := check.Side(), outputClause(check.Output)
	a.WholeRun = model.WholeRun{
		Program: nameOf(s.Lab.Baseline), With: Assignments(check.Proof), BeforeS: check.Before.Time(evidence.Wall).Median,
		AfterS: check.Run.Seconds(evidence.Wall), BeforeRuns: check.Before.IDs(), AfterRuns: []string{check.Run.ID},
	}
	a.Headline = beforeAndAfter(a.WholeRun, output)
	a.Detail = fmt.Sprintf("That is one run with the fix, so it has no interval; %d pairs of replays confirm the gain.",
		len(check.Proof.After()))
	beforeS, afterS := check.Before.Time(side).Median, check.Run.Seconds(side)
	switch {
	case side == evidence.Wall:
	case min(beforeS-afterS, a.BeforeS-a.AfterS) < noise*a.BeforeS:
		a.Headline = withinIO(a.WholeRun, side, beforeS, afterS, output)
		a.Detail += fmt.Sprintf(" The whole run went from %s to %s, which is no sure gain.", units.Seconds(a.BeforeS),
			units.Seconds(a.AfterS))
	default:
		a.Detail += fmt.Sprintf(" The program's %s went from %s to %s.", timeIn(side), units.Seconds(beforeS),
			units.Seconds(afterS))
	}
	return a
}
