package phases

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/units"
)

func explainDarshan(o outside, d *outcome.Diagnosis) error {
	log, err := readDarshan(o.open, o.files[0])
	if err != nil {
		return err
	}
	d.Totals = log.Totals()
	d.Block.Add(outcome.Part{Facts: []outcome.Fact{{Name: "Command", Value: log.Command}, {Name: "Log format", Value: log.Format}}})
	explainProfile(diagnose.FromDarshan(log), o, d)
	return nil
}

func explainRecorder(o outside, d *outcome.Diagnosis) error {
	p, err := readTraces(o.open, o.files)
	if err == nil {
		d.Totals = map[string]float64{"POSIX_WRITES": p.POSIX.Write.Calls, "POSIX_READS": p.POSIX.Read.Calls, "POSIX_BYTES_WRITTEN": p.POSIX.Write.Bytes, "POSIX_BYTES_READ": p.POSIX.Read.Bytes}
		explainProfile(p, o, d)
	}
	return err
}

func explainProfile(p *diagnose.Profile, o outside, d *outcome.Diagnosis) {
	d.NProcs, d.Findings, d.Notes = p.Ranks, diagnose.Findings(p), append(d.Notes, p.Notes...)
	d.Summary = fmt.Sprintf("%s moved %s; the slowest spent %s of %s in I/O. %s", units.Plural(p.Ranks, "rank"), units.Bytes(p.POSIX.Bytes()+p.STDIO.Bytes()),
		units.Seconds(p.IOSeconds), units.Seconds(p.RunS), showFindings(d.Findings, &d.Block))
	if below := p.POSIX.Seconds() + p.STDIO.Seconds(); len(costliest(d.Findings)) == 0 && p.POSIX.Calls() > 0 && below < p.IOSeconds/2 {
		d.Summary += fmt.Sprintf(" Yet only %s is in calls to the file system; the rest is in the libraries above it, where ranks also wait for one another.", units.Seconds(below))
	}
	d.Block.Add(outcome.Part{Table: layerTable(p, ids(o.runs))})
	d.Block.Add(pictures(p, ids(o.runs))...)
}

// explainRates takes rates in bytes per second, by label.
func explainRates(rows []dotRow, d *outcome.Diagnosis) {
	chart := dotChart("Rates", rateAxis, rows)
	var rates []string
	for _, row := range chart.Table.Rows {
		rates = append(rates, row.Cells[0].Text+" "+row.Cells[1].Text)
	}
	d.Summary = strings.Join(rates, ", ") + "."
	chart.Reading = d.Summary
	d.Block.Add(outcome.Part{Chart: chart})
}

func explainFio(o outside, d *outcome.Diagnosis) error {
	text, err := o.text()
	if err != nil {
		return err
	}
	m, err := tools.ParseFio([]byte(text))
	var rows []dotRow
	for i, t := range []*tools.Transfer{m.Write, m.Read} {
		if t != nil {
			rows = append(rows, dotRow{[]string{"write", "read"}[i], []float64{t.Bytes / t.Seconds}, o.runs})
		}
	}
	explainRates(rows, d)
	return err
}

func explainIOR(o outside, d *outcome.Diagnosis) error {
	text, err := o.text()
	if err != nil {
		return err
	}
	results, err := tools.ParseIOR([]byte(text))
	var rows []dotRow
	for _, r := range results {
		label := fmt.Sprintf("%s %s on %s", r.API, either(r.Write, writing, reading), units.Plural(r.Tasks, "rank"))
		i := slices.IndexFunc(rows, func(row dotRow) bool { return row.label == label })
		if i < 0 {
			i, rows = len(rows), append(rows, dotRow{label: label, runs: o.runs})
		}
		rows[i].values, d.NProcs = append(rows[i].values, r.Bytes/r.Seconds), int(r.Tasks)
	}
	if !tools.IORFinished([]byte(text)) {
		d.Notes = append(d.Notes, tools.IORDeath([]byte(text))+". Its results are kept.")
	}
	explainRates(rows, d)
	return err
}

func explainCSV(o outside, d *outcome.Diagnosis) error {
	text, err := o.text()
	if err != nil {
		return err
	}
	rows, err := tools.ParseIotestCSV(o.name, text)
	if err != nil {
		return err
	}
	var keys []string
	var points []point
	for _, column := range tools.IotestColumns {
		if key := column[1]; !slices.Contains(keys, key) && slices.ContainsFunc(rows, func(r tools.IotestRow) bool { return r.Settings[key] != rows[0].Settings[key] }) {
			keys = append(keys, key)
		}
	}
	for _, row := range rows {
		d.Totals["wall_s"], d.Totals["file_bytes"], d.Totals["cases"] = d.Totals["wall_s"]+row.WallS, d.Totals["file_bytes"]+row.FileBytes, d.Totals["cases"]+1
		down, _ := strconv.Atoi(row.Settings["process-rows"]) // an odd grid only leaves the ranks unknown
		across, _ := strconv.Atoi(row.Settings["process-columns"])
		if d.NProcs = max(d.NProcs, down*across); row.WallS > 0 {
			points = append(points, point{row.Settings, 1 / row.WallS, o.runs})
		}
	}
	slices.SortStableFunc(rows, func(a, b tools.IotestRow) int { return cmp.Compare(a.WallS, b.WallS) })
	table := &outcome.Table{Title: "Ranking", Columns: append(slices.Clone(keys), "Wall", "Write phase", "Read phase", "File size")}
	for _, row := range rows {
		var cells []outcome.Cell
		for _, key := range keys {
			cells = append(cells, outcome.Text(row.Settings[key]))
		}
		table.Add(ids(o.runs), append(cells, outcome.Number(row.WallS, units.Seconds), outcome.Number(row.WriteS, units.Seconds), outcome.Number(row.ReadS, units.Seconds), outcome.Number(row.FileBytes, units.Bytes))...)
	}
	d.Summary = fmt.Sprintf("%s, from %s to %s.", units.Plural(len(rows), "case"), units.Seconds(rows[0].WallS), units.Seconds(rows[len(rows)-1].WallS))
	if len(rows) == 1 {
		d.Summary = fmt.Sprintf("One case, of %s. A ranking needs more.", units.Seconds(rows[0].WallS))
	}
	d.Notes = append(d.Notes, "hdf5-iotest runs each case once, through the page cache: take its ranking as a lead.")
	if chart := effectChart(keys, points); chart != nil {
		d.Summary += " " + chart.Reading
		d.Block.Add(outcome.Part{Chart: chart})
	}
	d.Block.Add(outcome.Part{Table: table})
	return nil
}
