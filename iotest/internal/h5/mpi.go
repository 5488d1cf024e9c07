package h5

// #include "bind.h"
import "C"

import (
	"time"
	"unsafe"
)

// MPI's default error handler ends the job, so these calls have no failure to check.

// A Comm is an MPI communicator.
type Comm struct {
	Rank, Size int
	handle     C.MPI_Comm
}

func newComm(handle C.MPI_Comm) Comm {
	var rank, size C.int
	C.MPI_Comm_rank(handle, &rank)
	C.MPI_Comm_size(handle, &size)
	return Comm{int(rank), int(size), handle}
}

// Init starts MPI, which must come before any HDF5 call, and says whether threads may call it.
func Init() (world Comm, threaded bool) {
	var provided C.int
	C.MPI_Init_thread(nil, nil, C.MPI_THREAD_MULTIPLE, &provided)
	C.silence_errors()
	return newComm(C.comm_world()), provided == C.MPI_THREAD_MULTIPLE
}

// Finalize ends MPI, which closes HDF5 too.
func Finalize() { C.MPI_Finalize() }

// MPIVersion is the library's description of itself. It needs no Init.
func MPIVersion() string {
	var text [C.MPI_MAX_LIBRARY_VERSION_STRING]C.char
	var length C.int
	C.MPI_Get_library_version(&text[0], &length)
	return C.GoString(&text[0])
}

// MPILibraryPath is the shared library that provides MPI.
func MPILibraryPath() string { return C.GoString(C.mpi_library_path()) }

// forwardingTime lets the launcher forward a rank's last output. MPICH's mpiexec can act on an
// abort first and drop that output, and a rank cannot tell when it has arrived.
const forwardingTime = 250 * time.Millisecond

// Abort ends every rank.
func (c Comm) Abort(status int) {
	time.Sleep(forwardingTime)
	C.MPI_Abort(c.handle, C.int(status))
}

// Barrier waits for every rank.
func (c Comm) Barrier() { C.MPI_Barrier(c.handle) }

// Split returns the communicator of the ranks that give the same group.
func (c Comm) Split(group int) Comm {
	var handle C.MPI_Comm
	C.MPI_Comm_split(c.handle, C.int(group), C.int(c.Rank), &handle)
	return newComm(handle)
}

// OnNode returns the communicator of the ranks that share this one's memory.
func (c Comm) OnNode() Comm {
	var handle C.MPI_Comm
	C.MPI_Comm_split_type(c.handle, C.MPI_COMM_TYPE_SHARED, C.int(c.Rank), C.info_null(), &handle)
	return newComm(handle)
}

// Free releases a communicator made by Split or OnNode.
func (c Comm) Free() {
	handle := c.handle
	C.MPI_Comm_free(&handle)
}

// Broadcast returns rank 0's bytes on every rank.
func (c Comm) Broadcast(data []byte) []byte {
	length := C.int(len(data))
	C.MPI_Bcast(unsafe.Pointer(&length), 1, C.mpi_int(), 0, c.handle)
	shared := make([]byte, length+1)
	copy(shared, data)
	C.MPI_Bcast(unsafe.Pointer(&shared[0]), length, C.mpi_byte(), 0, c.handle)
	return shared[:length]
}

// Gather returns every rank's bytes, in rank order, on rank 0, and nothing elsewhere.
func (c Comm) Gather(data []byte) [][]byte {
	receivers := 1
	if c.Rank == 0 {
		receivers = c.Size
	}
	length, lengths, offsets := C.int(len(data)), make([]C.int, receivers), make([]C.int, receivers+1)
	C.MPI_Gather(unsafe.Pointer(&length), 1, C.mpi_int(), unsafe.Pointer(&lengths[0]), 1, C.mpi_int(), 0, c.handle)
	for i, n := range lengths {
		offsets[i+1] = offsets[i] + n
	}
	all := make([]byte, offsets[receivers]+1)
	data = append(data, 0) // so that it has an address even when empty
	C.MPI_Gatherv(unsafe.Pointer(&data[0]), length, C.mpi_byte(),
		unsafe.Pointer(&all[0]), &lengths[0], &offsets[0], C.mpi_byte(), 0, c.handle)
	if c.Rank != 0 {
		return nil
	}
	parts := make([][]byte, c.Size)
	for i := range parts {
		parts[i] = all[offsets[i]:offsets[i+1]]
	}
	return parts
}

// Info is a set of MPI-IO hints.
type Info struct{ handle C.MPI_Info }

// NewInfo holds the hints until Free. Without hints it is MPI_INFO_NULL.
func NewInfo(hints map[string]string) Info {
	handle := C.info_null()
	if len(hints) > 0 {
		C.MPI_Info_create(&handle)
	}
	for name, text := range hints {
		C.MPI_Info_set(handle, cString(name), cString(text))
	}
	return Info{handle}
}

// Free releases the hints.
func (i Info) Free() {
	if handle := i.handle; handle != C.info_null() {
		C.MPI_Info_free(&handle)
	}
}

func (i Info) hints() map[string]string {
	var count, found C.int
	var name [C.MPI_MAX_INFO_KEY + 1]C.char
	var text [C.MPI_MAX_INFO_VAL + 1]C.char
	hints := map[string]string{}
	C.MPI_Info_get_nkeys(i.handle, &count)
	for n := range count {
		C.MPI_Info_get_nthkey(i.handle, n, &name[0])
		C.MPI_Info_get(i.handle, &name[0], C.MPI_MAX_INFO_VAL-1, &text[0], &found)
		hints[C.GoString(&name[0])] = C.GoString(&text[0])
	}
	return hints
}
