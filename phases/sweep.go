package phases

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
)

// sweepWants returns the cases of a section as a function of the view.
func sweepWants(section config.Section) (func(*view) []want, error) {
	cases, err := section.Cases()
	return func(v *view) []want {
		wants := make([]want, len(cases))
		for i, c := range cases {
			wants[i] = v.timed(cmp.Or(describe(c, section.SweptKeys()), section.Name), c)
		}
		return wants
	}, err
}

func newSweep(d definition) (block, error) {
	section, err := d.section()
	if err != nil {
		return nil, err
	}
	all, err := sweepWants(section)
	show := func(_ *view, samples []sample, b *outcome.Block) { showSweep(section.SweptKeys(), samples, b) }
	return newCaseList("Sweep of ["+section.Name+"]", all, show), err
}

// showSweep ranks by rate, which is the order of time too unless the sweep changes the payload.
func showSweep(keys []string, samples []sample, b *outcome.Block) {
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(b.rate(total).Median, a.rate(total).Median) })
	best, worst := samples[0], samples[len(samples)-1]
	b.Summary = fmt.Sprintf("Fastest of %s: %s, at %s.", units.Plural(len(samples), "case"), best.Label, units.Seconds(best.time(total).Median))

	const chartEnds = 10
	shown, title := samples, "Every case, fastest first"
	if len(samples) > 2*chartEnds {
		shown = slices.Concat(samples[:chartEnds], samples[len(samples)-chartEnds:])
		title = fmt.Sprintf("The %d fastest and the %[1]d slowest cases", chartEnds)
	}
	x, row := timeAxis, sample.timeRow
	if slices.ContainsFunc(samples, func(s sample) bool { return total.bytes(s.newest()) != total.bytes(best.newest()) }) {
		x, row = rateAxis, sample.rateRow
		b.Summary = fmt.Sprintf("Fastest of %s: %s, at %s.", units.Plural(len(samples), "case"), best.Label, units.Rate(best.rate(total).Median))
		warn(b, "The cases move different amounts of data, so they are ranked by rate.")
	}
	var rows []dotRow
	for _, s := range shown {
		rows = append(rows, row(s, s.Label, total))
	}
	chart := dotChart(title, x, rows)
	chart.Reading = sweepReading(samples, best, worst)
	b.Add(outcome.Part{Chart: chart}, outcome.Part{Table: ranking(keys, samples, b)})
}

func sweepReading(samples []sample, best, worst sample) string {
	if len(samples) == 1 {
		return "Writing and reading take " + medianText(best.time(total), units.Seconds) + "."
	}
	near := 0
	for _, s := range samples[1:] {
		if s.rate(total).Overlaps(best.rate(total)) {
			near++
		}
	}
	return fmt.Sprintf("The fastest case is %s as fast as the slowest, and cannot be told from %d of the others; a ranking is a lead, not a test.",
		units.Factor(best.rate(total).Median/worst.rate(total).Median), near)
}

// ranking also warns of the settings that a case asked for and did not get.
func ranking(keys []string, samples []sample, b *outcome.Block) *outcome.Table {
	table := &outcome.Table{Title: "Ranking", Columns: slices.Concat([]string{"Place"}, keys, []string{"Total", "Write", "Read", "File size"})}
	for place, s := range samples {
		cells := []outcome.Cell{countCell(int64(place + 1))}
		for _, key := range keys {
			cells = append(cells, outcome.Text(s.Case.Readable(key)))
		}
		r := s.newest()
		table.Add(ids(s.runs), append(cells, medianCell(s.time(total), units.Seconds), medianCell(s.rate(writing), units.Rate),
			medianCell(s.rate(reading), units.Rate), outcome.Number(r.metrics[fileBytes], units.Bytes))...)
		if full, err := r.result(); err == nil {
			warn(b, idleSettings(full, r)...)
		}
	}
	return table
}
