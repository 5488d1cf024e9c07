package phases

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/stats"
	"hdf5lab/internal/units"
)

// A point is one case of a sweep or of an imported CSV, with its rate in any unit.
type point struct {
	settings map[string]string
	rate     float64
	runs     []*run
}

func newEffects(d definition) (block, error) {
	section, err := d.section()
	if err != nil {
		return nil, err
	}
	all, err := sweepWants(section)
	return derived{"Effect of each setting in [" + section.Name + "]", func(v *view, b *outcome.Block) bool {
		var points []point
		for _, w := range all(v) {
			if s := v.sample(w); len(s.runs) > 0 {
				p := point{map[string]string{}, s.rate(total).Median, s.runs}
				for _, key := range section.SweptKeys() {
					p.settings[key] = s.Case.Readable(key)
				}
				points = append(points, p)
			}
		}
		chart := effectChart(section.SweptKeys(), points)
		if chart == nil {
			b.Summary = "It needs the runs of a sweep block for this section, with at least two cases."
			return false
		}
		b.Summary = chart.Reading
		b.Add(outcome.Part{Chart: chart})
		return true
	}}, err
}

// effectChart compares cases that differ in one setting alone, so that no other setting is mixed in.
// Each value is set against the first that the key has. It returns nil if there is no such pair.
func effectChart(keys []string, points []point) *outcome.Chart {
	var rows []dotRow
	for _, key := range keys {
		rows = append(rows, effectRows(key, points)...)
	}
	if rows == nil {
		return nil
	}
	size := func(row dotRow) float64 { return math.Abs(math.Log(stats.Median(row.values))) }
	slices.SortStableFunc(rows, func(a, b dotRow) int { return cmp.Compare(size(b), size(a)) })
	chart := dotChart("Effect of each setting", speedupAxis, rows)
	chart.Series[1].Name, chart.Marks = "one pair of cases", []outcome.Mark{{Name: "no effect", X: 1}}
	chart.Reading = fmt.Sprintf("The largest effect is %s: %s as fast, with all else equal.", rows[0].label, units.Factor(stats.Median(rows[0].values)))
	return chart
}

func effectRows(key string, points []point) []dotRow {
	rest := func(p point) string {
		others := maps.Clone(p.settings)
		delete(others, key)
		return fmt.Sprint(others)
	}
	var rows []dotRow
	references, places := map[string]point{}, map[string]int{}
	for _, p := range points {
		if p.settings[key] == points[0].settings[key] {
			references[rest(p)] = p
		}
	}
	for _, p := range points {
		value := p.settings[key]
		if reference, paired := references[rest(p)]; paired && value != reference.settings[key] && p.rate > 0 && reference.rate > 0 {
			if _, listed := places[value]; !listed {
				places[value], rows = len(rows), append(rows, dotRow{label: fmt.Sprintf("%s=%s against %s", key, value, reference.settings[key])})
			}
			row := &rows[places[value]]
			row.values = append(row.values, p.rate/reference.rate)
			row.runs = append(append(row.runs, p.runs...), reference.runs...)
		}
	}
	return rows
}
