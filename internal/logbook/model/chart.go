package model

import (
	"slices"

	"hdf5lab/internal/advice"
	"hdf5lab/internal/diagnose"
)

// A Chart has a one-sentence reading and the table of its numbers.
// An axis with categories takes their indexes as coordinates.
type Chart struct {
	Title, Reading string
	X, Y           Axis
	Series         []Series
	Marks          []Mark
	// RowTips has, for each category of Y, what the table says of it. It follows a point's own tip.
	RowTips []string
	Table   *Table
}

// An Axis of values starts at zero, unless it is logarithmic.
type Axis struct {
	Title      string
	Categories []string
	// Seconds: its values are times, and each tick gets the unit that a table would give it. Other units are in the title.
	Seconds bool
	Log     bool
	// Max, if above 0, is where it ends. A point beyond is drawn as an arrow.
	Max float64
}

// A Style is how a series is drawn.
type Style string

// The styles.
const (
	Dots    Style = "dots"
	Medians Style = "medians"
	// Intervals reach from X to End. References are what the medians were compared with.
	Intervals  Style = "intervals"
	References Style = "references"
	Bars       Style = "bars"
	Stack      Style = "stack"
	Line       Style = "line"
	Ideal      Style = "ideal"
	// Specks are small dots, and Points large ones. Heat colours the cells of two category axes by Z, from 0 to 100.
	Specks Style = "specks"
	Points Style = "points"
	Heat   Style = "heat"
	// Bands reach from X to End, and fill their row from the share Z to the share Top.
	Bands Style = "bands"
)

// A Series is drawn in the palette's colour of the given index. Series of one name share a legend entry.
type Series struct {
	Name   string
	Style  Style
	Colour int
	Points []Point
}

// A Point of a series. Tip is shown while the pointer is on it.
type Point struct {
	X, Y, Z, End, Top float64
	Tip               string
}

// A Mark is a named line across a chart at a value of X.
type Mark struct {
	Name string
	X    float64
	Tip  string
}

// A Flame is a call tree drawn downwards, each frame as wide as its share of the samples.
type Flame struct {
	Title  string
	Depth  int
	Frames []FlameFrame
}

// A FlameFrame has its Left and Width in percent.
type FlameFrame struct {
	Name, Detail  string
	Depth, Colour int
	Left, Width   float64
}

// Grids show how one dataset is accessed: as it is, and perhaps after a change.
type Grids struct {
	Title string
	Each  []Grid
}

// A Grid is a selection drawn over the chunks of a dataset, along two of its dimensions. Places are in percent of the
// part that is drawn.
type Grid struct {
	Title, Reading string
	// Across and Down say what the two directions are.
	Across, Down string
	// Columns and Rows are the borders between the chunks.
	Columns, Rows []float64
	// Touched has the chunks that Selected reaches into. Next is where the following selections lie.
	Touched, Selected, Next []Box
	// IsScattered: Selected and Next are only the bounds of what is selected.
	IsScattered bool
	// IsCached: the chunks that it touches fit in the cache.
	IsCached bool
}

// Keys returns the kinds of box that the grids have, each with its meaning.
func (g Grids) Keys() []Fact {
	var keys []Fact
	add := func(name, meaning string, has func(Grid) bool) {
		if slices.ContainsFunc(g.Each, has) {
			keys = append(keys, Fact{name, meaning})
		}
	}
	add("selected", "one call", func(one Grid) bool { return !one.IsScattered })
	add("scattered", "the bounds of one call", func(one Grid) bool { return one.IsScattered })
	add("next", "the next calls", func(one Grid) bool { return len(one.Next) > 0 })
	add("touched", "the chunks that it touches", func(one Grid) bool { return len(one.Touched) > 0 && !one.IsCached })
	add("cached", "chunks that stay in the cache", func(one Grid) bool { return one.IsCached })
	return keys
}

// A Box is a rectangle of a Grid.
type Box struct{ Left, Top, Width, Height float64 }

// A Listing is some lines of the user's source, around one that spends time in HDF5.
type Listing struct {
	Place string
	// Lines has only that one, without its text, if the source was not kept.
	Lines []ListedLine
	Cure  *advice.Code
}

// A ListedLine has no Seconds or Calls unless it calls HDF5.
type ListedLine struct {
	Number, Seconds, Calls string
	Text                   diagnose.Private
	IsMain                 bool
}
