package phases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/handover"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/tuner"
	"hdf5lab/internal/units"
)

const conclusionKind = "conclusion"

func newConclusion(definition) (block, error) { return derived{"Conclusion", showConclusion}, nil }

// endedSearch returns false while the search has not begun or not ended.
func (v *view) endedSearch() (search, bool) {
	baseline := v.sample(v.baselineWant())
	if v.unfit(baseline) != "" {
		return search{}, false
	}
	s := v.search(baseline)
	return s, s.Next == nil
}

func (v *view) searched() bool {
	_, ended := v.endedSearch()
	return ended
}

func showConclusion(v *view, b *outcome.Block) bool {
	winner := v.winner()
	if winner == nil {
		s, ended := v.endedSearch()
		if b.Summary = "It follows once a change is confirmed, or the search has ended."; ended {
			b.Summary = strings.TrimSpace(fmt.Sprintf("Keep the baseline; there is %s %s", v.tuned(s).Summary, v.goalStatus(v.sample(v.baselineWant()).runs, nil)))
			showInVain(v, nil, b)
		}
		return ended
	}
	b.Summary = strings.TrimSpace(fmt.Sprintf("Use %s: %s %s", winner.change(), v.judge(winner).Summary, v.goalStatus(nil, winner)))
	b.Add(outcome.Part{Table: beforeAndAfterTable(v, winner)}, outcome.Part{Table: contributions(v, winner)})
	showInVain(v, winner, b)
	b.Add(outcome.Part{Heading: "Side effects"}, outcome.Part{Text: fileSizeEffect(winner)})
	change := handover.Change{From: winner.from, To: winner.to, Library: v.library()}
	for _, effect := range change.SideEffects() {
		b.Add(outcome.Part{Text: effect})
	}
	b.Add(outcome.Part{Heading: "The fix, ready to paste"})
	if v.baseline.Command != "" {
		b.Add(outcome.Part{Raw: &outcome.Raw{Title: "With no change to the program, also inside your own mpiexec or srun line", Text: execLine(v.baseline), Open: true}})
	}
	for _, snippet := range change.Snippets() {
		b.Add(outcome.Part{Raw: &outcome.Raw{Title: snippet.Title, Text: snippet.Text, Open: true}})
	}
	return true
}

func beforeAndAfterTable(v *view, c *contest) *outcome.Table {
	table := &outcome.Table{Title: "Before and after", Columns: []string{"Time", "Before", "After", "Speed-up", "Share of the ceiling before", "Share after"}}
	before, after := sample{runs: c.timed(fromArm)}, sample{runs: c.timed(toArm)}
	for _, d := range c.sides() {
		shares := []outcome.Cell{outcome.Text(""), outcome.Text("")}
		if ideal, ok := v.ceilingOf(d, before.runs[0]); ok && d != wall {
			shares = []outcome.Cell{outcome.Number(ideal/before.time(d).Median, units.Percent), outcome.Number(ideal/after.time(d).Median, units.Percent)}
		}
		table.Add(ids(c.runs), append([]outcome.Cell{
			outcome.Text(d.String()), medianCell(before.time(d), units.Seconds), medianCell(after.time(d), units.Seconds), speedupCell(v.compare(c, d)),
		}, shares...)...)
	}
	return table
}

// sides returns the times that both arms have.
func (c *contest) sides() []side {
	return slices.DeleteFunc([]side{writing, reading, total, wall}, func(d side) bool {
		from, to := c.times(d)
		return len(from) == 0 || len(to) == 0 || d == wall && c.from.Command == ""
	})
}

// contributions gives each setting the speed-up that the razor measured for it: the winner over the winner without it.
func contributions(v *view, winner *contest) *outcome.Table {
	table := &outcome.Table{Title: "What each setting contributes", Columns: []string{"Setting", "Speed-up on top of the others", "Effort"}}
	keys := winner.to.Differences(winner.from)
	for _, key := range keys {
		razor := newest(v.current(func(c *contest) bool {
			return c.Role == string(tuner.Razor) && !winner.isHypothesis() && c.Attempt == winner.Attempt && c.Step < winner.Step && slices.Contains(c.to.Differences(c.from), key) && c.fault == nil
		}))
		cell, runs := outcome.Text("not measured by itself"), []*run(nil)
		if len(keys) == 1 {
			cell, runs = speedupCell(v.compare(winner, side(winner.On))), winner.runs
		} else if razor != nil {
			cell, runs = speedupCell(measuredAlone(razor)), razor.runs
		}
		table.Add(ids(runs), outcome.Text(winner.to.Assignment(key)), cell, outcome.Text(tuner.EffortOf(map[string]string{key: ""}).String()))
	}
	return table
}

func showInVain(v *view, winner *contest, b *outcome.Block) {
	table := &outcome.Table{Columns: []string{"Change", "On top of", "Speed-up", "Outcome"}, Folded: winner != nil}
	attempts := v.attempts()
	for _, c := range v.current(func(c *contest) bool { return c != winner && len(c.To) > 0 }) {
		var verdict string
		speedup := measuredAlone(c)
		switch {
		case c.isHypothesis() && c != newest(attempts[c.to.Identity()]):
			continue
		case c.Pairs == 0 && c.duel().Result() == tuner.Lost:
			verdict = duelOutcome(c)
		case c.Pairs > 0 && c.ended() && v.judge(c).Verdict != outcome.Faster:
			if verdict = string(v.judge(c).Verdict); c.fault == nil {
				speedup = v.compare(c, side(c.On))
			}
		default:
			continue
		}
		table.Add(ids(c.runs), outcome.Text(c.change()), outcome.Text(cmp.Or(c.from.Change(v.baseline), "the baseline")), speedupCell(speedup), outcome.Text(verdict))
	}
	if table.Title = "Tried in vain: " + units.Plural(len(table.Rows), "change"); len(table.Rows) > 0 {
		b.Add(outcome.Part{Table: table})
	}
}

func fileSizeEffect(c *contest) string {
	size := func(arm string) float64 {
		var sizes []float64
		for _, r := range c.arm(arm) {
			sizes = append(sizes, r.metrics[fileBytes])
		}
		return stats.Median(sizes)
	}
	switch before, after := size(fromArm), size(toArm); {
	case before == 0 || after == 0:
		return "No file was seen to be written."
	case units.Bytes(before) == units.Bytes(after):
		return fmt.Sprintf("The file size stays at %s.", units.Bytes(after))
	default:
		return fmt.Sprintf("The file size goes from %s to %s.", units.Bytes(before), units.Bytes(after))
	}
}
