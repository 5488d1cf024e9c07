package diagnose

import (
	"math"
	"slices"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
)

// A chunk should be large enough to pay for its place in the index, and small enough to be read for a part of it.
const leastChunkBytes, mostChunkBytes = 64 << 10, 4 << 20

// pattern matches the datasets of the group, whose names differ in digits. It is "" for a group without a name.
func (d Dataset) pattern() string {
	if !strings.HasPrefix(d.Name, "/") {
		return ""
	}
	var pattern []rune
	for _, r := range d.Name {
		switch {
		case r >= '0' && r <= '9' && d.Several:
			if pattern[len(pattern)-1] != '*' {
				pattern = append(pattern, '*')
			}
		case r <= ' ' || strings.ContainsRune("=:;#\"'`\\[]*,\uFFFD", r):
			pattern = append(pattern, '?')
		default:
			pattern = append(pattern, r)
		}
	}
	return string(pattern)
}

// setting gives a knob a value for one dataset. The plain key will do if it reaches no other that matters.
func (p *Profile) setting(knob string, d Dataset, value string, reaches func(Dataset) bool) cure.Cure {
	reachesOther := slices.ContainsFunc(p.Datasets, func(other Dataset) bool {
		return other.Name != d.Name && other.BytesOf(other.Dims) >= leastChunkBytes && reaches(other)
	})
	if reachesOther {
		return cure.SetFor(d.pattern(), knob, value)
	}
	return cure.Set(knob, value)
}

func (p *Profile) cacheFor(d Dataset, bytes float64) cure.Cure {
	return p.setting("chunk-cache", d, powerOfTwo(bytes), func(other Dataset) bool { return other.Chunk != nil })
}

// chunkForWrites is the shape of one transfer, cut along its slowest dimensions where that is too large. A dataset that
// grows keeps several chunks, so that the shape also suits a longer or a shorter run.
func (d Dataset) chunkForWrites() []float64 {
	const leastChunksOfARun = 8
	chunk := slices.Clone(d.Selection)
	for i := range chunk {
		spansRun := func() bool {
			return i == 0 && d.Grows && len(d.Dims) > 0 && chunk[0]*leastChunksOfARun > d.Dims[0] &&
				d.BytesOf(chunk) > leastChunkBytes
		}
		for chunk[i] > 1 && (d.BytesOf(chunk) > mostChunkBytes || spansRun()) {
			chunk[i] = math.Exp2(math.Ceil(math.Log2(chunk[i])) - 1)
		}
	}
	return chunk
}

// chunkForReads is the shape of one read, widened evenly where that is too small.
func (d Dataset) chunkForReads() []float64 {
	d.Grows = false
	chunk := d.chunkForWrites()
	for d.BytesOf(chunk) < leastChunkBytes && len(d.Dims) == len(chunk) {
		narrowest := -1
		for i := range slices.Backward(chunk) {
			if chunk[i] < d.Dims[i] && (narrowest < 0 || chunk[i] < chunk[narrowest]) {
				narrowest = i
			}
		}
		if narrowest < 0 {
			break
		}
		chunk[narrowest] = min(2*chunk[narrowest], d.Dims[narrowest])
	}
	return chunk
}

// tileChunksOf returns settings that give each transfer a chunk of its own. Only the benchmark accepts chunk=tile.
func (p *Profile) tileChunksOf(d Dataset) cure.Cure {
	chunked := cure.Set("layout", "chunked")
	if p.Case != nil {
		return chunked.And(cure.Set("chunk", "tile"))
	}
	chunk := d.chunkForWrites()
	isOnePiece := p.Traced && d.Chunk == nil && d.RowBytes == 0
	if d.Input || isOnePiece || len(chunk) == 0 || slices.Equal(chunk, d.Chunk) {
		return nil
	}
	needsPattern := len(chunk) < 2 || len(chunk) > 4
	if needsPattern {
		return cure.SetFor(d.pattern(), "chunk", units.Shape(chunk)).If(d.pattern() != "")
	}
	setting := p.setting("chunk", d, units.Shape(chunk), func(other Dataset) bool {
		return !other.Input && len(other.Dims) == len(chunk) && !slices.Equal(other.Selection, d.Selection)
	})
	isForAll := setting[0].Datasets == ""
	return chunked.If(isForAll).And(setting)
}

func (p *Profile) tileChunks() cure.Cure {
	if len(p.Datasets) == 0 {
		return p.tileChunksOf(Dataset{})
	}
	return p.tileChunksOf(p.busiestDataset())
}

// isInOnePiece reports that the selections would each be one piece of a contiguous dataset.
func (d Dataset) isInOnePiece() bool {
	first := slices.IndexFunc(d.Selection, func(extent float64) bool { return extent > 1 })
	return len(d.Dims) == len(d.Selection) && first >= 0 && slices.Equal(d.Selection[first+1:], d.Dims[first+1:])
}

func (p *Profile) contiguous(d Dataset) cure.Cure {
	if d.Input || d.Grows || d.Filtered || !d.isInOnePiece() {
		return nil
	}
	return p.setting("layout", d, "contiguous", func(other Dataset) bool { return other.Chunk != nil && !other.Input })
}

// repacked returns the change that gives an input the layout for its reads.
func (d Dataset) repacked() cure.Cure {
	layout := "contiguous"
	if d.Filtered || d.Grows || !d.isInOnePiece() {
		layout = units.Shape(d.chunkForReads())
	}
	return cure.Repacking(d.pattern(), layout).If(d.Input && d.pattern() != "" && layout != "")
}
