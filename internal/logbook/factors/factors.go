// Package factors works out how much each setting matters in a table of measured cases. Its time and memory are linear
// in the size of the table. It draws nothing.
package factors

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/logbook/chart"
)

// A Table holds measured cases. Each value is stored once, so that a million rows stay small.
type Table struct {
	columns []column
	// costs and runs have an element for each row.
	costs []float64
	runs  [][]string
}

// A column has the index into values of each row's value. The first row's is 0.
type column struct {
	key     string
	values  []string
	indexOf map[string]int32
	rows    []int32
}

func (c *column) add(value string) {
	index, known := c.indexOf[value]
	if !known {
		index = int32(len(c.values))
		c.indexOf[value] = index
		c.values = append(c.values, value)
	}
	c.rows = append(c.rows, index)
}

// NewTable returns an empty table with a column for each key.
func NewTable(keys []string) *Table {
	t := &Table{}
	for _, key := range keys {
		t.columns = append(t.columns, column{key: key, indexOf: map[string]int32{}})
	}
	return t
}

// Add appends a case, with a value for each key. Its cost is positive: a time, or a time per byte.
// Cases with equal values are repeats, and count by their median.
func (t *Table) Add(values []string, cost float64, runs []string) {
	for i, value := range values {
		t.columns[i].add(value)
	}
	t.costs = append(t.costs, cost)
	t.runs = append(t.runs, runs)
}

// A factor is the columns that move together, and so cannot be told apart.
type factor []*column

// determines reports whether each value of c goes with only one value of other.
func (c *column) determines(other *column) bool {
	partner := slices.Repeat([]int32{-1}, len(c.values))
	for row, value := range c.rows {
		if partner[value] >= 0 && partner[value] != other.rows[row] {
			return false
		}
		partner[value] = other.rows[row]
	}
	return true
}

// factors groups the columns that vary. A column that follows from another never changes alone.
func (t *Table) factors() (all []factor) {
	for i := range t.columns {
		c := &t.columns[i]
		if len(c.values) < 2 {
			continue
		}
		tied := func(other *column) bool { return c.determines(other) || other.determines(c) }
		if j := slices.IndexFunc(all, func(f factor) bool { return slices.ContainsFunc(f, tied) }); j >= 0 {
			all[j] = append(all[j], c)
		} else {
			all = append(all, factor{c})
		}
	}
	return all
}

// appendLevel appends bytes that are equal for two rows exactly when the factor has the same values in both.
func (f factor) appendLevel(key []byte, row int) []byte {
	for _, c := range f {
		key = binary.AppendUvarint(key, uint64(c.rows[row]))
	}
	return key
}

func (f factor) isFirstLevel(row int) bool {
	return !slices.ContainsFunc(f, func(c *column) bool { return c.rows[row] != 0 })
}

func (f factor) keys() string {
	var keys []string
	for _, c := range f {
		keys = append(keys, c.key)
	}
	return strings.Join(keys, " with ")
}

func (f factor) label(row int) string {
	var settings, first []string
	for _, c := range f {
		// A key may not apply to a case.
		if value := c.values[c.rows[row]]; value != "" {
			settings = append(settings, c.key+"="+value)
		}
		if c.values[0] != "" {
			first = append(first, c.values[0])
		}
	}
	return fmt.Sprintf("%s against %s", strings.Join(settings, " "), strings.Join(first, " and "))
}

// A distinct case is known by its first row.
type distinct struct {
	row  int
	cost float64
}

func (t *Table) distinctCases(all factor) (cases []distinct) {
	indexOf := map[string]int{}
	repeats := map[int][]float64{}
	var key []byte
	for row, cost := range t.costs {
		key = all.appendLevel(key[:0], row)
		if i, seen := indexOf[string(key)]; seen {
			repeats[i] = append(repeats[i], cost)
		} else {
			indexOf[string(key)] = len(cases)
			cases = append(cases, distinct{row, cost})
		}
	}
	for i, costs := range repeats {
		cases[i].cost = stats.Median(append(costs, cases[i].cost))
	}
	return cases
}

// Effects sets each value of each factor against the factor's first, in the pairs of cases that differ in nothing
// else. It also returns a sentence for each factor that has no such pair.
func (t *Table) Effects() (effects []chart.Effect, unmeasured []string) {
	factors := t.factors()
	cases := t.distinctCases(slices.Concat(factors...))
	for i, f := range factors {
		rest := slices.Concat(slices.Concat(factors[:i]...), slices.Concat(factors[i+1:]...))
		own := t.effectsOf(f, rest, cases)
		if own == nil {
			unmeasured = append(unmeasured, fmt.Sprintf(
				"The effect of %s is not known: no case differs from one with its first value in that alone.", f.keys()))
		}
		effects = append(effects, own...)
	}
	return effects, unmeasured
}

func (t *Table) effectsOf(f, rest factor, cases []distinct) (effects []chart.Effect) {
	references := map[string]distinct{}
	var key []byte
	for _, c := range cases {
		if f.isFirstLevel(c.row) {
			key = rest.appendLevel(key[:0], c.row)
			references[string(key)] = c
		}
	}
	indexOf := map[string]int{}
	for _, c := range cases {
		key = rest.appendLevel(key[:0], c.row)
		reference, paired := references[string(key)]
		if !paired || reference == c {
			continue
		}
		key = f.appendLevel(key[:0], c.row)
		if _, listed := indexOf[string(key)]; !listed {
			indexOf[string(key)] = len(effects)
			effects = append(effects, chart.Effect{Label: f.label(c.row)})
		}
		effect := &effects[indexOf[string(key)]]
		effect.Pairs = append(effect.Pairs, chart.Pair{Before: reference.cost, After: c.cost})
		effect.Runs = append(append(effect.Runs, t.runs[c.row]...), t.runs[reference.row]...)
	}
	for i := range effects {
		slices.Sort(effects[i].Runs)
		effects[i].Runs = slices.Compact(effects[i].Runs)
	}
	return effects
}
