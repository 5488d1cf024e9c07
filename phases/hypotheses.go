package phases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/tuner"
	"hdf5lab/internal/units"
)

const hypothesesKind = "hypotheses"

// A hypothesis says that a case is faster than the baseline.
type hypothesis struct {
	name string
	to   config.Case
}

// A block of tests tries each of its hypotheses once.
type tests struct {
	title string
	list  func(v *view) []hypothesis
	// afterBaseline: the list comes from the baseline's runs. anew: an attempt that ended before this command does not count.
	afterBaseline, anew bool
	// showsAll: it also shows the attempts that no block asks for. none is its summary when it has nothing to show.
	showsAll bool
	none     string
}

func newHypothesis(d definition) (block, error) {
	section, err := d.section()
	return tests{title: "Hypothesis: " + section.Name, list: func(*view) []hypothesis { return hypothesesOf(section) }}, err
}

func newHypotheses(definition) (block, error) {
	return tests{
		title: "Your hypotheses", showsAll: true, none: "There are none yet. Add a section to lab.ini, or type hdf5lab try KEY=VALUE.",
		list: func(v *view) []hypothesis { return hypothesesOf(unnamedSections(v.lab, v.steps)...) },
	}, nil
}

func newProposals(definition) (block, error) {
	const tested = 3
	return tests{
		title: "What the findings propose", afterBaseline: true, none: "The findings propose nothing to test.",
		list: func(v *view) (list []hypothesis) {
			for _, f := range v.fruit() {
				if len(list) < tested && !slices.ContainsFunc(list, func(h hypothesis) bool { return h.to.Identity() == f.to.Identity() }) {
					list = append(list, hypothesis{f.to.Change(v.baseline), f.to})
				}
			}
			return list
		},
	}, nil
}

func unnamedSections(lab config.Lab, steps []step) []config.Section {
	return without(lab.Experiments, func(section config.Section) bool {
		return slices.ContainsFunc(steps, func(s step) bool {
			return s.argument == section.Name && strings.Contains(kindNamed(s.kind).argument, "SECTION")
		})
	})
}

func hypothesesOf(sections ...config.Section) (list []hypothesis) {
	for _, section := range sections {
		cases, _ := section.Cases() // checked when the lab was opened
		for _, c := range cases {
			list = append(list, hypothesis{strings.TrimSpace("[" + section.Name + "] " + describe(c, section.SweptKeys())), c})
		}
	}
	return list
}

// attempts returns the tests of each hypothesis against this baseline, oldest first, by the identity of its case.
func (v *view) attempts() map[string][]*contest {
	byCase := map[string][]*contest{}
	for _, c := range v.current((*contest).isHypothesis) {
		byCase[c.to.Identity()] = append(byCase[c.to.Identity()], c)
	}
	return byCase
}

func pairsOf(c config.Case) int { return max(stats.MinPairs, int(c.Repeats)) }

// standing returns the attempt that answers a hypothesis as it is now put, or nil.
func (v *view) standing(h hypothesis, attempts []*contest) *contest {
	if c := newest(attempts); c != nil && c.On == v.baseline.GoalOn && (c.Pairs >= pairsOf(h.to) || c.fault != nil) {
		return c
	}
	return nil
}

func (t tests) Plan(v *view) (trials []record.Trial) {
	if v.lacking(benchmarkNeeds...) != "" {
		return nil
	}
	if t.afterBaseline {
		if trials = v.missing(v.baselineWant()); len(trials) > 0 {
			return trials
		}
	}
	attempts := v.attempts()
	for _, h := range t.list(v) {
		earlier := attempts[h.to.Identity()]
		c := v.standing(h, earlier)
		if c == nil || c.ended() && !v.ours(c) && (t.anew || v.again || c.failed()) {
			c = v.newContest(record.Series{Role: hypothesisRole, Attempt: len(earlier) + 1, Pairs: pairsOf(h.to)}, v.baseline, h.to)
		}
		if len(h.to.Refusals(v.site.Library)) == 0 {
			trials = append(trials, v.trials(c, v.baseline, h.to)...)
		}
	}
	return trials
}

func (t tests) Assess(v *view) outcome.Block {
	b := outcome.Block{Title: t.title, State: outcome.Done, Left: len(t.Plan(v))}
	list, attempts := t.list(v), v.attempts()
	var shown []*contest
	var failed []*run
	names := map[*contest]string{}
	for _, h := range list {
		if refusals := h.to.Refusals(v.site.Library); len(refusals) > 0 {
			warn(&b, fmt.Sprintf("%s was skipped: %s.", h.name, refusals[0].Reason))
		} else if c := v.standing(h, attempts[h.to.Identity()]); c != nil && names[c] == "" {
			for _, attempt := range attempts[h.to.Identity()] {
				shown, names[attempt] = append(shown, attempt), h.name
			}
			if c.failed() {
				failed = append(failed, c.fault.run)
			}
		}
	}
	if b.Left > 0 {
		b.State = either(len(shown) > 0, outcome.Partial, outcome.Pending)
	}
	if t.showsAll {
		shown = append(shown, without(v.unclaimed(), func(c *contest) bool { return names[c] != "" })...)
	}
	if len(shown) > 0 {
		showAttempts(v, shown, names, &b)
	} else if lacking := v.lacking(benchmarkNeeds...); lacking != "" || b.Left == 0 {
		b.State, b.Summary = outcome.Skipped, cmp.Or(lacking, t.none, "None of its cases can run.")
	}
	if t.showsAll {
		showEarlierAttempts(v, &b)
	}
	showFailures(&b, failed)
	return b
}

// unclaimed returns the attempts against this baseline that the user typed, or that no other block shows.
func (v *view) unclaimed() []*contest {
	claimed, attempts := map[string]bool{}, v.attempts()
	for _, s := range v.steps {
		if t, ok := s.block.(tests); ok && !t.showsAll {
			for _, h := range t.list(v) {
				claimed[h.to.Identity()] = v.standing(h, attempts[h.to.Identity()]) != nil
			}
		}
	}
	return v.current(func(c *contest) bool {
		return c.isHypothesis() && (!claimed[c.to.Identity()] || c.runs[0].Block == tryBlock)
	})
}

// refuted reports an idea whose last test ended, and left no hope of a gain.
func (v *view) refuted(idea string) bool {
	to, _ := v.baseline.WithAll(tuner.Parse(idea)) // a finding keeps only ideas that apply
	c := newest(v.current(func(c *contest) bool { return len(c.From) == 0 && c.to.Identity() == to.Identity() }))
	if c != nil && c.Pairs == 0 {
		return c.duel().Result() == tuner.Lost
	}
	return c != nil && c.ended() && !slices.Contains([]outcome.Verdict{outcome.Faster, outcome.Inconclusive}, v.judge(c).Verdict)
}

func attemptTable(title string) *outcome.Table {
	return &outcome.Table{Title: title, Columns: []string{"Hypothesis", "Verdict", "Speed-up", "Remarks"}}
}

// addAttempt also returns the verdict, which is empty for an attempt that has not ended.
func (v *view) addAttempt(table *outcome.Table, name string, c *contest) outcome.Tested {
	if c.Attempt > 1 {
		name += fmt.Sprintf(" (attempt %d)", c.Attempt)
	}
	if !c.ended() {
		table.Add(ids(c.runs), outcome.Text(name), outcome.Text("unfinished"), outcome.Text(""), outcome.Text(fmt.Sprintf("%d of %d runs.", len(c.runs), c.size())))
		return outcome.Tested{}
	}
	t, speedup := v.judge(c), outcome.Text("")
	remarks := slices.Clone(t.Warnings)
	if c.fault != nil {
		remarks = append(remarks, t.Summary)
	} else if speedup = speedupCell(v.compare(c, side(c.On))); t.RepeatsNeeded > 0 {
		remarks = append(remarks, fmt.Sprintf("About %d runs would decide it: repeats = %d.", 2*t.RepeatsNeeded, t.RepeatsNeeded))
	}
	table.Add(ids(c.runs), outcome.Text(name), outcome.Text(string(t.Verdict)), speedup, outcome.Text(strings.Join(remarks, " ")))
	return t
}

func showAttempts(v *view, contests []*contest, names map[*contest]string, b *outcome.Block) {
	table, counts := attemptTable("Verdicts"), map[outcome.Verdict]int{}
	var rows []speedupRow
	for _, c := range contests {
		name := cmp.Or(names[c], c.change())
		t := v.addAttempt(table, name, c)
		if counts[cmp.Or(t.Verdict, "unfinished")]++; t.Speedup.Speedup != nil {
			rows = append(rows, speedupRow{table.Rows[len(table.Rows)-1].Cells[0].Text, v.compare(c, side(c.On)), c.runs})
		}
		if len(contests) == 1 && t.Verdict != "" {
			b.Summary = fmt.Sprintf("%s: %s: %s", name, t.Verdict, t.Summary)
		}
	}
	var tally []string
	for _, verdict := range []outcome.Verdict{outcome.Faster, outcome.Slower, outcome.Same, outcome.Inconclusive, outcome.NotInEffect, outcome.Unsafe, outcome.Crashed, "unfinished"} {
		if counts[verdict] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[verdict], verdict))
		}
	}
	b.Summary = cmp.Or(b.Summary, fmt.Sprintf("%s: %s.", units.Plural(len(contests), "attempt"), strings.Join(tally, ", ")))
	if b.Add(outcome.Part{Table: table}); len(rows) > 0 {
		b.Add(outcome.Part{Chart: speedupChart("Speed-up over the baseline", rows)})
	}
}

func showEarlierAttempts(v *view, b *outcome.Block) {
	table, current := attemptTable("Attempts against an earlier baseline, host or build"), v.current((*contest).isHypothesis)
	for _, c := range v.contests {
		if c.isHypothesis() && !slices.Contains(current, c) {
			v.addAttempt(table, c.change(), c)
		}
	}
	if table.Folded = true; len(table.Rows) > 0 {
		b.Add(outcome.Part{Table: table})
	}
}
