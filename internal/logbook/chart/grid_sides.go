package chart

import (
	"math"

	"hdf5lab/internal/logbook/model"
)

// mostParts is the most chunks, or blocks of a selection, that a grid has along one side.
const mostParts = 32

// A span is a stretch of one dimension, in elements.
type span struct{ start, length float64 }

// A pattern is what a selection takes of one dimension: a block in each stride, within its length.
type pattern struct{ length, stride, block float64 }

func (p pattern) count() float64 { return math.Floor((p.length-p.block)/p.stride) + 1 }

// blocks returns the first few.
func (p pattern) blocks(start float64) (all []span) {
	for i := range int(min(p.count(), mostParts+1)) {
		all = append(all, span{start + float64(i)*p.stride, p.block})
	}
	return all
}

// chunks returns the first few stretches of chunks that the pattern reaches into, and counts the chunks of all.
func (p pattern) chunks(start, chunk float64) (first []span, count float64) {
	around := func(s span) span {
		from := math.Floor(s.start/chunk) * chunk
		return span{from, math.Ceil((s.start+s.length-from)/chunk) * chunk}
	}
	if p.stride-p.block < chunk { // no gap holds a whole chunk
		all := around(span{start, p.length})
		return []span{all}, all.length / chunk
	}
	// Each block has chunks of its own, so the first of very many can stand for the rest.
	counted := min(p.count(), 1<<16)
	for i := range int(counted) {
		own := around(span{start + float64(i)*p.stride, p.block})
		if count += own.length / chunk; i <= mostParts {
			first = append(first, own)
		}
	}
	return first, math.Round(count * p.count() / counted)
}

// A side is the part of one dimension that is drawn.
type side struct {
	span
	chunk float64
}

// sideOf shows so little of a long dimension that its chunks and the blocks of a pattern can be told apart.
func sideOf(extent, chunk, start float64, p pattern) side {
	s := side{span{0, extent}, chunk}
	if extent > mostParts*chunk {
		s.length = mostParts * chunk
		s.start = min(math.Floor(start/chunk)*chunk, math.Ceil(extent/chunk)*chunk-s.length)
	}
	if p.stride > p.block && s.length > mostParts*p.stride {
		s.length = mostParts * p.stride
		s.start = min(start, extent-s.length)
	}
	return s
}

// place is in percent of the side.
func (s side) place(part span) (at, size float64) {
	at, end := max(0, 100*(part.start-s.start)/s.length), min(100, 100*(part.start+part.length-s.start)/s.length)
	return at, max(0, end-at)
}

func (s side) borders() (all []float64) {
	for at := (math.Floor(s.start/s.chunk) + 1) * s.chunk; at < s.start+s.length; at += s.chunk {
		all = append(all, 100*(at-s.start)/s.length)
	}
	return all
}

// boxesOf crosses the spans of one or two sides, of which the last goes across. It leaves out what is not drawn.
func boxesOf(sides []side, spans [][]span) (all []model.Box) {
	last, rows := len(sides)-1, []model.Box{{Height: 100}}
	if last > 0 {
		rows = nil
		for _, down := range spans[0] {
			top, height := sides[0].place(down)
			rows = append(rows, model.Box{Top: top, Height: height})
		}
	}
	for _, box := range rows {
		for _, across := range spans[last] {
			if box.Left, box.Width = sides[last].place(across); box.Width > 0 && box.Height > 0 {
				all = append(all, box)
			}
		}
	}
	return all
}
