//go:build !hdf5_flags

package h5

// This is Debian's layout. With the hdf5_flags tag, CGO_CFLAGS and CGO_LDFLAGS name the libraries
// instead; Go's build cache follows those, but not PKG_CONFIG_PATH.

// #cgo pkg-config: hdf5-openmpi
import "C"
