package wording

import (
	"cmp"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

// Verified words the run of the user's own edit.
func Verified(v *search.Verification) (*model.Verified, model.WholeRun) {
	run := model.WholeRun{
		Program:    nameOf(v.Run.Case),
		BeforeS:    v.First.Seconds(evidence.Wall),
		BeforeRuns: []string{v.First.ID},
	}
	result := &model.Verified{Output: v.Output.State.String(), Lines: []model.VerifiedLine{}}
	if !v.Run.OK() {
		result.Failed, result.Summary = true, run.Program+" has failed with your edit."
		result.Detail = usertext.Sentence("in " + v.Run.Failure())
		return result, run
	}
	run.AfterS, run.With, run.AfterRuns = v.Run.Seconds(evidence.Wall), "your edit", []string{v.Run.ID}
	result.BeforeS, result.AfterS, result.Speedup = run.BeforeS, run.AfterS, run.BeforeS/run.AfterS
	result.Summary = beforeAndAfter(run, outputClause(v.Output))
	result.Detail = "That is one run against the lab's first, both recorded, so it has no interval."
	if v.Output.Reason != "" {
		result.Detail += " In the output, " + v.Output.Reason + "."
	}
	for _, change := range v.Lines {
		line := model.VerifiedLine{Now: []string{}}
		if before := change.Before; before != nil {
			line.Where, line.BeforeS, line.BeforeCalls = before.Where, before.Seconds, before.Calls
		}
		for _, after := range change.After {
			line.Now = append(line.Now, after.Where)
			line.AfterS, line.AfterCalls = line.AfterS+after.Seconds, line.AfterCalls+after.Calls
		}
		result.Lines = append(result.Lines, line)
	}
	result.Table = verifiedTable(result.Lines, []string{v.First.ID, v.Run.ID})
	return result, run
}

func verifiedTable(lines []model.VerifiedLine, runs []string) *model.Table {
	const mostPlaces = 3
	table := &model.Table{
		Title:   "The slow lines, before and after your edit",
		Columns: []string{"Line", "Before", "After", "Calls before", "Calls after", "Now at"},
	}
	for _, l := range lines {
		table.Add(runs, model.Text(cmp.Or(l.Where, "(new)")), chart.SecondsCell(l.BeforeS), chart.SecondsCell(l.AfterS),
			model.Number(l.BeforeCalls, units.Count), model.Number(l.AfterCalls, units.Count),
			model.Text(cmp.Or(strings.Join(l.Now[:min(mostPlaces, len(l.Now))], ", "), "(gone)")))
	}
	return table
}
