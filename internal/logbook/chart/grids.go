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
		grid, along := gridOf(d, nil)
		if len(parts) == shown || d.Seconds() < leastShare*before.IOSeconds || along == nil {
			continue
		}
		grids := &model.Grids{Title: "How " + d.Name + " is " + verbOf(d, "read", "written"), Each: []model.Grid{grid}}
		for _, c := range changes {
			i := slices.IndexFunc(c.Profile.Datasets, func(other profile.Dataset) bool { return other.Name == d.Name })
			if i < 0 {
				continue
			}
			if after, _ := gridOf(c.Profile.Datasets[i], along); after.Reading != grid.Reading && after.Reading != "" {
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

func verbOf(d profile.Dataset, reading, writing string) string {
	if d.IsMostlyRead() {
		return reading
	}
	return writing
}

// dimensionsOf picks the two along which a selection and the chunks differ most.
func dimensionsOf(d profile.Dataset) []int {
	misfit := func(i int) float64 {
		if d.Chunk == nil {
			return math.Log(d.Dims[i]/d.Selection()[i]) * float64(i/max(1, len(d.Dims)-1))
		}
		return math.Abs(math.Log(d.Selection()[i] / d.Chunk[i]))
	}
	var all []int
	for i := range slices.Backward(d.Dims) {
		all = append(all, i)
	}
	slices.SortStableFunc(all, func(a, b int) int { return cmp.Compare(misfit(b), misfit(a)) })
	if d.Chunk != nil && len(all) > 2 {
		// One direction in which it crosses chunks and one in which it cuts them say more than two of a kind.
		crosses := func(i int) bool { return d.Selection()[i] > d.Chunk[i] }
		misfitsOtherwise := func(i int) bool { return crosses(i) != crosses(all[0]) && misfit(i) > 0 }
		if other := slices.IndexFunc(all, misfitsOtherwise); other > 0 {
			all[1] = all[other]
		}
	}
	return slices.Sorted(slices.Values(all[:min(2, len(all))]))
}

// A side is the part of one dimension that is drawn.
type side struct{ from, length, chunk float64 }

func (s side) span(start, length float64) (at, size float64) {
	at, end := max(0, 100*(start-s.from)/s.length), min(100, 100*(start+length-s.from)/s.length)
	return at, max(0, end-at)
}

func (s side) borders() (all []float64) {
	for at := s.chunk; at < s.length; at += s.chunk {
		all = append(all, 100*at/s.length)
	}
	return all
}

// gridOf also returns the dimensions that it is drawn along, or nil if it cannot be drawn. It picks them if along is
// nil.
func gridOf(d profile.Dataset, along []int) (g model.Grid, _ []int) {
	const mostChunks = 32
	rank := len(d.Dims)
	if extra := len(d.Chunk) - rank; extra > 0 {
		d.Chunk = d.Chunk[extra:] // the benchmark's profile has one array of a dataset
	}
	if rank == 0 || len(d.Selection()) != rank || d.Chunk != nil && len(d.Chunk) != rank ||
		slices.Min(d.Selection()) < 1 || slices.Min(d.Dims) < 1 || d.Calls() == 0 ||
		len(along) > 0 && slices.Max(along) >= rank {
		return g, nil
	}
	if along == nil {
		along = dimensionsOf(d)
	}
	starts := slices.DeleteFunc(slices.Clone(d.Main().Starts), func(start []float64) bool { return len(start) != rank })
	if len(starts) == 0 {
		starts = [][]float64{make([]float64, rank)}
	}
	chunk := d.Chunk
	if chunk == nil {
		chunk = d.Dims
	}
	var sides []side
	var names []string
	for _, i := range along {
		s := side{0, d.Dims[i], chunk[i]}
		names = append(names, fmt.Sprintf("dimension %d, with %s", i+1, units.Plural(int64(d.Dims[i]), "element")))
		if s.length > mostChunks*s.chunk {
			s.from, s.length = math.Floor(starts[0][i]/s.chunk)*s.chunk, mostChunks*s.chunk
			s.from = min(s.from, math.Ceil(d.Dims[i]/s.chunk)*s.chunk-s.length)
			names[len(names)-1] += ", of which " + units.Count(s.length) + " are drawn"
		}
		sides = append(sides, s)
	}
	across := len(along) - 1
	boxOf := func(start, shape []float64) model.Box {
		b := model.Box{Height: 100}
		b.Left, b.Width = sides[across].span(start[along[across]], shape[along[across]])
		if across > 0 {
			b.Top, b.Height = sides[0].span(start[along[0]], shape[along[0]])
		}
		return b
	}
	g.Across, g.Columns, g.Selected = names[across], sides[across].borders(), boxOf(starts[0], d.Selection())
	if across > 0 {
		g.Down, g.Rows = names[0], sides[0].borders()
	}
	if across > 0 && d.Chunk == nil && d.RowBytes() > 0 {
		g.Rows = side{0, sides[0].length, max(1, sides[0].length/mostChunks)}.borders() // they hint at the rows
	}
	for _, start := range starts[1:] {
		if b := boxOf(start, d.Selection()); b.Width > 0 && b.Height > 0 {
			g.Next = append(g.Next, b)
		}
	}
	first, shape, chunks := make([]float64, rank), make([]float64, rank), 1.0
	for i := range rank {
		first[i] = math.Floor(starts[0][i]/chunk[i]) * chunk[i]
		count := math.Ceil((starts[0][i] + d.Selection()[i] - first[i]) / chunk[i])
		shape[i], chunks = count*chunk[i], chunks*count
	}
	if d.Chunk != nil {
		g.Touched = boxOf(first, shape)
	}
	g.Reading = gridReading(d, chunks)
	g.IsCached = isCacheOfUse(d, chunks) && d.CacheBytes >= chunks*d.BytesOf(d.Chunk)
	return g, along
}

// isCacheOfUse is false where HDF5 has none: for a file that several ranks write.
func isCacheOfUse(d profile.Dataset, chunks float64) bool {
	return d.Chunk != nil && chunks*d.BytesOf(d.Chunk) > d.BytesOf(d.Selection()) && !d.IsSharedOutput()
}

func gridReading(d profile.Dataset, chunks float64) string {
	selected := d.BytesOf(d.Selection())
	text := fmt.Sprintf("One %s takes %s elements, or %s.", verbOf(d, "read", "write"), units.Shape(d.Selection()),
		units.Bytes(selected))
	if d.Main().Sparse.Calls > d.Main().All.Calls/2 {
		text = fmt.Sprintf("One %s takes scattered elements within %s.", verbOf(d, "read", "write"),
			units.Shape(d.Selection()))
	}
	switch touched := chunks * d.BytesOf(d.Chunk); {
	case d.Chunk == nil && d.RowBytes() > 0:
		text += fmt.Sprintf(" The dataset is stored row by row, so they lie in %s pieces of %s.",
			units.Count(selected/d.RowBytes()), units.Bytes(d.RowBytes()))
	case d.Chunk == nil:
		text += " They lie in one piece."
	default:
		text += fmt.Sprintf(" They lie in %s of %s, which hold %s.", units.Plural(int64(chunks), "chunk"),
			units.Shape(d.Chunk), units.Bytes(touched))
		if d.Filtered && touched > selected {
			text += " A compressed chunk is unpacked whole."
		}
		if d.CacheBytes >= touched && isCacheOfUse(d, chunks) {
			text += fmt.Sprintf(" The cache of %s keeps them for the next call.", units.Bytes(d.CacheBytes))
		} else if d.CacheBytes > 0 && isCacheOfUse(d, chunks) {
			text += fmt.Sprintf(" The cache of %s is too small to keep them.", units.Bytes(d.CacheBytes))
		}
	}
	if d.IsCollective() {
		text += " The ranks join their parts before they reach the file."
	}
	return text
}
