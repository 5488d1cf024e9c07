package reports

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/logbook/model"
)

// JSON writes one value.
func JSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// runColumns come first, and say which run a row is.
var runColumns = []string{
	"id", "block", "kind", "label", "status", "started", "host", "policy", "stage", "arm", "warm_up",
}

// metricColumns are always present and in this order; a metric that was not measured is an empty cell.
var metricColumns = []string{
	"wall_s", "write_s", "read_s", "total_s", "payload_bytes", "read_bytes", "file_bytes", "rank_count", "node_count",
}

// CSV writes a row for each run, with a column for each metric and setting.
func CSV(w io.Writer, runs []model.Run) error {
	keys := config.Default().Keys()
	open := map[string]bool{}
	for _, r := range runs {
		for key := range r.Settings {
			if strings.Contains(key, ".") {
				open[key] = true
			}
		}
	}
	keys = append(keys, slices.Sorted(maps.Keys(open))...)
	out := csv.NewWriter(w)
	_ = out.Write(slices.Concat(runColumns, metricColumns, keys)) // out.Error reports a failure
	for _, r := range runs {
		row := []string{
			r.ID, r.Block, r.Kind, r.Label, r.Status, r.Started, r.Host, r.Policy, r.Stage, r.Arm, strconv.FormatBool(r.WarmUp),
		}
		for _, name := range metricColumns {
			row = append(row, "")
			if value, measured := r.Metrics[name]; measured {
				row[len(row)-1] = strconv.FormatFloat(value, 'f', -1, 64)
			}
		}
		for _, key := range keys {
			row = append(row, r.Settings[key])
		}
		for i := range row {
			row[i] = escapeFormula(row[i])
		}
		_ = out.Write(row)
	}
	out.Flush()
	return out.Error()
}

// RankingCSV writes a row for each executable.
func RankingCSV(w io.Writer, r *model.Ranking) error {
	rows := [][]string{
		{
			"executable",
			"saved_node_hours",
			"io_node_hours",
			"node_hours",
			"jobs",
			"rule",
			"finding",
			"evidence",
			"advice",
			"log",
		},
	}
	hours := func(value float64) string { return strconv.FormatFloat(value, 'f', 6, 64) }
	for _, e := range r.Executables {
		rows = append(rows, []string{
			escapeFormula(e.Name), hours(e.SavedNodeHours), hours(e.IONodeHours), hours(e.NodeHours),
			strconv.Itoa(e.Jobs), e.Rule, e.Finding,
			escapeFormula(e.Evidence), escapeFormula(e.Advice), escapeFormula(e.Log),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// escapeFormula keeps a spreadsheet from reading a cell as a formula.
func escapeFormula(cell string) string {
	cell = printable(cell)
	startsLikeFormula := strings.IndexAny(strings.TrimLeft(cell, " \t\n"), "=+-@") == 0
	if _, err := strconv.ParseFloat(cell, 64); err != nil && startsLikeFormula {
		return "'" + cell
	}
	return cell
}
