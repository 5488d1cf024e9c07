package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
)

// A Changed profile is that of the same work under a change.
type Changed struct {
	Change  string
	Profile *profile.Profile
}

// Grids draws the selections of the costliest datasets over their chunks. With changes, it draws only the datasets
// that those make a difference to, before and after.
func Grids(before *profile.Profile, changes ...Changed) (parts []model.Part) {
	const shown, leastShare = 2, 0.1
	for _, d := range before.Datasets {
		own, isDrawable := accessOf(d, d.IsMostlyRead())
		if len(parts) == shown || d.Seconds() < leastShare*before.IOSeconds || !isDrawable {
			continue
		}
		along := own.dimensions()
		grid := own.grid(along)
		grids := &model.Grids{Title: "How " + d.Name + " is " + own.verb("read", "written"), Each: []model.Grid{grid}}
		for _, c := range changes {
			i := slices.IndexFunc(c.Profile.Datasets, func(other profile.Dataset) bool { return other.Name == d.Name })
			if i < 0 {
				continue
			}
			changed, isDrawable := accessOf(c.Profile.Datasets[i], own.isRead)
			if !isDrawable || len(changed.Dims) != len(own.Dims) {
				continue
			}
			if after := changed.grid(along); after.Reading != grid.Reading {
				grids.Each[0].Title, after.Title = "Before", "With "+c.Change
				grids.Each = append(grids.Each, after)
			}
		}
		if len(changes) == 0 || len(grids.Each) > 1 {
			parts = append(parts, model.Part{Grids: grids})
		}
	}
	return parts
}

// An access is the commonest read, or the commonest write, of a dataset.
type access struct {
	profile.Dataset
	flow   profile.Flow
	isRead bool
	// starts has at least one corner, and patterns one pattern for each dimension.
	starts   [][]float64
	patterns []pattern
}

func accessOf(d profile.Dataset, isRead bool) (_ access, isDrawable bool) {
	a, rank := access{Dataset: d, flow: d.Write, isRead: isRead}, len(d.Dims)
	if isRead {
		a.flow = d.Read
	}
	if extra := len(d.Chunk) - rank; extra > 0 {
		a.Chunk = d.Chunk[extra:] // the benchmark's profile has one array of a dataset
	}
	if rank == 0 || len(a.flow.Selection) != rank || a.Chunk != nil && len(a.Chunk) != rank ||
		slices.Min(a.flow.Selection) < 1 || slices.Min(d.Dims) < 1 || a.flow.Calls == 0 {
		return a, false
	}
	a.starts = slices.DeleteFunc(slices.Clone(a.flow.Starts), func(start []float64) bool { return len(start) != rank })
	if len(a.starts) == 0 {
		a.starts = [][]float64{make([]float64, rank)}
	}
	for i, length := range a.flow.Selection {
		a.patterns = append(a.patterns, pattern{length, length, length})
		if a.isStrided() && a.flow.Stride[i] > a.flow.Block[i] && a.flow.Block[i] < length {
			a.patterns[i] = pattern{length, a.flow.Stride[i], max(1, a.flow.Block[i])}
		}
	}
	return a, true
}

func (a access) isStrided() bool {
	return len(a.flow.Stride) == len(a.Dims) && len(a.flow.Block) == len(a.Dims)
}

// isScattered reports a selection of which only the bounds are known.
func (a access) isScattered() bool { return !a.isStrided() && a.flow.Sparse.Calls > a.flow.All.Calls/2 }

func (a access) verb(reading, writing string) string {
	if a.isRead {
		return reading
	}
	return writing
}

// dimensions picks the two that say most: that which the loop walks, one with a stride, and then those along which the
// selection and the chunks differ most.
func (a access) dimensions() []int {
	weight := func(i int) (w float64) {
		const walked, strided = 1e6, 1e3
		if len(a.starts) > 1 && a.starts[1][i] != a.starts[0][i] {
			w += walked
		}
		if a.patterns[i].stride > a.patterns[i].block {
			w += strided
		}
		if a.Chunk == nil {
			return w + math.Log(a.Dims[i]/a.flow.Selection[i])*float64(i/max(1, len(a.Dims)-1))
		}
		return w + math.Abs(math.Log(a.flow.Selection[i]/a.Chunk[i]))
	}
	var all []int
	for i := range slices.Backward(a.Dims) {
		all = append(all, i)
	}
	slices.SortStableFunc(all, func(i, j int) int { return cmp.Compare(weight(j), weight(i)) })
	return slices.Sorted(slices.Values(all[:min(2, len(all))]))
}

func (a access) grid(along []int) (g model.Grid) {
	chunk := a.Chunk
	if chunk == nil {
		chunk = a.Dims
	}
	var sides []side
	var touched [][]span
	chunks := 1.0
	for i, p := range a.patterns {
		spans, count := p.chunks(a.starts[0][i], chunk[i])
		if chunks *= count; !slices.Contains(along, i) {
			continue
		}
		s := sideOf(a.Dims[i], chunk[i], a.starts[0][i], p)
		sides, touched = append(sides, s), append(touched, spans)
		g.Down, g.Across = g.Across, fmt.Sprintf("dimension %d, with %s", i+1, units.Plural(int64(a.Dims[i]), "element"))
		if g.Rows, g.Columns = g.Columns, s.borders(); s.length < a.Dims[i] {
			g.Across += ", of which " + units.Count(s.length) + " are drawn"
		}
	}
	if len(sides) > 1 && a.Chunk == nil && a.flow.PieceBytes > 0 && !a.isStrided() {
		g.Rows = side{sides[0].span, max(1, sides[0].length/mostParts)}.borders() // they hint at the rows
	}
	for n, start := range a.starts {
		var blocks [][]span
		for _, i := range along {
			blocks = append(blocks, a.patterns[i].blocks(start[i]))
		}
		if n == 0 {
			g.Selected = boxesOf(sides, blocks)
		} else if !slices.Equal(start, a.starts[0]) {
			g.Next = append(g.Next, boxesOf(sides, blocks)...)
		}
	}
	// Which chunks within its bounds a scattered selection touches is not known.
	if g.IsScattered = a.isScattered(); a.Chunk != nil && !g.IsScattered {
		g.Touched = boxesOf(sides, touched)
		g.IsCached = a.isCacheOfUse(chunks) && a.CacheBytes >= chunks*a.BytesOf(a.Chunk)
	}
	g.Reading = a.reading(chunks)
	return g
}

// shape is that of a dense array of the selected elements.
func (a access) shape() (shape []float64) {
	for _, p := range a.patterns {
		shape = append(shape, p.count()*p.block)
	}
	return shape
}

// isCacheOfUse is false where HDF5 has none: for a file that several ranks write.
func (a access) isCacheOfUse(chunks float64) bool {
	return a.Chunk != nil && chunks*a.BytesOf(a.Chunk) > a.BytesOf(a.shape()) && !a.IsSharedOutput()
}

func (a access) reading(chunks float64) string {
	selected, call := a.BytesOf(a.shape()), a.verb("read", "write")
	text := fmt.Sprintf("One %s takes %s elements, or %s", call, units.Shape(a.shape()), units.Bytes(selected))
	if a.isScattered() {
		return fmt.Sprintf("One %s takes scattered elements within %s.", call, units.Shape(a.flow.Selection))
	} else if a.isStrided() {
		text += ", spread over " + units.Shape(a.flow.Selection)
	}
	switch touched := chunks * a.BytesOf(a.Chunk); {
	case a.Chunk == nil && a.flow.PieceBytes > 0:
		text += fmt.Sprintf(". The dataset is stored row by row, so they lie in %s pieces of %s.",
			units.Count(selected/a.flow.PieceBytes), units.Bytes(a.flow.PieceBytes))
	case a.Chunk == nil:
		text += ". They lie in one piece."
	default:
		text += fmt.Sprintf(". They lie in %s of %s, which hold %s.", units.Plural(int64(chunks), "chunk"),
			units.Shape(a.Chunk), units.Bytes(touched))
		if a.Filtered && touched > selected {
			text += " A compressed chunk is " + a.verb("unpacked", "packed") + " whole."
		}
		if a.CacheBytes >= touched && a.isCacheOfUse(chunks) {
			text += fmt.Sprintf(" The cache of %s keeps them for the next call.", units.Bytes(a.CacheBytes))
		} else if a.CacheBytes > 0 && a.isCacheOfUse(chunks) {
			text += fmt.Sprintf(" The cache of %s is too small to keep them.", units.Bytes(a.CacheBytes))
		}
	}
	if a.IsCollective() {
		text += " The ranks join their parts before they reach the file."
	}
	return text
}
