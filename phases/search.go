package phases

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/tuner"
	"hdf5lab/internal/units"
)

const searchKind = "search"

type searchBlock struct{}

func newSearch(definition) (block, error) { return searchBlock{}, nil }

// A search is one attempt of the tuner, as far as it has come.
type search struct {
	tuner.State
	attempt int
	// all has its contests in order; counted leaves out those that are to be held again.
	all, counted []*contest
}

// spoilt reports a contest that failed for a reason that says nothing about a candidate.
func spoilt(c *contest) bool {
	return c.failed() && (c.Pairs > 0 || c.fault.ofReference && len(c.From) == 0)
}

// search returns the newest search, or a new one if that no longer answers the lab's question. The baseline must have runs.
func (v *view) search(baseline sample) search {
	d, typical := side(v.baseline.GoalOn), baseline.typical()
	written, read := typical.stored()
	t := tuner.Search{
		Baseline: v.baseline, Library: v.site.Library, Choices: v.lab.Search, BaselineS: baseline.time(d).Median, GoalS: v.goalSeconds(baseline.runs),
		Veto: func(to config.Case) bool { return v.vetoes(typical, to) },
	}
	t.CeilingS, _ = v.atFioRate(d, written, read, slices.Max)
	s, duels := search{attempt: 1}, v.current(func(c *contest) bool { return !c.isHypothesis() })
	if last := newest(duels); last != nil {
		s.attempt, s.all = last.Attempt, without(duels, func(c *contest) bool { return c.Attempt != last.Attempt })
		forbidden := slices.ContainsFunc(s.all, func(c *contest) bool { return !t.Allows(c.to) && c.duel().Result() != tuner.Lost })
		if forbidden || last.On != string(d) || v.again && s.all[0].runs[0].Number < v.firstNew {
			s = search{attempt: last.Attempt + 1}
		}
	}
	s.counted = without(s.all, spoilt)
	for _, c := range s.counted {
		duel := c.duel()
		duel.From, _ = v.baseline.WithAll(c.From) // they were read when the contest was
		duel.To, _ = v.baseline.WithAll(c.To)
		t.Duels = append(t.Duels, duel)
	}
	t.Leads = func(best config.Case) []map[string]string { return v.leads(s, best) }
	s.State = t.State()
	return s
}

// leads returns the hypotheses that held, then what the findings suggest for the incumbent.
func (v *view) leads(s search, best config.Case) (ideas []map[string]string) {
	held := v.current(func(c *contest) bool { return c.isHypothesis() && c.ended() && v.judge(c).Verdict == outcome.Faster })
	slices.SortStableFunc(held, func(a, b *contest) int {
		return cmp.Compare(v.compare(b, side(b.On)).Speedup, v.compare(a, side(a.On)).Speedup)
	})
	for _, c := range held {
		ideas = append(ideas, c.To)
	}
	var findings []outcome.Finding
	if i := slices.IndexFunc(s.counted, func(c *contest) bool { return c.to.Identity() == best.Identity() && len(c.arm(toArm)) > 0 }); i >= 0 {
		findings = sample{runs: s.counted[i].arm(toArm)}.typical().findings()
	} else {
		findings = v.findings()
	}
	for _, f := range findings {
		for _, idea := range f.Try {
			if !f.Minor {
				ideas = append(ideas, tuner.Parse(idea))
			}
		}
	}
	return ideas
}

func (searchBlock) Plan(v *view) []record.Trial {
	if v.lacking(benchmarkNeeds...) != "" {
		return nil
	}
	baseline := v.sample(v.baselineWant())
	if trials := v.missing(baseline.want); len(trials) > 0 || v.unfit(baseline) != "" {
		return trials
	}
	s := v.search(baseline)
	last := newest(s.all)
	if s.Next == nil || last != nil && spoilt(last) && v.ours(last) {
		return nil
	}
	if s.Next.Runs == 0 || spoilt(last) || last.duel().Result() != tuner.Open {
		last = v.newContest(record.Series{Role: string(s.Next.Stage), Attempt: s.attempt, Step: len(s.all) + 1}, s.Next.From, s.Next.To)
		if s.Next.Stage == tuner.Confirmation {
			last.Pairs = pairsOf(v.baseline)
		}
	}
	return v.trials(last, s.Next.From, s.Next.To)
}

// unfit says why no search can start from the baseline, or returns "".
func (v *view) unfit(baseline sample) string {
	switch {
	case baseline.failed != nil:
		return "The baseline failed, in " + baseline.failed.failure()
	case len(baseline.runs) == 0:
		return "The baseline has not been measured."
	case baseline.time(side(v.baseline.GoalOn)).N == 0:
		return fmt.Sprintf("The baseline has no %s time; change goal-on.", v.baseline.GoalOn)
	}
	if doubt := outputDoubt(baseline.runs); doubt != "" {
		return sentence(doubt)
	}
	return ""
}

// confirmation returns the contest that judges the search's winner, or nil.
func (s search) confirmation() *contest {
	if last := newest(s.counted); s.Next == nil && last != nil && last.Pairs > 0 {
		return last
	}
	return nil
}

// tuned is the answer of a search that has ended.
func (v *view) tuned(s search) outcome.Tuned {
	one := 1.0
	t := outcome.Tuned{Candidates: s.Candidates, Stopped: s.Stopped, Tested: outcome.Tested{
		// The baseline is the answer, and is exactly as fast as itself.
		Verdict: outcome.Same, Speedup: outcome.Speedup{Speedup: &one, Low: &one, High: &one}, On: v.baseline.GoalOn, Settings: map[string]string{}, Warnings: []string{},
		Summary: "no confirmed gain: no candidate beat the baseline.",
	}}
	if s.Candidates == 0 {
		t.Summary = "no confirmed gain: there was nothing to try."
	}
	if c := s.confirmation(); c != nil {
		t.Tested = v.judge(c)
		if t.Confirmed = t.Verdict == outcome.Faster; t.Confirmed {
			t.Summary = fmt.Sprintf("%s is confirmed: %s", c.change(), t.Summary)
		} else {
			t.Summary = fmt.Sprintf("no confirmed gain: on fresh runs, %s is %s: %s", c.change(), t.Verdict, t.Summary)
		}
	}
	t.Runs = 0
	for _, c := range s.all {
		t.Runs += len(c.runs)
	}
	return t
}

func (block searchBlock) Assess(v *view) outcome.Block {
	b := outcome.Block{Title: "The search", State: outcome.Pending, Left: len(block.Plan(v))}
	baseline := v.sample(v.baselineWant())
	if lacking := v.lacking(benchmarkNeeds...); lacking != "" && len(baseline.runs) == 0 {
		b.State, b.Summary = outcome.Skipped, lacking
		return b
	}
	if unfit := v.unfit(baseline); unfit != "" {
		if baseline.failed != nil || len(baseline.runs) > 0 {
			b.State, b.Summary = outcome.Failed, unfit
		}
		return b
	}
	s := v.search(baseline)
	switch last := newest(s.all); {
	case last != nil && spoilt(last):
		b.State, b.Summary = outcome.Failed, "The search cannot go on: "+last.fault.reason+"."
	case s.Next == nil:
		t := v.tuned(s)
		b.State, b.Summary = outcome.Done, fmt.Sprintf("Stopped after %s and %s (%s); %s", units.Plural(t.Candidates, "candidate"), units.Plural(t.Runs, "run"), t.Stopped, t.Summary)
	case last != nil:
		b.State, b.Summary = outcome.Partial, fmt.Sprintf("%s so far; it goes on with the %s.", units.Plural(s.Candidates, "candidate"), s.Next.Stage)
	}
	showSearch(s, &b)
	showEarlierSearches(v, s, &b)
	return b
}

// measuredAlone is a duel's speed-up with an interval of its own. The duel stopped when it looked decided, so this flatters it.
func measuredAlone(c *contest) stats.Comparison {
	from, to := c.times(side(c.On))
	return stats.Compare(from, to, 1)
}

func duelOutcome(c *contest) string {
	if c.fault != nil {
		return fmt.Sprintf("%s: %s", c.fault.verdict, c.fault.reason)
	}
	words := map[tuner.Stage][3]string{
		tuner.Screening: {"being tried", "kept", "dropped"}, tuner.Razor: {"being tried", "it pays", "taken away"}, tuner.Confirmation: {"being run", "decides", "decides"},
	}
	return words[tuner.Stage(c.Role)][c.duel().Result()]
}

func showSearch(s search, b *outcome.Block) {
	if len(s.all) == 0 {
		return
	}
	table := &outcome.Table{Title: "Every step of the search", Columns: []string{"Step", "Stage", "Change", "Speed-up", "Outcome"}}
	var rows []dotRow
	for _, c := range s.all {
		table.Add(ids(c.runs), countCell(int64(c.Step)), outcome.Text(c.Role), outcome.Text(c.change()), speedupCell(measuredAlone(c)), outcome.Text(duelOutcome(c)))
		if d := side(c.On); c.Role == string(tuner.Screening) {
			if len(rows) == 0 {
				rows = append(rows, dotRow{"baseline", d.times(c.timed(fromArm)), c.timed(fromArm)})
			}
			mark := only(c.duel().Result() == tuner.Won, "✓ ")
			rows = append(rows, dotRow{fmt.Sprintf("%d. %s%s", c.Step, mark, c.change()), d.times(c.timed(toArm)), c.timed(toArm)})
		}
	}
	if chart := dotChart("Time of each candidate", timeAxis, rows); len(chart.Y.Categories) > 0 {
		chart.Reading = fmt.Sprintf("Each of the %s changes the best case before it; a tick marks one that was kept.", units.Plural(len(rows)-1, "candidate"))
		b.Add(outcome.Part{Chart: chart})
	}
	b.Add(outcome.Part{Table: table}, outcome.Part{Text: "Each speed-up is over the best case at that step. A step ends as soon as it looks decided, so only the confirmation's figure is a result."})
}

func showEarlierSearches(v *view, s search, b *outcome.Block) {
	table := attemptTable("Earlier confirmations")
	for _, c := range v.contests {
		if c.Role == string(tuner.Confirmation) && c != newest(s.all) {
			v.addAttempt(table, c.change(), c)
		}
	}
	if table.Folded = true; len(table.Rows) > 0 {
		b.Add(outcome.Part{Table: table})
	}
}
