// Package h5 binds the HDF5 and MPI calls that the benchmark makes. It converts, calls and checks,
// and decides nothing. It must be used from the main thread only.
//
// A failed call leaves the other ranks waiting, so there is nothing to do but end them all.
// Wrappers therefore panic with the failure, and Catch turns that into an error in one place.
package h5

// #cgo CFLAGS: -O3
// #cgo LDFLAGS: -ldl
// #include "bind.h"
import "C"

import (
	"fmt"
	"runtime"
	"unsafe"
)

func init() { runtime.LockOSThread() }

type failure string

func (f failure) Error() string { return string(f) }

// Catch runs work and returns the HDF5 or MPI failure that stopped it, or else work's own error.
func Catch(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause
		default:
			panic(cause)
		}
	}()
	return work()
}

func check[T ~int32 | ~int64](status T) T {
	if status < 0 {
		var stack [4096]C.char
		C.error_stack(&stack[0], C.size_t(len(stack)))
		panic(failure("HDF5 failed:" + C.GoString(&stack[0])))
	}
	return status
}

// cString returns text that C may read for the length of one call.
func cString(text string) *C.char {
	return (*C.char)(unsafe.Pointer(&append([]byte(text), 0)[0]))
}

func extents(shape []int64) *C.hsize_t {
	converted := make([]C.hsize_t, len(shape))
	for i, extent := range shape {
		converted[i] = C.hsize_t(extent)
	}
	return &converted[0]
}

// Version is the release of the HDF5 library that is loaded.
func Version() string {
	var major, minor, patch C.uint
	check(C.H5get_libversion(&major, &minor, &patch))
	return fmt.Sprintf("%d.%d.%d", major, minor, patch)
}

// BuildSettings is the library's own account of how it was built.
func BuildSettings() string { return C.GoString(C.build_settings()) }

// Features tells which of the optional parts of HDF5 are present.
func Features() map[string]bool {
	C.silence_errors()
	return map[string]bool{
		"async": bool(C.have_async()), "direct": bool(C.have_direct()), "subfiling": bool(C.have_subfiling()),
		"gzip": bool(C.can_encode(C.H5Z_FILTER_DEFLATE)), "szip": bool(C.can_encode(C.H5Z_FILTER_SZIP)),
		"parallel-filters": bool(C.have_parallel_filters()),
	}
}

// Exit leaves through C's exit, whose handlers Go's own exit would skip; profilers rely on them.
func Exit(status int) { C.exit(C.int(status)) }
