// Package stored says how an HDF5 or netCDF-4 file keeps its objects, and what is wrong with that. It reads no data,
// and knows of no program, so its findings have no cost.
package stored

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"math"
	"path"
	"strings"
)

// A File has its objects in the order of their names.
type File struct {
	Name  string
	Bytes float64
	// Superblock is the version of its format: 0 and 1 are the oldest.
	Superblock int
	Objects    []Object
}

// An Object is a dataset if it has ElementBytes.
type Object struct {
	Name         string
	Attributes   float64
	Dims, Chunk  []float64
	ElementBytes float64 `json:"element_bytes"`
	StoredBytes  float64 `json:"stored_bytes"`
	// InHeap: its values are of variable length, and are not in StoredBytes.
	InHeap  bool `json:"in_heap"`
	Filters []Filter
}

// A Filter has HDF5's number for it, and its first parameter.
type Filter struct{ ID, Level int }

const signature = "\x89HDF\r\n\x1a\n"

// Superblock returns the version of an HDF5 file's. It lies at the start, or after a user block of 512 bytes times a
// power of two.
func Superblock(file io.ReaderAt) (version int, isHDF5 bool) {
	head := make([]byte, len(signature)+1)
	for at := int64(0); at < 1<<40; at = max(512, 2*at) {
		if _, err := file.ReadAt(head, at); err != nil {
			break
		} else if bytes.HasPrefix(head, []byte(signature)) {
			return int(head[len(signature)]), true
		}
	}
	return 0, false
}

// ParseObjects reads what hdf5lab-describe has printed.
func ParseObjects(text string) (all []Object, err error) {
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var o Object
		if err := decoder.Decode(&o); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		name, _ := hex.DecodeString(o.Name) // the program prints two digits for each byte
		if o.Name = path.Join("/", strings.ToValidUTF8(string(name), "\uFFFD")); len(o.Chunk) != len(o.Dims) {
			o.Chunk = nil
		}
		all = append(all, o)
	}
}

// BytesOf is the size of an array of the dataset's elements.
func (o Object) BytesOf(shape []float64) float64 {
	bytes := o.ElementBytes
	for _, extent := range shape {
		bytes *= extent
	}
	return bytes
}

// chunksUnder counts those that an aligned selection touches.
func (o Object) chunksUnder(shape []float64) float64 {
	chunks := 1.0
	for i, size := range o.Chunk {
		chunks *= math.Ceil(shape[i] / max(1, size))
	}
	return chunks
}
