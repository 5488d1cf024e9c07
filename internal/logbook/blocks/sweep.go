package blocks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

func newSweep(d definition) (block, error) {
	section, err := d.section()
	if err != nil {
		return nil, err
	}
	show := func(v *experiment.View, samples []evidence.Sample, b *model.Block) {
		showSweep(v, section.SweptKeys(), samples, b)
	}
	return sweeping{title: "Sweep of [" + section.Name + "]", cases: casesOf(section), show: show}, nil
}

// casesOf wants every case of a section timed.
func casesOf(section config.Section) func(*experiment.View) []evidence.Want {
	return func(v *experiment.View) (wants []evidence.Want) {
		cases, _ := section.Cases() // checked when the lab was opened
		for _, c := range cases {
			wants = append(wants, v.Timed(cmp.Or(describe(c, section.SweptKeys()), section.Name), c))
		}
		return wants
	}
}

// describe names a case by some of its settings.
func describe(c config.Case, keys []string) string {
	var parts []string
	for _, key := range keys {
		parts = append(parts, key+"="+c.Readable(key))
	}
	return strings.Join(parts, " ")
}

func scaleOf(r experiment.Ranking) chart.Scale {
	if r.ByRate {
		return chart.Rate
	}
	return chart.Time
}

func showSweep(v *experiment.View, keys []string, samples []evidence.Sample, b *model.Block) {
	ranking := experiment.Rank(samples, keys)
	best := ranking.Samples[0]
	b.Summary = fmt.Sprintf("Fastest of %s: %s, at %s", units.Plural(len(samples), "case"), best.Label,
		scaleOf(ranking).Word(ranking.Figure(best).Median))
	if ranking.Side == evidence.Wall {
		b.Summary += " for the whole run"
	}
	b.Summary += "."
	if ranking.ByRate {
		b.Warn("The cases move different amounts of data, so they are ranked by rate.")
	}
	for _, s := range ranking.Samples {
		b.Warn(s.Newest().UnheededSettings()...)
	}
	b.Add(model.Part{Chart: sweepChart(ranking)}, model.Part{Table: rankingTable(v, keys, ranking)})
	if effects, _ := effectsOf(samples, ranking, keys); len(effects) > 0 {
		const shown = 5
		b.Lead, b.LeadDetail = b.Summary, sweepReading(ranking)+" "+chart.LargestEffect(effects, scaleOf(ranking))
		rows := rowsOf(ranking)
		rows = append(rows[:min(shown, len(rows)-1)], rows[len(rows)-1])
		b.LeadChart = chart.Dots("The fastest cases, and the slowest", scaleOf(ranking), rows)
		b.LeadChart.Reading = "Each dot is one run."
	}
}

func sweepChart(r experiment.Ranking) *model.Chart {
	const atEachEnd = 10
	shown, title := rowsOf(r), "Every case, fastest first"
	if len(shown) > 2*atEachEnd {
		shown = slices.Concat(shown[:atEachEnd], shown[len(shown)-atEachEnd:])
		title = fmt.Sprintf("The %d fastest and the %[1]d slowest of %[2]s", atEachEnd, units.Plural(len(r.Samples), "case"))
	}
	c := chart.Dots(title, scaleOf(r), shown)
	c.Reading = sweepReading(r)
	return c
}

// rowsOf starts each label with the case's place in the ranking.
func rowsOf(r experiment.Ranking) (rows []chart.Row) {
	for i, s := range r.Samples {
		row := chart.TimeRow(fmt.Sprintf("%d. %s", i+1, s.Label), s.Runs, r.Side)
		if r.ByRate {
			row = chart.RateRow(row.Label, s.Runs, r.Side)
		}
		rows = append(rows, row)
	}
	return rows
}

func sweepReading(r experiment.Ranking) string {
	best, worst := r.Samples[0], r.Samples[len(r.Samples)-1]
	figure := r.Figure(best)
	if len(r.Samples) == 1 && r.Side == evidence.Wall {
		return "The whole run takes " + chart.MedianText(figure, units.Seconds) + "."
	} else if len(r.Samples) == 1 {
		return "Writing and reading take " + chart.MedianText(figure, units.Seconds) + "."
	}
	near := 0
	for _, s := range r.Samples[1:] {
		if r.Figure(s).Overlaps(figure) {
			near++
		}
	}
	told := fmt.Sprintf("It cannot be told from %d of the %s.", near, units.Plural(len(r.Samples)-1, "other"))
	if !figure.Bounded {
		told = fmt.Sprintf("With %s of each case, it cannot be told from the others; repeats = %d could.",
			units.Plural(figure.N, "run"), stats.MinForInterval)
	} else if near == 0 {
		told = "Its interval lies apart from those of all others."
	}
	word, fastest := scaleOf(r).Word, scaleOf(r).Word(figure.Median)
	if figure.Bounded {
		fastest = chart.MedianText(figure, word)
	}
	return fmt.Sprintf("The fastest case, at %s, is %s as fast as the slowest, at %s. %s", fastest,
		units.Factor(r.Cost(worst)/r.Cost(best)), word(r.Figure(worst).Median), told)
}

// rankingTable has the quantity that is ranked beside the place, where it stays in view however many keys follow.
func rankingTable(v *experiment.View, keys []string, r experiment.Ranking) *model.Table {
	figures := []string{"Whole run"}
	if r.Side != evidence.Wall {
		figures = []string{"Total", "Write", "Read", "File size"}
	}
	alsoWhole := r.Side != evidence.Wall && v.Traits.RunsProgram
	if alsoWhole {
		figures = append(figures, "Whole run")
	}
	table := &model.Table{Title: "Ranking", Columns: slices.Concat([]string{"Place"}, figures[:1], keys, figures[1:])}
	for i, s := range r.Samples {
		cells := []model.Cell{chart.CountCell(int64(i + 1)), chart.MedianCell(r.Figure(s), scaleOf(r).Word)}
		for _, key := range keys {
			cells = append(cells, model.Text(s.Case.Readable(key)))
		}
		if r.Side != evidence.Wall {
			cells = append(cells,
				chart.MedianCell(s.Rate(evidence.Write), units.Rate), chart.MedianCell(s.Rate(evidence.Read), units.Rate),
				model.Number(s.Newest().Metrics[evidence.FileBytes], units.Bytes))
		}
		if alsoWhole {
			cells = append(cells, chart.MedianCell(s.Time(evidence.Wall), units.Seconds))
		}
		table.Add(s.IDs(), cells...)
	}
	return table
}
