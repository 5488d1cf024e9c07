package phases

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/standalone"
	"hdf5lab/internal/logbook/explain"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
	"hdf5lab/internal/patch"
)

// ExplainCell finishes the trace of a notebook's cell, and looks for its cure. It runs none of the user's code.
func ExplainCell(ctx context.Context, dir string, run standalone.Attached) (model.CellReport, error) {
	t, err := run.Finish(dir)
	if err != nil {
		return model.CellReport{}, err
	}
	if len(t.Processes) == 0 {
		return model.CellReport{Headline: "This cell made no HDF5 call, in this kernel or in a process that it started."}, nil
	}
	d, err := explain.Trace(dir)
	if err != nil {
		return model.CellReport{}, err
	}
	ioS := min(run.Seconds, d.Totals["HDF5_SECONDS"]+d.Totals["WRAPPER_SECONDS"])
	report := model.CellReport{
		Headline: fmt.Sprintf("This cell spent %s of %s in I/O.", units.Seconds(ioS), units.Seconds(run.Seconds)),
		Caveats:  d.Block.Warnings, Lines: d.Lines, Findings: diagnose.Leading(d.Findings),
	}
	if slices.ContainsFunc(d.Lines, func(l diagnose.Line) bool { return !l.NearFloor }) {
		proposal, err := standalone.ProposeForCells(ctx, t, run.Cells, likeliestSettings(report.Findings))
		if err != nil {
			report.Caveats = append(report.Caveats, "No cure was looked for: "+err.Error())
		}
		report.Cure, report.NoPatch = cureOf(proposal), wording.Refusals(proposal.Refusals, proposal.Edits)
	}
	report.Repacking = wording.Repacking(report.Findings)
	for i := range report.Findings {
		report.Findings[i].Try, report.Findings[i].Cures = nil, nil // a cell has no lab to try them in
	}
	if len(report.Findings) == 0 && report.Cure == nil {
		report.Headline = usertext.Sentences(report.Headline, diagnose.Lead(d.Lines))
	}
	return report, nil
}

func likeliestSettings(findings []diagnose.Finding) map[string]string {
	settings := map[string]string{}
	for _, f := range slices.Backward(findings) {
		if len(f.Try) > 0 {
			maps.Copy(settings, f.Try[0].Settings())
		}
	}
	return settings
}

func cureOf(p patch.CellProposal) *model.CellCure {
	if len(p.Edits) == 0 {
		return nil
	}
	cure := &model.CellCure{Price: p.Price(), Summary: "This change has not been run, so neither its speed nor its " +
		"output is checked. Run it under %%hdf5lab to see its time."}
	for _, edit := range p.Edits {
		cure.Edits = append(cure.Edits, model.PatchEdit{Where: edit.Where, What: diagnose.Private(edit.What)})
	}
	for _, cell := range p.Changed {
		cure.Changed = append(cure.Changed, model.ChangedCell{
			Title: "The new text of " + cell.Name,
			Text:  cell.Text,
			Brief: model.Patch{Diff: diagnose.Private(cell.Hunks)}.Abridged(),
		})
	}
	if len(p.Files) > 0 {
		diff := model.Patch{Diff: diagnose.Private(p.Diff())}
		cure.Changed = append(cure.Changed,
			model.ChangedCell{Title: "The patch of your modules", Text: diff.Shown(), Brief: diff.Abridged()})
	}
	return cure
}
