// Package roundtrip has only tests. They record small programs, replay each trace under the recorder, and require equal
// calls and equal files. They assert nothing about time.
//
// A source file in testdata holds many cases, and its argument chooses one. The words beside a case's name are its
// traits:
//
//	quick          it runs without the build tag roundtrip
//	hdf5=1.14      the least release that has its calls
//	ranks=3        it starts under MPI
//	after=NAME     that case of the same file makes its inputs, unrecorded
//	oracle         it prints the transfers that it expects of itself
//	wheel          it imports a copy of h5py that is laid out as a wheel
//	deepbind       it loads HDF5 with RTLD_DEEPBIND, which the sanitizers refuse
//
// To run one case and keep its traces and files:
//
//	scripts/with-hdf5 go test -tags hdf5_flags,roundtrip ./internal/testing/roundtrip \
//		-run 'RoundTrip/datasets.c/strided$' -keep /tmp/cases
package roundtrip
