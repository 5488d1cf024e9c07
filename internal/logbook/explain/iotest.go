package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/factors"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/tools"
)

// rankedAtEachEnd bounds the ranking, which nobody reads whole for a large file.
const rankedAtEachEnd = 1000

// An iotestSummary takes in a CSV row by row, and keeps only what is shown.
type iotestSummary struct {
	runs             []string
	rows, ranks      int
	wallS, fileBytes float64
	first            tools.IotestRow
	varies           [len(tools.IotestKeys)]bool
	cases            *factors.Table
	// ranked has the fastest and the slowest rows, and those that came since it was last trimmed.
	ranked []*tools.IotestRow
}

func (s *iotestSummary) add(row *tools.IotestRow) {
	if s.rows == 0 {
		s.first = *row
	}
	s.rows++
	s.wallS += row.WallS
	s.fileBytes += row.FileBytes
	for i, value := range row.Settings {
		s.varies[i] = s.varies[i] || value != s.first.Settings[i]
	}
	down, _ := strconv.Atoi(row.Setting("process-rows")) // an odd grid only leaves the ranks unknown
	across, _ := strconv.Atoi(row.Setting("process-columns"))
	s.ranks = max(s.ranks, down*across)
	if row.WallS > 0 {
		s.cases.Add(row.Settings[:], row.WallS, s.runs)
	}
	s.ranked = append(s.ranked, new(*row))
	if len(s.ranked) == 8*rankedAtEachEnd {
		s.trim()
	}
}

func (s *iotestSummary) trim() {
	slices.SortStableFunc(s.ranked, func(a, b *tools.IotestRow) int { return cmp.Compare(a.WallS, b.WallS) })
	if len(s.ranked) > 2*rankedAtEachEnd {
		s.ranked = slices.Delete(s.ranked, rankedAtEachEnd, len(s.ranked)-rankedAtEachEnd)
	}
}

func (s *iotestSummary) ranking() *model.Table {
	table := &model.Table{Title: "Ranking"}
	if len(s.ranked) < s.rows {
		table.Title = fmt.Sprintf("Ranking: the %s fastest and the %[1]s slowest of %s",
			units.Count(rankedAtEachEnd), units.Plural(s.rows, "case"))
	}
	var shown []int
	for i, key := range tools.IotestKeys {
		if s.varies[i] {
			shown, table.Columns = append(shown, i), append(table.Columns, key)
		}
	}
	table.Columns = append(table.Columns, "Wall", "Write phase", "Read phase", "File size")
	for _, row := range s.ranked {
		var cells []model.Cell
		for _, i := range shown {
			cells = append(cells, model.Text(row.Settings[i]))
		}
		table.Add(s.runs, append(cells, chart.SecondsCell(row.WallS), chart.SecondsCell(row.WriteS),
			chart.SecondsCell(row.ReadS), model.Number(row.FileBytes, units.Bytes))...)
	}
	return table
}

// describe names a case by the settings that differ between the cases.
func (s *iotestSummary) describe(row *tools.IotestRow) string {
	var words []string
	for i, key := range tools.IotestKeys {
		if s.varies[i] && row.Settings[i] != "" {
			words = append(words, key+"="+row.Settings[i])
		}
	}
	return cmp.Or(strings.Join(words, " "), "one of the same settings")
}

func explainCSV(source Source, d *model.Diagnosis) error {
	text, err := source.text()
	if err != nil {
		return err
	}
	s := iotestSummary{runs: source.runs, cases: factors.NewTable(tools.IotestKeys[:])}
	if err := tools.ReadIotestCSV(source.Name, text, s.add); err != nil {
		return err
	}
	s.trim()
	d.NProcs = s.ranks
	d.Totals = map[string]float64{"wall_s": s.wallS, "file_bytes": s.fileBytes, "cases": float64(s.rows)}
	fastest, slowest := units.Seconds(s.ranked[0].WallS), units.Seconds(s.ranked[len(s.ranked)-1].WallS)
	d.Summary = fmt.Sprintf("%s, from %s to %s.", units.Plural(s.rows, "case"), fastest, slowest)
	if s.rows == 1 {
		d.Summary = fmt.Sprintf("One case, of %s. A ranking needs more.", fastest)
	}
	if s.rows > 1 {
		d.Summary += " The fastest is " + s.describe(s.ranked[0]) + "."
	}
	effects, unmeasured := s.cases.Effects()
	d.Notes = append(d.Notes, "hdf5-iotest runs each case once, through the page cache: take its ranking as a lead.")
	d.Notes = append(d.Notes, unmeasured...)
	if len(effects) > 0 {
		drawn := chart.Effects(effects, chart.Time)
		d.Summary += " " + drawn.Reading
		d.Block.Add(model.Part{Chart: drawn})
	}
	d.Block.Add(model.Part{Table: s.ranking()})
	return nil
}
