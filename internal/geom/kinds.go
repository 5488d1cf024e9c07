package geom

// These constants are in traces, and in the C code by way of `make generate`.

// MaxDims is the most dimensions that are followed.
const MaxDims = 8

// A SelectionKind says which of a Selection's fields are set.
type SelectionKind int

// The kinds. WholeDataset is H5S_ALL. The last three are irregular, and are measured by their corners.
const (
	WholeDataset SelectionKind = iota
	All
	None
	Regular
	Operations
	Points
	NotFollowed
)
