package phases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/inject"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/result"
	"hdf5lab/internal/units"
)

// showProgram is the baseline's block for the user's own program.
func showProgram(s sample, b *outcome.Block) {
	r := s.typical()
	o, _ := r.observation() // it was read when the run was
	rows := []dotRow{s.timeRow("whole run", wall)}
	b.Summary = fmt.Sprintf("The program takes %s.", units.Seconds(s.time(wall).Median))
	if o != nil {
		rows = append(rows, s.timeRow("in HDF5", total), s.timeRow("of that, writing", writing), s.timeRow("of that, reading", reading))
		b.Summary = fmt.Sprintf("The program takes %s, of which %s is in HDF5, for %s.", units.Seconds(s.time(wall).Median), units.Percent(s.time(total).Median/s.time(wall).Median), r.moved(total))
	}
	chart := dotChart("Time of each run", timeAxis, rows)
	chart.Reading = "The whole run takes " + medianText(s.time(wall), units.Seconds) + ", its start included."
	if b.Add(outcome.Part{Chart: chart}); o == nil {
		return
	}
	if doubt := outputDoubt(s.runs); doubt != "" {
		warn(b, sentence(doubt))
	}
	b.Add(outcome.Part{Facts: programFacts(o, r)}, outcome.Part{Table: datasetTable(o, r)}, outcome.Part{Table: programRankTable(o, r)})
	asked := effectTable(r, r.effects(without(r.Case.Keys(), func(key string) bool { return !r.Case.Names(key) || !onlyKnobs([]string{key}) })))
	if len(asked.Rows) > 0 {
		b.Add(outcome.Part{Table: asked})
	}
}

// sentence makes a clause stand by itself.
func sentence(clause string) string { return strings.ToUpper(clause[:1]) + clause[1:] + "." }

func programFacts(o *inject.Observation, r *run) []outcome.Fact {
	seen := map[bool]string{true: "yes", false: "not seen"}
	facts := []outcome.Fact{
		{Name: "Command", Value: r.Case.Command}, {Name: "HDF5", Value: o.Library.HDF5},
		{Name: "Output", Value: fmt.Sprintf("%s, %s", units.Plural(r.digest().Files, "HDF5 file"), units.Bytes(r.metrics[fileBytes]))},
	}
	if o.Calls[inject.Writing] > 0 {
		facts = append(facts, outcome.Fact{Name: "Every element written once", Value: seen[o.Covered]})
	}
	if o.SharingRanks > 0 {
		facts = append(facts, outcome.Fact{Name: "MPI-IO layer", Value: cmp.Or(o.Layer, "this MPI cannot tell")},
			outcome.Fact{Name: "All ranks read and write alike", Value: seen[o.SameTransfers]}, outcome.Fact{Name: "All ranks open alike", Value: seen[o.SameCalls]})
	}
	return facts
}

func extents(shape []float64) string {
	var words []string
	for _, extent := range shape {
		words = append(words, fmt.Sprintf("%.0f", extent))
	}
	return strings.Join(words, "×")
}

// typeClasses are the words for H5T_class_t.
var typeClasses = map[int]string{0: "integer", 1: "float", 3: "string", 4: "bit field", 6: "compound", 7: "reference", 8: "enum", 9: "sequence", 10: "array"}

func datasetTable(o *inject.Observation, r *run) *outcome.Table {
	const shown = 48
	table := &outcome.Table{Title: "Datasets; one row stands for those whose names differ only in digits", Columns: []string{"Dataset", "Stored as", "Access", "Selection", "Calls", "Bytes", "Time"}}
	for _, d := range o.Datasets[:min(shown, len(o.Datasets))] {
		stored := outcome.Cell{Text: "contiguous", Note: fmt.Sprintf("%s of %.0f-byte %s", cmp.Or(extents(d.Dims), "one"), d.ElementBytes, cmp.Or(typeClasses[d.TypeClass], "other"))}
		if d.Chunk != nil {
			stored.Text = either(d.Filtered, "filtered chunks of ", "chunks of ") + extents(d.Chunk)
		}
		mode := result.Phase{Sampled: int64(d.CollectiveAsked), SampledCollective: int64(d.CollectiveDone), Causes: d.Causes}
		for i, f := range []inject.Flow{d.Write, d.Read} {
			access := outcome.Cell{Text: []string{"write", "read"}[i], Note: only(d.Shared, mode.Mode())}
			if f.Calls > 0 {
				table.Add([]string{r.ID}, outcome.Text(d.Name), stored, access, outcome.Text(extents(f.Selection)),
					outcome.Number(f.Calls, units.Count), outcome.Number(f.Bytes, units.Bytes), outcome.Number(f.NS/1e9, units.Seconds))
			}
		}
	}
	return table
}

func programRankTable(o *inject.Observation, r *run) *outcome.Table {
	table := &outcome.Table{Title: "Each rank", Columns: []string{"Rank", "Host", "Bytes", "Writing", "Reading", "Creating", "Flushing and closing", "Opening"}, Folded: true}
	ranks := o.Ranks
	if len(ranks) > shownRanks {
		ranks = slices.SortedStableFunc(slices.Values(ranks), func(a, b inject.Rank) int { return cmp.Compare(b.TotalS(), a.TotalS()) })[:shownRanks]
		table.Title = fmt.Sprintf("The %d slowest of %s", shownRanks, units.Plural(len(o.Ranks), "rank"))
	}
	for _, rank := range ranks {
		cells := []outcome.Cell{countCell(int64(rank.Number)), outcome.Text(rank.Host), outcome.Number(rank.Bytes, units.Bytes)}
		for _, seconds := range rank.Seconds {
			cells = append(cells, outcome.Number(seconds, units.Seconds))
		}
		table.Add([]string{r.ID}, cells...)
	}
	return table
}
