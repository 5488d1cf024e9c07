package phases

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/units"
	"hdf5lab/internal/usertext"
)

// A claim is one line of an expect or symptoms block.
type claim struct {
	text string
	// subject is a side, or a kind of scaling.
	subject string
	above   bool
	units.Amount
}

var claimLine = regexp.MustCompile(`(?i)^(write|read|total|weak|strong)\b\s*(rate|time|scaling(?: efficiency)?|efficiency|)\s*([<>])=?\s*(.+?)(?: of (?:the )?ceiling)?$`)

func parseClaim(line string) (claim, bool) {
	m := claimLine.FindStringSubmatch(strings.Join(strings.Fields(line), " "))
	if m == nil {
		return claim{}, false
	}
	amount, ok := units.ParseAmount(m[4])
	c, noun := claim{line, strings.ToLower(m[1]), m[3] == ">", amount}, strings.ToLower(m[2])
	if c.isScaling() {
		return c, ok && c.Dimension == units.Share && noun != "time" && noun != "rate"
	}
	isTime := c.Dimension == units.Time
	return c, ok && c.Dimension != units.Ratio && (noun == "" || noun == "time" && isTime || noun == "rate" && !isTime)
}

func (c claim) isScaling() bool { return c.subject == "weak" || c.subject == "strong" }

// measure returns a value for each run behind the claim; none if it has not been measured.
func (c claim) measure(v *view) (values []float64, runs []*run) {
	if c.isScaling() {
		wants := v.scalingWants(c.subject)
		first, last := v.sample(wants[0]), v.sample(wants[len(wants)-1])
		if len(wants) == 1 || len(first.runs) == 0 {
			return nil, nil
		}
		for _, rate := range total.rates(last.runs) {
			values = append(values, rate/last.rate(total).Median*efficiency(first, last, total))
		}
		return values, append(first.runs, last.runs...)
	}
	baseline := v.sample(v.baselineWant())
	return v.figures(side(c.subject), c.Dimension, baseline.runs), baseline.runs
}

// figures returns each run's time, rate or share of the ceiling.
func (v *view) figures(d side, dimension units.Dimension, runs []*run) []float64 {
	if dimension == units.Speed {
		return d.rates(runs)
	}
	values := d.times(runs)
	if dimension == units.Share && len(values) > 0 {
		ideal, ok := v.ceilingOf(d, runs[0])
		if !ok {
			return nil
		}
		for i := range values {
			values[i] = ideal / values[i]
		}
	}
	return values
}

// The answers to a claim.
const (
	claimTrue = iota
	claimFalse
	claimUnsure
	claimUnmeasured
)

// judge needs the whole interval on one side; without an interval, every run.
func (c claim) judge(values []float64) int {
	if len(values) == 0 {
		return claimUnmeasured
	}
	s := stats.Summarise(values)
	if !s.Bounded {
		s.Low, s.High = slices.Min(values), slices.Max(values)
	}
	switch {
	case s.Low <= c.Value && c.Value <= s.High:
		return claimUnsure
	case c.above == (s.Low > c.Value):
		return claimTrue
	}
	return claimFalse
}

// claims is a block of expectations or of symptoms.
type claims struct {
	derived
	list []claim
	// answers words claimTrue and claimFalse.
	answers [2]string
}

func newExpectations(d definition) (block, error) {
	return newClaims(d, "Expectations", [2]string{"held", "did not hold"})
}

func newSymptoms(d definition) (block, error) {
	return newClaims(d, "Symptoms", [2]string{"reproduced", "did not reproduce"})
}

func newClaims(d definition, title string, answers [2]string) (block, error) {
	c := &claims{answers: answers}
	var problems usertext.Problems
	for i, line := range strings.Split(d.Body, "\n") {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if parsed, ok := parseClaim(line); ok {
			c.list = append(c.list, parsed)
		} else {
			problems.Add(d.file, d.Line+1+i, "cannot read %s; write a line such as `write rate > 500MiB/s`, `read time < 2s`, `total rate > 50%%` or `weak scaling > 70%%`", usertext.Quote(line))
		}
	}
	c.derived = derived{title, c.show}
	return c, problems.Err()
}

func (c *claims) word(answer int) string {
	return [...]string{c.answers[0], c.answers[1], "too close to call", "not measured"}[answer]
}

func claimTable(title string) *outcome.Table {
	return &outcome.Table{Title: title, Columns: []string{"Written down", "Measured", "Outcome"}}
}

// addRows adds the claims whose answer is wanted, and counts all answers.
func (c *claims) addRows(v *view, table *outcome.Table, wanted func(answer int) bool) (counts [claimUnmeasured + 1]int) {
	for _, one := range c.list {
		values, runs := one.measure(v)
		answer := one.judge(values)
		if counts[answer]++; wanted(answer) {
			table.Add(ids(runs), outcome.Text(one.text), medianCell(stats.Summarise(values), one.Word()), outcome.Text(c.word(answer)))
		}
	}
	return counts
}

func (c *claims) show(v *view, b *outcome.Block) bool {
	table := claimTable(c.title + " against the measurements")
	counts := c.addRows(v, table, func(int) bool { return true })
	var tally []string
	for answer, count := range counts {
		if count > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", count, c.word(answer)))
		}
	}
	b.Summary = "None are written down."
	if len(tally) > 0 {
		b.Summary = fmt.Sprintf("Of %d written down, %s.", len(c.list), strings.Join(tally, ", "))
	}
	b.Add(outcome.Part{Table: table})
	if len(v.sample(v.baselineWant()).runs) == 0 {
		b.Summary = "They are checked once the baseline is measured."
		return false
	}
	return true
}

func newContradictions(definition) (block, error) {
	return onBaseline("Contradictions", func(v *view, _ sample, b *outcome.Block) {
		table, checked := claimTable("What did not turn out as written"), 0
		for _, s := range v.steps {
			if c, ok := s.block.(*claims); ok {
				checked += len(c.list) - c.addRows(v, table, func(answer int) bool { return answer == claimFalse })[claimUnmeasured]
			}
		}
		b.Summary = fmt.Sprintf("Of the %d expectations and symptoms that could be checked, the measurements contradict %d.", checked, len(table.Rows))
		if len(table.Rows) > 0 {
			b.Add(outcome.Part{Table: table})
		}
	}), nil
}
