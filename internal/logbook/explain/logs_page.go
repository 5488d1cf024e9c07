package explain

import (
	"cmp"
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

// The most executables on the first screen, and on a page. The JSON and the CSV have all.
const mostLeading, mostOnPage = 10, 2000

func showRanking(r *model.Ranking, incomplete int, d *model.Diagnosis) {
	var all, inIO, saved float64
	for _, e := range r.Executables {
		all, inIO, saved = all+e.NodeHours, inIO+e.IONodeHours, saved+e.SavedNodeHours
	}
	d.Ranking, d.Totals = r, map[string]float64{"NODE_HOURS": all, "IO_NODE_HOURS": inIO, "SAVED_NODE_HOURS": saved}
	d.Summary = fmt.Sprintf("%s of %s took %s node-hours, %s of them in I/O. ", units.Plural(r.Logs, "job"),
		units.Plural(len(r.Executables), "executable"), units.Number(all), units.Number(inIO))
	if first := r.Executables[0]; first.Rule == "" {
		d.Summary += "No rule finds a fault worth fixing."
	} else {
		d.Summary += fmt.Sprintf("About %s could be saved, %s of them by %s.", units.Number(saved),
			units.Number(first.SavedNodeHours), first.Name)
	}
	d.Notes = append(d.Notes, "The savings are estimates from the counters, and nothing has tested them.",
		fmt.Sprintf("A log does not count its nodes, so %s on a node are assumed; --ranks-per-node sets that.",
			units.Plural(r.RanksPerNode, "rank")))
	if r.UnreadLogs > 0 {
		d.Notes = append(d.Notes,
			fmt.Sprintf("Not read, and not counted: %s, such as %s.", units.Plural(r.UnreadLogs, "log"), r.Unread[0]))
	}
	if incomplete > 0 {
		d.Notes = append(d.Notes,
			"Darshan ran out of room in "+units.Plural(incomplete, "job")+", whose figures are too low.")
	}
	r.Table = rankingTable(r.Executables, mostLeading)
	for _, e := range r.Executables[:min(len(r.Executables), mostLeading)] {
		if e.Rule != "" {
			d.Block.Add(model.Part{Heading: e.Name + ": " + e.Finding},
				model.Part{Text: usertext.Sentences(e.Evidence, e.Advice)},
				model.Part{Facts: []model.Fact{{Name: "Its worst job", Value: e.Log}}})
		}
	}
	if len(r.Executables) > mostLeading {
		d.Block.Add(model.Part{Table: rankingTable(r.Executables, mostOnPage)})
	}
	for _, e := range r.Executables[:min(len(r.Executables), mostOnPage)] {
		d.Block.Datasets = append(d.Block.Datasets, e.Name, e.Log)
	}
	if r.UnreadLogs > 0 {
		unread := &model.Table{Title: "Logs that were not read", Columns: []string{"Log, and why"}, Folded: true}
		for _, text := range r.Unread {
			unread.Add(nil, model.Text(text))
		}
		d.Block.Add(model.Part{Table: unread})
	}
}

func rankingTable(all []model.RankedExecutable, most int) *model.Table {
	table := &model.Table{Title: "Node-hours by executable", Columns: []string{
		"Executable", "Could be saved", "In I/O", "In all", "Jobs", "Top finding",
	}}
	if len(all) > most {
		table.Title += fmt.Sprintf(", the first %d of %s", most, units.Count(float64(len(all))))
	}
	for _, e := range all[:min(len(all), most)] {
		table.Add(nil, model.Text(e.Name), model.Number(e.SavedNodeHours, units.Number),
			model.Number(e.IONodeHours, units.Number), model.Number(e.NodeHours, units.Number), chart.CountCell(int64(e.Jobs)),
			model.Text(cmp.Or(e.Finding, "none")))
	}
	return table
}
