package model

import "hdf5lab/internal/base/units"

// A Table is folded under its title if Folded.
type Table struct {
	Title   string
	Columns []string
	Rows    []Row
	Folded  bool
}

// A Row leads to the runs that its numbers come from.
type Row struct {
	Cells []Cell
	Runs  []string
}

// Add appends a row.
func (t *Table) Add(runs []string, cells ...Cell) { t.Rows = append(t.Rows, Row{cells, runs}) }

// A Cell with a Value is a number in a base Unit, and sorts by it. Note is set beside it, smaller.
type Cell struct {
	Text, Note string
	Value      *float64
	Unit       string
	// Interval is the 95% interval that Note words, or nil.
	Interval *[2]float64
}

// Text returns a cell of words.
func Text(text string) Cell { return Cell{Text: text} }

// Number returns a cell that words a value with one of the functions of package units.
func Number(value float64, word func(float64) string) Cell {
	return Cell{Text: word(value), Value: &value, Unit: units.BaseOf(word)}
}

// Tip words the cell for a mark of a chart.
func (c Cell) Tip() string {
	if c.Interval == nil {
		return c.Text
	}
	return c.Text + " (95% interval " + c.Note + ")"
}
