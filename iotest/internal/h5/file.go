package h5

// #include "bind.h"
import "C"

// A File is an open HDF5 file.
type File struct{ id C.hid_t }

// Create makes a file, emptying one that exists.
func Create(name string, l Lists) File {
	return File{check(C.create_file(cString(name), l.FileCreate.id, l.FileAccess.id))}
}

// Open opens a file for reading.
func Open(name string, l Lists) File {
	return File{check(C.open_file(cString(name), l.FileAccess.id))}
}

// Close closes the file.
func (f File) Close() { check(C.H5Fclose(f.id)) }

// Hints returns what MPI_File_get_info says. The file must use the MPI-IO driver.
func (f File) Hints() map[string]string {
	var handle C.MPI_Info
	check(C.file_hints(f.id, &handle))
	info := Info{handle}
	defer info.Free()
	return info.hints()
}

// ListsInForce returns the lists that HDF5 holds for the file and one dataset of it, opened with the given lists.
func (f File) ListsInForce(dataset string, given Lists) Lists {
	id := check(C.H5Dopen2(f.id, cString(dataset), given.DatasetAccess.id))
	lists := Lists{
		FileCreate:    FileCreate{check(C.H5Fget_create_plist(f.id))},
		FileAccess:    FileAccess{check(C.H5Fget_access_plist(f.id))},
		LinkCreate:    LinkCreate{check(C.H5Pcopy(given.LinkCreate.id))},
		DatasetCreate: DatasetCreate{check(C.H5Dget_create_plist(id))},
		DatasetAccess: DatasetAccess{check(C.H5Dget_access_plist(id))},
		Transfer:      Transfer{check(C.H5Pcopy(given.Transfer.id))},
	}
	check(C.H5Dclose(id))
	return lists
}
