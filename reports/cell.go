package reports

import (
	"html/template"
	"strings"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/templates"
)

// Cell returns a report as Jupyter displays it: in each form, by its media type.
func Cell(report model.CellReport) (map[string]string, error) {
	var text, markup strings.Builder
	NewTerminal(&text).cell(report)
	layout, err := template.New("cell.tmpl").Funcs(textFuncs).ParseFS(templates.Files, "cell.tmpl")
	if err == nil {
		err = layout.Execute(&markup, report)
	}
	return map[string]string{"text/plain": text.String(), "text/html": markup.String()}, err
}

func (t Terminal) cell(report model.CellReport) {
	t.Line("%s", report.Headline)
	t.Warnings(report.Caveats)
	t.Lines("The slow lines", report.Lines)
	t.Findings(report.Findings, report.Cure == nil)
	if cure := report.Cure; cure != nil {
		t.Line("\nThe cure:")
		for _, edit := range cure.Edits {
			t.Line("   %s: %s.", edit.Where, edit.What)
		}
		t.Line("   Price: %s\n   %s", cure.Price, cure.Summary)
		for _, changed := range cure.Changed {
			t.Line("\n%s:\n\n%s", changed.Title, changed.Text)
		}
	}
	t.patches(model.Patches{NoPatch: report.NoPatch})
	if report.Repacking != "" {
		t.Line("\n%s", report.Repacking)
	}
}
