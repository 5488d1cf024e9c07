package explain

import (
	"fmt"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/tools"
)

// explainRates takes rates in bytes per second.
func explainRates(rows []chart.Row, d *model.Diagnosis) {
	rates := chart.Dots("Rates", chart.Rate, rows)
	var medians []string
	for _, row := range rates.Table.Rows {
		medians = append(medians, row.Cells[0].Text+" "+row.Cells[1].Text)
	}
	d.Summary = strings.Join(medians, ", ") + "."
	rates.Reading = d.Summary
	d.Block.Add(model.Part{Chart: rates})
}

func explainFio(s Source, d *model.Diagnosis) error {
	text, err := s.text()
	if err != nil {
		return err
	}
	m, err := tools.ParseFio([]byte(text))
	if err != nil {
		return err
	}
	var rows []chart.Row
	add := func(label string, t *tools.Transfer) {
		if t != nil {
			rows = append(rows, chart.Row{Label: label, Values: []float64{t.Bytes / t.Seconds}, Runs: s.runs})
		}
	}
	add("write", m.Write)
	add("read", m.Read)
	explainRates(rows, d)
	return nil
}

func explainIOR(s Source, d *model.Diagnosis) error {
	text, err := s.text()
	if err != nil {
		return err
	}
	output := []byte(text)
	results, err := tools.ParseIOR(output)
	if err != nil {
		return err
	}
	var rows []chart.Row
	rowOf := map[string]int{}
	for _, r := range results {
		side := evidence.Read
		if r.Write {
			side = evidence.Write
		}
		label := fmt.Sprintf("%s %s on %s", r.API, side, units.Plural(r.Tasks, "rank"))
		if _, listed := rowOf[label]; !listed {
			rowOf[label] = len(rows)
			rows = append(rows, chart.Row{Label: label, Runs: s.runs})
		}
		row := &rows[rowOf[label]]
		row.Values = append(row.Values, r.Bytes/r.Seconds)
		d.NProcs = int(r.Tasks)
	}
	if !tools.IORFinished(output) {
		d.Notes = append(d.Notes, tools.IORDeath(output)+". Its results are kept.")
	}
	explainRates(rows, d)
	return nil
}
