package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

// A Cure is a change to the source or to an input that a finding proposes. Its Comparison is nil until it has begun.
type Cure struct {
	Finding diagnose.Finding
	Case    config.Case
	*Comparison
}

// mostCures bounds those that one search measures.
const mostCures = 4

// MostCureRuns is about what they take, with the one that joins them, at the usual pairs and one of warm-ups.
const MostCureRuns = (mostCures + 1) * 2 * (stats.MinPairs + 1)

// Cures returns those of the findings, in their order. Where several causes have a change to the source, the last is
// all of those together, since one may clear the way for another.
func (v *View) Cures() (cures []Cure) {
	baseline := v.BaselineSample()
	if !v.Traits.TakesAdvice || !baseline.Measured() || !slices.Contains([]string{"auto", "layout"}, v.Baseline.Effort) {
		return nil
	}
	add := func(f diagnose.Finding, idea cure.Cure) {
		to, err := v.Baseline.WithAll(idea.Settings())
		isKnown := slices.ContainsFunc(cures, func(c Cure) bool { return c.Case.Identity() == to.Identity() })
		if err == nil && !isKnown && baseline.Typical().Observation.Hazard(to) == "" {
			cures = append(cures, Cure{f, to, v.cureOf(to)})
		}
	}
	var together []cure.Cure
	var places []string
	for _, f := range baseline.Typical().Findings() {
		for i, idea := range f.Cures {
			if f.Minor || len(cures) >= mostCures {
				break
			}
			if i == 0 && idea.Has(cure.Rewrite) && !idea.Restructures() {
				together, places = append(together, idea), usertext.AppendNew(places, f.Where[:min(1, len(f.Where))]...)
			}
			if f.Cause == "" || i == 0 {
				add(f, idea)
			}
		}
	}
	if len(together) > 1 {
		first := cures[0].Finding
		first.Where = places
		add(first, slices.Concat(together...))
	}
	return cures
}

func (v *View) cureOf(to config.Case) *Comparison {
	id := to.Identity()
	return v.Live().Where(func(c *Comparison) bool {
		return c.Role == cureRole && c.candidateID == id && c.On == v.Baseline.GoalOn && (!v.Again || v.ours(c))
	}).Newest()
}

// IsHopeless reports a cure that is given up before its last run. That can only lose a gain, never invent one.
func (c Cure) IsHopeless() bool {
	const leastPairs = 3
	before, after := c.times(c.Side())
	if pairs := min(len(before), len(after)); pairs >= leastPairs && !c.Ended() {
		speedup, _ := stats.Lead(before[:leastPairs], after[:leastPairs])
		return speedup < stats.Band
	}
	return false
}

// HeldBack says why the cure's repacked copy was not made, or is not advised. It is "" for any other cure.
func (c Cure) HeldBack() string {
	if c.Comparison == nil || c.Fault == nil || c.Fault.Run == nil {
		return ""
	}
	return subject.RepackHeldBack(c.Fault.Run)
}

func (v *View) planCures() []store.Trial {
	for _, cure := range v.Cures() {
		if cure.Comparison == nil {
			attempt := 1 + len(v.Comparisons.Where(func(c *Comparison) bool { return c.Role == cureRole }))
			series := store.Series{Role: cureRole, Attempt: attempt, Pairs: pairsOf(v.Baseline)}
			cure.Comparison = v.begin(series, v.Baseline, cure.Case)
		}
		if !cure.Ended() && !cure.IsHopeless() {
			return v.trials(cure.Comparison, v.Baseline, cure.Case)
		}
	}
	return nil
}

// Advice returns the cures that were faster on the replay, the best first. One is left out unless it is surely better
// than each that is a part of it.
func (v *View) Advice() (all []model.Advice) {
	r := v.Searching()
	for _, cure := range r.Cures() {
		if cure.Comparison == nil || !cure.Ended() || r.Verdict(cure.Comparison) != stats.Faster {
			continue
		}
		own := r.adviceOf(cure)
		if !slices.ContainsFunc(all, func(part model.Advice) bool { return isPart(part, own) && *part.High >= *own.Low }) {
			all = append(all, own)
		}
	}
	slices.SortStableFunc(all, func(a, b model.Advice) int {
		return cmp.Compare(*b.Speedup.Speedup,
			*a.Speedup.Speedup)
	})
	return all
}

func isPart(part, whole model.Advice) bool {
	for key, value := range part.Settings {
		if whole.Settings[key] != value {
			return false
		}
	}
	return true
}

// BestCure returns the comparison behind the best advice, or nil.
func (v *View) BestCure() *Comparison {
	if advice := v.Advice(); len(advice) > 0 {
		for _, cure := range v.Searching().Cures() {
			if cure.Comparison != nil && maps.Equal(cure.To, advice[0].Settings) {
				return cure.Comparison
			}
		}
	}
	return nil
}

// changedLines are those in which the cure has saved time by making fewer transfers.
func (c Cure) changedLines() []string {
	before, beforeErr := c.Before().Typical().Profile()
	after, afterErr := c.After().Typical().Profile()
	if beforeErr != nil || afterErr != nil {
		return nil // the finding's own lines are left
	}
	return before.RelievedLines(after)
}

func (v *View) adviceOf(cure Cure) model.Advice {
	side, after := cure.Side(), cure.After()
	speedup, adoption := v.Speedup(cure.Comparison, side), after[0].Observation.Adoption()
	change := v.Handover(v.Baseline, cure.Case)
	change.Interface = adoption.Interface
	changed := cure.changedLines()
	a := model.Advice{
		Kind: model.CodeAdvice, Change: change.Instruction(), How: change.How(adoption.Commands), Price: change.Price(),
		Where: usertext.AppendNew(usertext.AppendNew([]string{}, changed...), cure.Finding.Where...),
		Rule:  cure.Finding.Rule, Settings: cure.To,
		Speedup: Figures(speedup),
	}
	a.SavedS = speedup.BeforeS - speedup.AfterS
	a.Summary = fmt.Sprintf("On the replay, the %s gains %s, in %d pairs of runs.",
		side.Activity(), chart.SpeedupText(speedup), cure.Pairs)
	if len(changed) > 1 {
		a.Summary += fmt.Sprintf(" That needs the change at each of %s; the first saves the most.",
			strings.Join(changed, ", "))
	}
	if runS := wholeRunS(after); runS > a.SavedS {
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
