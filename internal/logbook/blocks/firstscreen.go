package blocks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
)

var phaseTitles = []string{"Data gathering", "Diagnosis", "Plan", "Execution"}

func firstScreen(v *experiment.View, blocks []model.Block, damaged []string) model.Overview {
	o := model.Overview{Where: where(v), Caveats: append([]string{}, damaged...)}
	if isProgram(v) {
		o.Subject = wording.ProgramName(v.Baseline.Program().Argv())
	}
	for i, title := range phaseTitles {
		o.Phases = append(o.Phases, model.Phase{Number: i + 1, Title: title, State: phaseState(blocks, i+1)})
	}
	s, starts := search.Of(v), experiment.StartsOf(v)
	fix := s.Fix()
	o.Next = nextCommand(s, o.Phases, fix)
	o.Caveats = usertext.AppendNew(o.Caveats, wording.Reversal(s),
		blocksIn(model.Failed, blocks), blocksIn(model.Stale, blocks), runsLeftOut(v))
	// Results depend on private runs only if those had a state to start from.
	if why := starts.NoPrivateRun(); why != nil && starts.First.Guard.KeepsState() && s.Check() == nil {
		o.Caveats = append(o.Caveats, "The program can have no private run, since "+wording.NoPrivateRun(why)+".")
	}
	o.Advice = wording.Advice(s)
	o.Lines, o.Outside = experiment.DiagnosisOf(v).Lines()
	answer(s, fix, blocks, &o)
	o.Findings = diagnose.Leading(experiment.DiagnosisOf(v).Findings())
	for i := range o.Findings {
		f := &o.Findings[i]
		f.Cured = fix != nil && search.IsCured(*f, fix)
		f.Try = slices.DeleteFunc(slices.Clone(f.Try), func(idea cure.Cure) bool { return f.Cured || s.Refuted(idea) })
	}
	switch {
	case len(o.Findings) == 0:
	case isProgram(v) && !v.Traits.RunsProgram:
		o.FindingsLead = "Why it is slow, with the costs on its replay:"
	case isProgram(v):
		o.FindingsLead = "Why these lines are slow:"
	case fix != nil:
		o.FindingsLead = fmt.Sprintf("Why it was slow, in an earlier run whose I/O took %s:",
			units.Seconds(v.BaselineSample().Typical().Seconds(evidence.Total)))
	}
	addVerified(v, &o)
	return o
}

func where(v *experiment.View) []model.Fact {
	last := v.Record.Measured().Newest()
	if last == nil {
		return []model.Fact{}
	}
	baseline := v.BaselineSample()
	ranks := units.Count(float64(baseline.Ranks()))
	if v.Nodes() > 1 {
		ranks += " on " + units.Plural(v.Nodes(), "node")
	}
	usesMPI := slices.Contains(v.Traits.Tools, "mpiexec")
	facts := []model.Fact{
		{Name: "Host", Value: v.Site.Host},
		{Name: "File system", Value: cmp.Or(cmp.Or(baseline.Newest(), last).Mount.Type, "unknown")},
	}
	if command := v.Baseline.Command; command != "" {
		facts = slices.Insert(facts, 0, model.Fact{Name: "Command", Value: command})
	}
	if usesMPI {
		facts = append(facts, model.Fact{Name: "Ranks", Value: ranks})
	}
	facts = append(facts, model.Fact{Name: "HDF5", Value: cmp.Or(v.Library().HDF5, last.Library.HDF5, "unknown")})
	if usesMPI {
		facts = append(facts, model.Fact{Name: "MPI", Value: cmp.Or(v.Site.Library.MPI, "unknown")})
	}
	return append(facts, model.Fact{Name: "Date", Value: last.Started.UTC().Format(time.DateOnly)})
}

// phaseState is the state that most needs attention. A phase with no blocks, or only skipped ones, is skipped.
func phaseState(blocks []model.Block, phase int) model.State {
	has := map[model.State]bool{}
	for _, b := range blocks {
		if b.Phase == phase {
			has[b.State] = true
		}
	}
	if has[model.Pending] && has[model.Done] {
		has[model.Partial] = true
	}
	for _, state := range []model.State{model.Failed, model.Stale, model.Partial, model.Pending, model.Done} {
		if has[state] {
			return state
		}
	}
	return model.Skipped
}

// runCommand is the command that measures a target where the lab was measured last.
func runCommand(v *experiment.View, target string) string {
	if v.Site.Job.Nodes > 0 {
		return "hdf5lab submit " + target
	}
	return "hdf5lab run " + target
}

const tryAnIdea = "hdf5lab try KEY=VALUE"

func nextCommand(s search.Search, phases []model.Phase, fix *compare.Comparison) string {
	v := s.Lab
	if fix != nil && v.Traits.ExecLine != "" && !adviceLeads(s, fix) {
		return v.Traits.ExecLine
	}
	tuning, ended := s.Ended()
	if ended && fix == nil && wording.Tuned(s, s.Found(tuning)).RepeatsNeeded > 0 {
		return "hdf5lab tune" // with more repeats
	}
	// Whoever could afford only a replay is not sent on to the repeats of phase 1.
	if advice := wording.Advice(s); s.IsOnReplay() && advice != nil {
		if first := advice[0]; first.Kind == model.CodeAdvice && len(first.Where) > 0 {
			return "change " + first.Where[0] + " as advised, and check it with " + verifyCommand
		}
		return "do as advised, and check it with " + verifyCommand
	}
	if s.IsOnReplay() && ended {
		return nextWithoutGain(v)
	}
	first := experiment.StartsOf(v).First
	if first != nil && first.Block == searchKind && s.IsOnReplay() && s.Flaw() == nil {
		return "hdf5lab tune" // it was cut off
	}
	for _, phase := range phases {
		if phase.State != model.Done && phase.State != model.Skipped {
			return runCommand(v, fmt.Sprint("phase", phase.Number))
		}
	}
	return tryAnIdea
}

// blocksIn names the blocks that are in a state, and says why a lone one has failed. It may return "".
func blocksIn(state model.State, blocks []model.Block) string {
	var names []string
	var summary string
	for _, b := range blocks {
		if b.State == state {
			names, summary = append(names, b.Name), b.Summary
		}
	}
	if names == nil {
		return ""
	}
	text := usertext.Sentence(string(state) + ": " + strings.Join(names, ", "))
	if state == model.Failed && len(names) == 1 {
		return usertext.Sentences(text, usertext.Sentence(strings.TrimSuffix(summary, ".")))
	}
	return text
}

func runsLeftOut(v *experiment.View) string {
	others := v.Record.Measured().Where(func(r *evidence.Run) bool { return !r.Site.Comparable(v.Site) })
	if len(others) == 0 || v.Changed != nil {
		return ""
	}
	return fmt.Sprintf("The environment changed: %s from another host, library, version of the program "+
		"or set of variables left out.", units.Plural(len(others), "run"))
}
