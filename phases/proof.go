package phases

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/result"
	"hdf5lab/internal/units"
)

// effects tells what became of each knob that a case moves from its default. Collective metadata
// reads are on by default, and are listed all the same, since some releases ignore them.
func effects(full *result.Result, c config.Case) []result.Effect {
	keys := c.Differences(config.Default())
	if c.UsesMPIIO() && c.CollectiveMetadataRead == "true" {
		keys = append(keys, "collective-metadata-read")
	}
	var all []result.Effect
	for _, key := range keys {
		if setting, _ := config.Lookup(key); setting.Role == config.Knob {
			all = append(all, full.Effect(c, key))
		}
	}
	return all
}

// idleSettings words the settings that the user asked for and did not get.
func idleSettings(full *result.Result, r *run) []string {
	var warnings []string
	for _, effect := range effects(full, r.Case) {
		if effect.Disappoints() && r.Case.Idle(effect.Key) == "" && r.Case.Text(effect.Key) != config.Default().Text(effect.Key) {
			warnings = append(warnings, fmt.Sprintf("%s: %s.", r.Case.Assignment(effect.Key), effect.Detail))
		}
	}
	return warnings
}

// proofOfEffect sets what really happened in a run beside what was asked for.
func proofOfEffect(full *result.Result, r *run) []outcome.Part {
	facts := []outcome.Fact{{Name: "Data", Value: either(full.Verified, "every value read was verified", "not verified")}}
	if r.Case.UsesMPIIO() {
		facts = append(facts,
			outcome.Fact{Name: "Writes", Value: full.Write.Mode()}, outcome.Fact{Name: "Reads", Value: full.Read.Mode()},
			outcome.Fact{Name: "MPI-IO layer", Value: cmp.Or(full.Layer, "this MPI cannot tell")},
			outcome.Fact{Name: "Hints in force", Value: either(full.Hints == nil, "this MPI cannot tell", "listed below")})
	}
	facts = append(facts, outcome.Fact{Name: "File size", Value: units.Bytes(float64(full.FileBytes))})
	parts := []outcome.Part{{Facts: facts}}

	hints := &outcome.Table{Title: "Hints in force", Columns: []string{"Hint", "Value"}, Folded: true}
	for _, name := range slices.Sorted(maps.Keys(full.Hints)) {
		hints.Add(nil, outcome.Text(name), outcome.Text(full.Hints[name]))
	}
	for _, table := range []*outcome.Table{effectTable(r, effects(full, r.Case)), systemTable(full, r), rankTable(full, r), hints} {
		if len(table.Rows) > 0 {
			parts = append(parts, outcome.Part{Table: table})
		}
	}
	return append(parts, outcome.Part{Chart: latencyChart(full, r)}, outcome.Part{Chart: stepChart(full, r)})
}

func effectTable(r *run, effects []result.Effect) *outcome.Table {
	table := &outcome.Table{Title: "Settings, and whether they took effect", Columns: []string{"Asked for", "Outcome", "Detail"}}
	for _, effect := range effects {
		table.Add([]string{r.ID}, outcome.Text(r.Case.Assignment(effect.Key)), outcome.Text(string(effect.State)), outcome.Text(effect.Detail))
	}
	return table
}

func systemTable(full *result.Result, r *run) *outcome.Table {
	table := &outcome.Table{Title: "System calls against the payload", Columns: []string{"Phase", "HDF5 calls", "Payload", "Writes", "Written", "Reads", "Read"}}
	for i, p := range []result.Phase{full.Write, full.Read} {
		if s := p.System; s != nil {
			table.Add([]string{r.ID}, outcome.Text([]string{"write", "read"}[i]), countCell(p.Calls), bytesCell(p.PayloadBytes),
				countCell(s.Writes), bytesCell(s.WrittenBytes), countCell(s.Reads), bytesCell(s.ReadBytes))
		}
	}
	return table
}

func countCell(n int64) outcome.Cell { return outcome.Number(float64(n), units.Count) }
func bytesCell(n int64) outcome.Cell { return outcome.Number(float64(n), units.Bytes) }

const shownRanks = 32

func rankTable(full *result.Result, r *run) *outcome.Table {
	table := &outcome.Table{Title: "Each rank", Columns: []string{"Rank", "Host", "In H5Dwrite", "In H5Dread", "Writes ran"}, Folded: true}
	order := make([]int, len(full.Ranks))
	for i := range order {
		order[i] = i
	}
	if len(order) > shownRanks {
		busy := func(i int) float64 { return full.Ranks[i].Write.TransferS + full.Ranks[i].Read.TransferS }
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(busy(b), busy(a)) })
		table.Title, order = fmt.Sprintf("The %d slowest of %s", shownRanks, units.Plural(len(order), "rank")), order[:shownRanks]
	}
	for _, i := range order {
		rank := full.Ranks[i]
		table.Add([]string{r.ID}, countCell(int64(i)), outcome.Text(rank.Host),
			outcome.Number(rank.Write.TransferS, units.Seconds), outcome.Number(rank.Read.TransferS, units.Seconds), outcome.Text(rank.Write.Mode()))
	}
	return table
}

func latencyChart(full *result.Result, r *run) *outcome.Chart {
	bound := func(bucket int) string { return units.Seconds(math.Exp2(float64(bucket+1)) / 1e9) }
	write, read := full.Write.Latency, full.Read.Latency
	count := func(counts []int64, bucket int) int64 {
		if bucket < len(counts) {
			return counts[bucket]
		}
		return 0
	}
	var labels []string
	var values [][]float64
	commonest := 0
	for bucket := range max(len(write), len(read)) {
		if labels != nil || count(write, bucket)+count(read, bucket) > 0 {
			labels, values = append(labels, "< "+bound(bucket)), append(values, []float64{float64(count(write, bucket)), float64(count(read, bucket))})
		}
		if count(write, bucket) > count(write, commonest) {
			commonest = bucket
		}
	}
	chart := columnChart("Latency of the calls", "time of one call", countAxis("calls"), labels, []string{"H5Dwrite", "H5Dread"}, values, []string{r.ID})
	chart.Reading = fmt.Sprintf("The commonest write takes under %s, and the slowest under %s.", bound(commonest), bound(len(write)-1))
	return chart
}

func stepChart(full *result.Result, r *run) *outcome.Chart {
	var labels []string
	var values [][]float64
	slowest, bins := 0, int64(min(len(full.Write.StepS), len(full.Read.StepS)))
	for i := range bins {
		labels = append(labels, fmt.Sprint((i*r.Case.Steps+bins-1)/bins))
		values = append(values, []float64{full.Write.StepS[i], full.Read.StepS[i]})
		if values[i][0] > values[slowest][0] {
			slowest = int(i)
		}
	}
	x := either(bins == r.Case.Steps, "step", "first step of each group")
	chart := columnChart("Time of each step", x, timeAxis, labels, []string{"write", "read"}, values, []string{r.ID})
	if bins > 0 {
		chart.Reading = fmt.Sprintf("The slowest to write is step %s, at %s.", labels[slowest], units.Seconds(values[slowest][0]))
	}
	return chart
}
