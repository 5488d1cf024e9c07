package regression

import (
	"cmp"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/notebook"
	"hdf5lab/internal/profile"
)

func countTable(changes []model.CountChange, counters []profile.Counter) *model.Table {
	table := &model.Table{Title: "The whole run", Columns: []string{"Count", "A", "B", "B/A", "Grows most at"}}
	for i, change := range changes {
		kind, ratio := counters[i].Kind(), model.Text("new")
		if change.A > 0 {
			ratio = model.Number(float64(change.B)/float64(change.A), units.Factor)
		}
		table.Add(nil, model.Text(kind.Noun), model.Number(float64(change.A), kind.Word),
			model.Number(float64(change.B), kind.Word), ratio, model.Text(change.Where))
	}
	return table
}

func lineTable(pairs []model.LineChange) *model.Table {
	table := &model.Table{Title: "By line and dataset", Columns: []string{
		"Line in B", "In A", "Dataset", "Calls A", "Calls B", "Bytes A", "Bytes B", "Time A", "Time B",
	}}
	for _, pair := range pairs {
		a, b := orNone(pair.A), orNone(pair.B)
		table.Add(nil, model.Text(cmp.Or(b.Where, "(gone)")), model.Text(cmp.Or(a.Where, "(new)")),
			model.Text(cmp.Or(b.Dataset, a.Dataset)),
			chart.CountCell(a.Counts[profile.CallCount]), chart.CountCell(b.Counts[profile.CallCount]),
			chart.BytesCell(a.Counts[profile.SelectedBytes]), chart.BytesCell(b.Counts[profile.SelectedBytes]),
			chart.SecondsCell(a.Seconds), chart.SecondsCell(b.Seconds))
	}
	return table
}

// Page shows the comparison of two traces, which have the names that the user has typed.
func Page(c model.Comparison, nameA, nameB string) *model.Logbook {
	book := &model.Logbook{Prose: notebook.Prose{Pieces: []string{"", ""}}}
	book.Subject = nameA + " against " + nameB
	book.Where = []model.Fact{{Name: "A", Value: nameA}, {Name: "B", Value: nameB}}
	book.Headline, book.Detail, book.Caveats, book.Tables = c.Headline, c.Detail, c.Warnings, c.Tables
	for _, change := range c.Counts {
		if change.Regression {
			book.Leads = append(book.Leads, change.Sentence)
		}
	}
	block := model.Block{Name: "findings", Title: "Findings", State: model.Done}
	if len(c.NewFindings) > 0 {
		block.Add(model.Part{Heading: "New in B"}, model.Part{Findings: c.NewFindings})
	}
	if len(c.GoneFindings) > 0 {
		block.Add(model.Part{Heading: "Only in A"}, model.Part{Findings: c.GoneFindings})
	}
	if block.Parts == nil {
		block.Summary = "No finding is new, and none has gone."
	}
	book.Blocks = []model.Block{block}
	return book
}
