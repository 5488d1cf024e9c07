// Package stored says how an HDF5 or netCDF-4 file keeps its objects, what is wrong with that, and which command makes
// a better copy without losing anything. It reads no data, and knows of no program, so its findings have no cost.
package stored

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
)

// A File has its objects in the order of their names.
type File struct {
	Name  string
	Bytes float64
	// Superblock is the version of its format: 0 and 1 are the oldest.
	Superblock int
	// UserBlock is a hash of what lies before the superblock, or "" if nothing does.
	UserBlock string
	Objects   []Object
}

// An Object is what one link leads to. It is a dataset if it has ElementBytes.
type Object struct {
	Name string
	// Address is the same for all names of one object. A soft or external link has a Target instead.
	Address uint64
	Target  string
	// Order is its place among the links of its group, if that tracks their creation.
	Order *int64
	// Attributes are in the order of their creation if the object OrdersAttributes, and else in that of their names.
	Attributes       []Attribute
	OrdersAttributes bool `json:"orders_attributes"`
	HasComment       bool `json:"has_comment"`
	Unreadable       bool
	// Limits are the largest sizes that Dims can grow to.
	Dims, Limits, Chunk []float64
	ElementBytes        float64 `json:"element_bytes"`
	StoredBytes         float64 `json:"stored_bytes"`
	// StoredChunks is nil where HDF5 is too old to count them.
	StoredChunks *float64 `json:"stored_chunks"`
	// InHeap: its elements point into the file's heap, as those of variable length do. StoredBytes leaves the heap out.
	InHeap bool `json:"in_heap"`
	// External: it is a link to another file, or a dataset whose values lie in one.
	Virtual, External bool
	Filters           []Filter
	// Type and Fill are hashes. Fill is "" for HDF5's default.
	Type, Fill string
	NamedType  bool `json:"named_type"`
	References References
}

// An Attribute has a hash of its type.
type Attribute struct {
	Name, Type string
	References References
}

// References is the kind that a type holds. The numbers are those of hdf5lab-describe.
type References int

// The kinds. OtherReferences are those of HDF5 1.12, and any that lie deeper in a type.
const (
	NoReferences References = iota
	ToObjects
	ToRegions
	ObjectsInAType
	OtherReferences
)

// A Filter has HDF5's number for it, and its first parameter. Missing: the HDF5 that described the file cannot run it.
type Filter struct {
	ID, Level int
	Missing   bool
}

// The numbers of some filters.
const (
	deflate, shuffle, fletcher32, szip, nBit, scaleOffset = 1, 2, 3, 4, 5, 6
	bzip2, lzf, blosc, lz4, bitshuffle, zstandard         = 307, 32000, 32001, 32004, 32008, 32015
)

// keepsValues is false for a filter that may be lossy, so that encoding the data again may change its values.
func (f Filter) keepsValues() bool {
	return slices.Contains([]int{deflate, shuffle, fletcher32, szip, nBit, bzip2, lzf, blosc, lz4, bitshuffle, zstandard},
		f.ID)
}

const signature = "\x89HDF\r\n\x1a\n"

// Superblock returns the version of an HDF5 file's superblock.
func Superblock(file io.ReaderAt) (version int, isHDF5 bool) {
	version, _, isHDF5 = findSuperblock(file)
	return version, isHDF5
}

// The superblock lies at the start, or after a user block of 512 bytes times a power of two.
func findSuperblock(file io.ReaderAt) (version int, at int64, found bool) {
	head := make([]byte, len(signature)+1)
	for ; at < 1<<40; at = max(512, 2*at) {
		if _, err := file.ReadAt(head, at); err != nil {
			break
		} else if bytes.HasPrefix(head, []byte(signature)) {
			return int(head[len(signature)]), at, true
		}
	}
	return 0, 0, false
}

// Read examines a file. describe returns what hdf5lab-describe prints of it.
func Read(name string, describe func(name string) (string, error)) (f File, err error) {
	file, err := usertext.Open(name)
	if err != nil {
		return f, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return f, err
	}
	version, userBytes, _ := findSuperblock(file)
	f = File{Name: name, Bytes: float64(info.Size()), Superblock: version}
	if userBytes > 0 {
		hash := sha256.New()
		if _, err := io.CopyN(hash, file, userBytes); err != nil {
			return f, err
		}
		f.UserBlock = hex.EncodeToString(hash.Sum(nil))
	}
	text, err := describe(name)
	if err == nil {
		f.Objects, err = parseObjects(text)
	}
	return f, err
}

func parseObjects(text string) (all []Object, err error) {
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var o Object
		if err := decoder.Decode(&o); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		if o.Name = path.Join("/", decodeName(o.Name)); len(o.Chunk) != len(o.Dims) {
			o.Chunk = nil
		}
		for i, a := range o.Attributes {
			o.Attributes[i].Name = decodeName(a.Name)
		}
		all = append(all, o)
	}
}

func decodeName(digits string) string {
	name, _ := hex.DecodeString(digits) // the program prints two digits for each byte
	return strings.ToValidUTF8(string(name), "\uFFFD")
}

func (o Object) isDataset() bool { return o.ElementBytes > 0 }

func (o Object) canGrow() bool { return !slices.Equal(o.Dims, o.Limits) }

func (o Object) hasChecksum() bool {
	return slices.ContainsFunc(o.Filters, func(f Filter) bool { return f.ID == fletcher32 })
}

func (o Object) lacksFilter() bool {
	return slices.ContainsFunc(o.Filters, func(f Filter) bool { return f.Missing })
}

func (f Filter) isPlugin() bool {
	const firstPlugin = 256
	return f.ID >= firstPlugin
}

// needsPlugin reports a filter that HDF5 has here, and may lack elsewhere.
func (o Object) needsPlugin() bool {
	return !o.lacksFilter() && slices.ContainsFunc(o.Filters, Filter.isPlugin)
}

func (o Object) hasAttribute(name string) bool {
	return slices.ContainsFunc(o.Attributes, func(a Attribute) bool { return a.Name == name })
}

// BytesOf is the size of an array of the dataset's elements.
func (o Object) BytesOf(shape []float64) float64 {
	bytes := o.ElementBytes
	for _, extent := range shape {
		bytes *= extent
	}
	return bytes
}

// chunksUnder counts the chunks that an aligned selection touches.
func (o Object) chunksUnder(shape []float64) float64 {
	chunks := 1.0
	for i, size := range o.Chunk {
		chunks *= math.Ceil(shape[i] / max(1, size))
	}
	return chunks
}
