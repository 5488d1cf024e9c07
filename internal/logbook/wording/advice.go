package wording

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/advice"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/language"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/tools"
)

// Advice describes the cures that were faster on the replay, the best first.
func Advice(s search.Search) (all []model.Advice) {
	for _, cure := range s.Cures().Advised() {
		all = append(all, adviceOf(s.On, cure))
	}
	return all
}

// Repacking words the first layout that some findings propose for an input, where no lab can try it. It is "" if they
// propose none.
func Repacking(findings []diagnose.Finding) string {
	for _, f := range findings {
		for _, idea := range slices.Concat(f.Cures, f.Try) {
			idea = slices.DeleteFunc(slices.Clone(idea), func(step cure.Step) bool { return step.Kind != cure.Repack })
			if change, err := advice.Untried(idea.Settings()); err == nil && len(idea) > 0 {
				return "If you often read this way, " + change.Instruction() + ". That has not been measured. " +
					"Put the code into a script, and hdf5lab tune measures it and gives the command."
			}
		}
	}
	return ""
}

// Handover describes a change for someone who makes it where it was measured.
func Handover(v *experiment.View, from, to config.Case, in language.Interface) advice.Change {
	return advice.Change{
		From: from, To: to, Library: v.Library(), Interface: in,
		Layout: v.Site.Layouts[to.Scratch], CrayHints: v.Site.Variables[tools.CrayHintsVariable],
	}
}

// ProgramSavedS is what a change saves in one run of the program. A replay may take longer or less than the calls that
// it repeats, so only its share counts.
func ProgramSavedS(c *compare.Comparison) float64 {
	speedup, before := c.Speedup(), c.Before()
	savedS := speedup.BeforeS - speedup.AfterS
	if recordedS := before[0].Metrics[evidence.RecordedS]; recordedS > 0 {
		return savedS * recordedS / before.Time(evidence.Total).Median
	}
	return savedS
}

func adviceOf(v *experiment.View, cure search.Cure) model.Advice {
	after, speedup, changed := cure.After(), cure.Speedup(), cure.ChangedLines()
	adoption := after[0].Observation.Adoption()
	change := Handover(v, v.Baseline, cure.Case, adoption.Interface)
	a := model.Advice{
		Kind: model.CodeAdvice, Change: change.Instruction(), How: change.How(adoption.Commands), Price: change.Price(),
		Where: usertext.AppendNew([]string{}, slices.Concat(changed, cure.Finding.Where)...),
		Rule:  cure.Finding.Rule, Settings: cure.To, Speedup: Figures(speedup), SavedS: ProgramSavedS(cure.Comparison),
	}
	a.Summary = fmt.Sprintf("On the replay, the %s gains %s, in %d pairs of runs.",
		cure.Side().Activity(), chart.SpeedupText(speedup), len(after))
	a.Summary = usertext.Sentences(a.Summary, Scaled(cure.Comparison))
	a.Brief = fmt.Sprintf("On a replay it saves %s of the %s, which is about %s in the program.",
		savedShare(cure.Comparison), timeIn(cure.Side()), units.Seconds(a.SavedS))
	if len(changed) > 1 {
		each := fmt.Sprintf(" That needs the change at each of %s; the first takes the most time.",
			strings.Join(changed, ", "))
		a.Summary, a.Brief = a.Summary+each, a.Brief+each
	}
	if runS := after.WholeRunS(); runS > a.SavedS {
		a.Summary += fmt.Sprintf(" The run that was recorded took %s in all.", units.Seconds(runS))
	}
	if m := after[0].Metrics; m[evidence.RepackS] > 0 {
		a.Kind, a.RepackS = model.FileAdvice, m[evidence.RepackS]
		a.RepaidAfter = int(math.Ceil(a.RepackS / max(a.SavedS, 1e-6)))
		a.Price = fmt.Sprintf("The command took %s, which %s would repay. The copy has %s, and the input %s. %s",
			units.Seconds(a.RepackS), units.Plural(a.RepaidAfter, "run"), units.Bytes(m[evidence.RepackedBytes]),
			units.Bytes(m[evidence.InputBytes]), a.Price)
	}
	return a
}
