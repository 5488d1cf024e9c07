package phases

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/units"
)

func machineOf(site record.Site) string {
	return fmt.Sprintf("%s with %s%s", site.Host, only(site.Job.Nodes > 0, units.Plural(site.Job.Nodes, "node")+" of "), units.Plural(site.Cores, "core"))
}

func nodeNames(job record.Job) string {
	return joinKinds(job, ",", func(kind record.NodeKind) string { return kind.Names })
}

func hardwareOf(job record.Job) string {
	return joinKinds(job, " and ", func(kind record.NodeKind) string { return kind.CPU + " with " + units.Bytes(kind.MemoryBytes) })
}

func joinKinds(job record.Job, separator string, word func(record.NodeKind) string) string {
	var words []string
	for _, kind := range job.Kinds {
		words = append(words, word(kind))
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), separator)
}

// nodeTable lists the nodes of every job that has added to the lab, each with the first run that it made.
func nodeTable(v *view) *outcome.Table {
	table := &outcome.Table{Title: "The nodes of each job", Columns: []string{"Job", "Nodes", "CPU", "Processors", "Memory", "Kernel"}}
	listed := map[string]bool{}
	for _, r := range v.measured() {
		job := r.Environment["SLURM_JOB_ID"]
		if listed[job] || !r.Site.Comparable(v.site) {
			continue
		}
		listed[job] = true
		for _, kind := range r.Site.Job.Kinds {
			table.Add([]string{r.ID}, outcome.Text(job), outcome.Text(kind.Names), outcome.Text(kind.CPU), countCell(kind.Processors),
				outcome.Number(kind.MemoryBytes, units.Bytes), outcome.Text(kind.Kernel))
		}
	}
	return table
}
