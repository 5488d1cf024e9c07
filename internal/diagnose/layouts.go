package diagnose

import (
	"math"
	"slices"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/profile"
)

// A chunk should be large enough to pay for its place in the index, and small enough to be read for a part of it.
const leastChunkBytes, mostChunkBytes = 64 << 10, 4 << 20

// patternOf matches the datasets of the group, whose names differ in digits. It is "" for a group without a name.
func patternOf(p *profile.Profile, d profile.Dataset) string {
	if !strings.HasPrefix(d.Name, "/") {
		return ""
	}
	var pattern []rune
	for _, r := range d.Name {
		switch {
		case r >= '0' && r <= '9' && p.HasGroups:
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

// knobFor gives a knob a value for one dataset. It uses the key without a dataset pattern, unless that key would also
// change another large dataset. reaches reports whether it would change a dataset.
func knobFor(p *profile.Profile, knob string, d profile.Dataset, value string,
	reaches func(profile.Dataset) bool) cure.Cure {
	reachesOther := slices.ContainsFunc(p.Datasets, func(other profile.Dataset) bool {
		return other.Name != d.Name && other.BytesOf(other.Dims) >= leastChunkBytes && reaches(other)
	})
	if reachesOther {
		return cure.SetFor(patternOf(p, d), knob, value)
	}
	return cure.Set(knob, value)
}

func cacheFor(p *profile.Profile, d profile.Dataset, bytes float64) cure.Cure {
	return knobFor(p, "chunk-cache", d, powerOfTwo(bytes), func(other profile.Dataset) bool { return other.Chunk != nil })
}

// chunkForWrites is the shape of one transfer, cut along its slowest dimensions where that is too large. A dataset that
// grows keeps several chunks, so that the shape also suits a longer or a shorter run.
func chunkForWrites(d profile.Dataset) []float64 {
	const leastChunksOfARun = 8
	chunk := slices.Clone(d.Selection())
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
func chunkForReads(d profile.Dataset) []float64 {
	d.Grows = false
	chunk := chunkForWrites(d)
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
func tileChunksOf(p *profile.Profile, d profile.Dataset) cure.Cure {
	chunked := cure.Set("layout", "chunked")
	if p.Case != nil {
		return chunked.And(cure.Set("chunk", "tile"))
	}
	chunk := chunkForWrites(d)
	isOnePiece := p.Traced && d.Chunk == nil && d.RowBytes() == 0
	if d.Input || isOnePiece || len(chunk) == 0 || slices.Equal(chunk, d.Chunk) {
		return nil
	}
	needsPattern := len(chunk) < 2 || len(chunk) > 4
	if needsPattern {
		return cure.SetFor(patternOf(p, d), "chunk", units.Shape(chunk)).If(patternOf(p, d) != "")
	}
	setting := knobFor(p, "chunk", d, units.Shape(chunk), func(other profile.Dataset) bool {
		return !other.Input && len(other.Dims) == len(chunk) && !slices.Equal(other.Selection(), d.Selection())
	})
	isForAll := setting[0].Datasets == ""
	return chunked.If(isForAll).And(setting)
}

func tileChunks(p *profile.Profile) cure.Cure {
	if len(p.Datasets) == 0 {
		return tileChunksOf(p, profile.Dataset{})
	}
	return tileChunksOf(p, busiestDataset(p))
}

// isInOnePiece reports that the selections would each be one piece of a contiguous dataset.
func isInOnePiece(d profile.Dataset) bool {
	first := slices.IndexFunc(d.Selection(), func(extent float64) bool { return extent > 1 })
	return len(d.Dims) == len(d.Selection()) && first >= 0 && slices.Equal(d.Selection()[first+1:], d.Dims[first+1:])
}

func contiguousLayoutOf(p *profile.Profile, d profile.Dataset) cure.Cure {
	if d.Input || d.Grows || d.Filtered || !isInOnePiece(d) {
		return nil
	}
	isChunkedOutput := func(other profile.Dataset) bool { return other.Chunk != nil && !other.Input }
	return knobFor(p, "layout", d, "contiguous", isChunkedOutput)
}

// repackingOf returns the change that gives an input the layout for its reads.
func repackingOf(p *profile.Profile, d profile.Dataset) cure.Cure {
	layout := "contiguous"
	if d.Filtered || d.Grows || !isInOnePiece(d) {
		layout = units.Shape(chunkForReads(d))
	}
	return cure.Repacking(patternOf(p, d), layout).
		If(d.Input && patternOf(p, d) != "" && layout != "" && layout != units.Shape(d.Chunk))
}
