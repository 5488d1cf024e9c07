package trace

import (
	"slices"
	"strconv"
	"strings"

	"hdf5lab/internal/geom"
)

// An Argument has the fields of one letter. Texts has the content of each field that is a definition, in their order.
type Argument struct {
	Letter byte
	Fields []int64
	Texts  []string
}

// fieldCounts has the number of fields for each letter that has a fixed number.
var fieldCounts = [256]int64{
	'o': 1, 's': 2, 'f': 3, 'i': 1, 'l': 1, 't': TypeFields, 'T': 1 + TypeFields, 'p': 1, 'P': 1, 'a': AccessFields,
	'd': ListFields, 'b': BufferFields, 'v': 1, 'c': 1, 'R': 2, 'q': 2, 'C': 1,
}

// definitions returns the places of the fields that are definitions.
func (a Argument) definitions() []int {
	switch a.Letter {
	case 's', 'f', 't', 'p', 'P', 'd', 'C':
		return []int{0}
	case 'T':
		return []int{1}
	case 'a':
		return []int{AccessDefinition, AccessMembers, AccessHints}
	case 'S':
		if kind := geom.SelectionKind(a.Fields[0]); kind == geom.Operations || kind == geom.Points {
			return []int{2 + int(max(0, a.Fields[1]))}
		}
	}
	return nil
}

// Dims returns the dimensions in an argument with the letter e or D.
func (a Argument) Dims() []int64 { return a.Fields[1:][:max(0, a.Fields[0])] }

// Most returns the maximum dimensions in an argument with the letter e.
func (a Argument) Most() []int64 { return a.Fields[1+len(a.Dims()):] }

// IsSimple reports an extent that has dimensions, or is a scalar.
func (a Argument) IsSimple() bool { return a.Fields[0] >= 0 }

// Type returns the datatype in an argument with the letter t or T.
func (a Argument) Type() Type {
	own := a.Fields[len(a.Fields)-TypeFields:]
	return Type{a.Texts[0], own[TypeBytes], own[TypeMembers]}
}

// Text returns the name in an argument with the letter s or f.
func (a Argument) Text() string { return nameOf(a.Texts[0], a.Fields[1]) }

// nameOf restores a recorded name: it puts the name's last run of digits back where the pattern has a zero byte.
func nameOf(pattern string, number int64) string {
	if number < NameWidths {
		return pattern
	}
	before, after, _ := strings.Cut(pattern, "\x00")
	digits := strconv.FormatInt(number/NameWidths-1, 10)
	return before + strings.Repeat("0", max(0, int(number%NameWidths)-len(digits))) + digits + after
}

// Extent returns a dataspace as an argument.
func Extent(dims, most []int64) Argument {
	return Argument{Letter: 'e', Fields: slices.Concat([]int64{int64(len(dims))}, dims, most)}
}

// Sizes returns one size for each dimension as an argument.
func Sizes(dims []int64) Argument {
	return Argument{Letter: 'D', Fields: slices.Concat([]int64{int64(len(dims))}, dims)}
}

// Name returns a name as an argument.
func Name(name string) Argument { return Argument{'s', []int64{1, 0}, []string{name}} }

// H5P_DEFAULT as an argument, and as a dataset creation list.
var (
	DefaultList         = Argument{'p', []int64{0}, []string{""}}
	DefaultCreationList = Argument{'P', []int64{0}, []string{""}}
)

// Integers returns an argument for each value.
func Integers(values ...int64) (all []Argument) {
	for _, value := range values {
		all = append(all, Argument{Letter: 'l', Fields: []int64{value}})
	}
	return all
}

// storageFlags pairs each flag of a description with the field that it stands for.
func (d *Dataset) storageFlags() [10]storageFlag {
	return [...]storageFlag{
		{StorageKnown, &d.Known}, {StorageFiltered, &d.Filtered}, {StorageLossless, &d.Lossless},
		{StorageFills, &d.Fills}, {StorageLarge, &d.Large}, {StorageCreated, &d.Created}, {StorageGrows, &d.Grows},
		{StorageVirtual, &d.Virtual}, {StorageBigEndian, &d.BigEndian}, {StorageOtherFilters, &d.HasOtherFilters},
	}
}

type storageFlag struct {
	bit   int64
	isSet *bool
}

// Describing returns the arguments of the Description of a dataset.
func Describing(d Dataset) []Argument {
	storage := d.Gzip << StorageGzipShift
	for _, flag := range d.storageFlags() {
		if *flag.isSet {
			storage |= flag.bit
		}
	}
	if d.Chunk != nil {
		storage |= StorageChunked
	}
	return slices.Concat([]Argument{Name(d.Path)}, Integers(storage, d.TypeClass, d.ElementBytes, d.Members, d.CacheBytes),
		[]Argument{Sizes(d.Dims), Sizes(d.Chunk)})
}
