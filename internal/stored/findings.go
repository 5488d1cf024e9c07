package stored

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/diagnose"
)

// A fault is what a rule finds. change is the cure for one dataset.
type fault struct {
	evidence, advice string
	change           Change
}

// A rule returns nil for a file without its fault.
var rules = []struct {
	name, title string
	check       func(File) *fault
}{
	{"tiny-chunks", "The chunks are tiny", ofLargest(tinyChunks)},
	{"huge-chunks", "The chunks are huge", ofLargest(hugeChunks)},
	{"slow-reads", "One direction cuts across all chunks", ofLargest(crossingReads)},
	{"heavy-filter", "A filter is slow, or gains little", ofLargest(heavyFilter)},
	{"empty-chunks", "The chunks reach far past the data", ofLargest(emptyChunks)},
	{"wasted-space", "Much of the file holds no data", wastedSpace},
	{"old-format", "The oldest format is slow for so many names", oldFormat},
}

// Findings returns the faults of the file, the likeliest to matter first.
func (f File) Findings() []diagnose.Finding {
	all := []diagnose.Finding{}
	for _, r := range rules {
		if found := r.check(f); found != nil {
			all = append(all, diagnose.Finding{
				Rule: r.name, Title: r.title, Source: "the file", Evidence: found.evidence, Advice: found.advice,
				Basis: "none, since it depends on the program; hdf5lab tune measures it", Untimed: true,
				Try: []cure.Cure{},
			})
		}
	}
	return all
}

// Datasets returns the file's datasets, the largest first.
func (f File) Datasets() []Object {
	datasets := slices.DeleteFunc(slices.Clone(f.Objects), func(o Object) bool { return !o.isDataset() })
	slices.SortStableFunc(datasets, func(a, b Object) int { return cmp.Compare(b.BytesOf(b.Dims), a.BytesOf(a.Dims)) })
	return datasets
}

// ofLargest reports the largest dataset with a fault, and counts the others.
func ofLargest(check func(Object) *fault) func(File) *fault {
	return func(f File) (largest *fault) {
		const mostNamed = 16
		request, others := Request{Changes: map[string]Change{}}, 0
		for _, d := range f.Datasets() {
			own := check(d)
			switch {
			case own == nil:
				continue
			case largest == nil:
				largest = own
			case len(request.Changes) >= mostNamed || d.lacksFilter() || !canBeNamed(d.Name):
				others++
				continue
			default:
				others++
			}
			request.Changes[d.Name] = own.change
		}
		if largest == nil {
			return nil
		}
		if others > 0 {
			largest.evidence += fmt.Sprintf(" The same holds for %s more.", units.Count(float64(others)))
		}
		largest.advice += " " + f.adviceFor(request)
		return largest
	}
}

// adviceFor ends with the command, or says why there is none.
func (f File) adviceFor(request Request) string {
	request.HasNccopy, request.Copy = true, host.RepackedName(f.Name, nil)
	command, err := f.Repack(request)
	if err != nil {
		return "No command is given, since " + err.Error() + "."
	}
	var cautions string
	if i := slices.IndexFunc(f.Objects, Object.needsPlugin); i >= 0 && request.rewritesAll() && !command.NoPlugins {
		cautions = fmt.Sprintf("Run it where HDF5 has the plugin for %s, as it has here; elsewhere it leaves %s out. ",
			f.Objects[i].FilterText(), f.Objects[i].Name)
	}
	if free, err := host.FreeBytes(filepath.Dir(request.Copy)); err == nil && command.MostBytes > free {
		cautions += fmt.Sprintf("The copy may take up to %s, and only %s are free. ", units.Bytes(command.MostBytes),
			units.Bytes(free))
	}
	if len(command.Recopied) > 0 {
		cautions += "h5repack warns of the datasets that it does not decode, and h5copy then adds them as they are. "
	}
	return cautions + "This makes a copy: " + command.Line(f.Name, request.Copy)
}

// rechunking keeps the proportions of the chunks as far as the dataset allows, at between a half and one MiB.
func (o Object) rechunking() Change {
	const mostBytes = 1 << 20
	chunk := slices.Clone(o.Chunk)
	for i := range chunk {
		chunk[i] = max(1, min(chunk[i], o.Dims[i]))
	}
	for o.BytesOf(chunk) > mostBytes && slices.Max(chunk) > 1 {
		widest := slices.Index(chunk, slices.Max(chunk))
		chunk[widest] = math.Ceil(chunk[widest] / 2)
	}
	for grew := true; grew; {
		grew = false
		for i := range slices.Backward(chunk) {
			if chunk[i] < o.Dims[i] && 2*o.BytesOf(chunk) <= mostBytes {
				chunk[i], grew = min(2*chunk[i], o.Dims[i]), true
			}
		}
	}
	return Change{Chunk: chunk}
}

func tinyChunks(o Object) *fault {
	const tinyBytes, many = 4 << 10, 1000
	if o.Chunk == nil || o.BytesOf(o.Chunk) > tinyBytes || o.chunksUnder(o.Dims) < many {
		return nil
	}
	evidence := fmt.Sprintf("%s has %s chunks of %s, or %s each.", o.Name, units.Count(o.chunksUnder(o.Dims)),
		units.Shape(o.Chunk), units.Bytes(o.BytesOf(o.Chunk)))
	return &fault{evidence, "Each costs a request and a place in the index, so every large read is slow.",
		o.rechunking()}
}

func hugeChunks(o Object) *fault {
	const hugeBytes = 16 << 20
	if o.Chunk == nil || len(o.Filters) == 0 || o.BytesOf(o.Chunk) <= hugeBytes {
		return nil
	}
	evidence := fmt.Sprintf("%s has filtered chunks of %s, or %s each.", o.Name, units.Shape(o.Chunk),
		units.Bytes(o.BytesOf(o.Chunk)))
	return &fault{evidence, "A read of one element decodes a whole chunk, and a smaller chunk cache cannot keep it. " +
		"The default is 1 MiB before HDF5 2, and 8 MiB from then on.", o.rechunking()}
}

// crossingReads is for filtered chunks, of which no part can be read alone.
func crossingReads(o Object) *fault {
	const many = 16
	for axis, length := range o.Dims {
		line := slices.Repeat([]float64{1}, len(o.Dims))
		line[axis] = length
		chunks := o.chunksUnder(line)
		if len(o.Filters) == 0 || chunks < many || chunks < o.chunksUnder(o.Dims) ||
			o.BytesOf(o.Dims) < max(muchBytes, many*o.BytesOf(line)) {
			continue
		}
		evidence := fmt.Sprintf("A read of %s of %s, such as a time series, decodes all of its %s chunks of %s.",
			units.Shape(line), o.Name,
			units.Count(chunks), units.Shape(o.Chunk))
		o.Chunk = line
		return &fault{evidence, "That matters only if it is read that way.", o.rechunking()}
	}
	return nil
}

func heavyFilter(o Object) *fault {
	const highLevel, leastBytes, littleGain = 7, 512 << 10, 1.1
	raw, compresses, isSlow := o.BytesOf(o.Dims), false, false
	for _, f := range o.Filters {
		compresses = compresses || f.ID != shuffle && f.ID != fletcher32
		isSlow = isSlow || f.ID == bzip2 || f.ID == deflate && f.Level >= highLevel
	}
	if !compresses || raw < leastBytes || o.StoredBytes == 0 || o.InHeap {
		return nil
	}
	evidence := fmt.Sprintf("%s is stored with %s, at %s of its size.", o.Name, o.FilterText(),
		units.Percent(o.StoredBytes/raw))
	switch {
	case raw < littleGain*o.StoredBytes:
		return &fault{evidence, "Every read pays for decoding, and little space is saved.", Change{Compression: Uncompressed}}
	case isSlow:
		return &fault{evidence, "That is slow to write, and a low level behind a shuffle is often as small.",
			Change{Compression: LightGzip}}
	}
	return nil
}

// FilterText names the filters.
func (o Object) FilterText() string {
	names := map[int]string{
		shuffle: "shuffle", fletcher32: "a checksum", szip: "szip", nBit: "n-bit", scaleOffset: "scale-offset",
		bzip2: "bzip2", lzf: "LZF", blosc: "Blosc", lz4: "LZ4", bitshuffle: "bitshuffle", zstandard: "Zstandard",
	}
	var words []string
	for _, f := range o.Filters {
		names[deflate] = fmt.Sprint("gzip level ", f.Level)
		words = append(words, cmp.Or(names[f.ID], fmt.Sprint("filter ", f.ID)))
	}
	return strings.Join(words, " and ")
}

const muchBytes = 1 << 20

func emptyChunks(o Object) *fault {
	raw := o.BytesOf(o.Dims)
	if o.Chunk == nil || o.StoredBytes < 1.5*raw || o.StoredBytes-raw < muchBytes {
		return nil
	}
	evidence := fmt.Sprintf("%s takes %s for %s of data, in chunks of %s.", o.Name, units.Bytes(o.StoredBytes),
		units.Bytes(raw),
		units.Shape(o.Chunk))
	return &fault{evidence, "A chunk at the edge is stored whole.", o.rechunking()}
}

func wastedSpace(f File) *fault {
	const ofObject, ofAttribute, ofChunk = 1 << 10, 256, 128
	used := 0.0
	for _, o := range f.Objects {
		if o.InHeap {
			return nil // the size of a heap cannot be asked
		}
		if used += o.StoredBytes + ofObject + ofAttribute*float64(len(o.Attributes)); o.Chunk != nil {
			used += ofChunk * min(o.chunksUnder(o.Dims), o.StoredBytes)
		}
	}
	if f.Bytes-used < max(muchBytes, f.Bytes/4) {
		return nil
	}
	return &fault{
		evidence: fmt.Sprintf("About %s of its %s is neither data nor the usual metadata.", units.Bytes(f.Bytes-used),
			units.Bytes(f.Bytes)),
		advice: "That is space left by deleted or rewritten objects, or gaps of alignment, or large attributes. " +
			f.adviceFor(Request{}),
	}
}

func oldFormat(f File) *fault {
	const manyAttributes, manyObjects = 64, 10_000
	if f.Superblock > 1 || len(f.Objects) == 0 {
		return nil
	}
	var most Object
	for _, o := range f.Objects {
		// An object that tracks the order of its attributes has the newer header, with an index, in a file of any
		// format.
		if !o.OrdersAttributes && len(o.Attributes) > len(most.Attributes) {
			most = o
		}
	}
	var evidence string
	switch {
	case len(most.Attributes) >= manyAttributes:
		evidence = fmt.Sprintf("%s has %s attributes, which this format searches one by one.", most.Name,
			units.Count(float64(len(most.Attributes))))
	case len(f.Objects) >= manyObjects:
		evidence = fmt.Sprintf("It has %s objects.", units.Count(float64(len(f.Objects))))
	default:
		return nil
	}
	return &fault{evidence: evidence, advice: "Newer formats have an index, but older readers cannot open them. " +
		f.adviceFor(Request{LatestFormat: true})}
}

// SlowReads words the ways of reading a dataset that move far more than they want.
func (o Object) SlowReads() (ways []string) {
	const slow, pageBytes, cacheBytes = 16, 4 << 10, 1 << 20
	for axis, length := range o.Dims {
		if len(o.Dims) < 2 || length < slow || o.BytesOf(o.Dims) < muchBytes {
			continue
		}
		line, slice := slices.Repeat([]float64{1}, len(o.Dims)), slices.Clone(o.Dims)
		line[axis], slice[axis] = length, 1
		shapes := [][]float64{line}
		if len(o.Dims) > 2 {
			shapes = append(shapes, slice)
		}
		for _, shape := range shapes {
			moved := o.chunksUnder(shape) * o.BytesOf(o.Chunk)
			// A filtered or small chunk is read whole. Otherwise each piece is read by itself, and costs a page of the
			// file.
			if isReadWhole := o.Chunk != nil && (len(o.Filters) > 0 || o.BytesOf(o.Chunk) <= cacheBytes); !isReadWhole {
				moved = min(o.BytesOf(o.Dims), o.piecesOf(shape)*pageBytes)
			}
			if moved >= slow*o.BytesOf(shape) && moved >= muchBytes {
				ways = append(ways, fmt.Sprintf("%s moves %s for %s", units.Shape(shape), units.Bytes(moved),
					units.Bytes(o.BytesOf(shape))))
			}
		}
	}
	return ways
}

// piecesOf counts the pieces of a selection in a contiguous dataset.
func (o Object) piecesOf(shape []float64) float64 {
	pieces, joined := 1.0, true
	for i, extent := range slices.Backward(shape) {
		if !joined {
			pieces *= extent
		}
		joined = joined && extent == o.Dims[i]
	}
	return pieces
}
