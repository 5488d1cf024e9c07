package timings

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/logbook/model"
)

// effectTable tells what became of the knobs among some of a run's settings.
func effectTable(r *evidence.Run, keys []string) *model.Table {
	table := &model.Table{
		Title: "Settings, and whether they took effect", Columns: []string{"Asked for", "Outcome", "Detail"},
	}
	knobs := slices.DeleteFunc(keys, func(key string) bool { return !evidence.OnlyKnobs(key) })
	for _, effect := range r.Observation.Effects(knobs) {
		table.Add([]string{r.ID}, model.Text(r.Case.Assignment(effect.Key)),
			model.Text(string(effect.State)), model.Text(effect.Detail))
	}
	return table
}

// newRankTable returns an empty table, and the indexes of the ranks that belong in it: all, or the slowest of many.
func newRankTable(ranks int, seconds func(index int) float64) (table *model.Table, shown []int) {
	const most = 32
	for i := range ranks {
		shown = append(shown, i)
	}
	if ranks <= most {
		return &model.Table{Title: "Each rank", Folded: true}, shown
	}
	slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(seconds(b), seconds(a)) })
	title := fmt.Sprintf("The %d slowest of %s", most, units.Plural(ranks, "rank"))
	return &model.Table{Title: title, Folded: true}, shown[:most]
}
