// Package language is the table of the languages and libraries through which programs use HDF5, and tells them apart.
package language

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An Interface is the language and library in which a program is written. Its words are the titles of snippets.
type Interface string

// The interfaces. Unknown is that of a program in which no HDF5 call was seen.
const (
	Unknown       Interface = ""
	C             Interface = "C"
	CPlusPlus     Interface = "C++"
	Fortran       Interface = "Fortran"
	H5py          Interface = "h5py"
	NetCDF        Interface = "netCDF C"
	NetCDFFortran Interface = "netCDF Fortran"
	NetCDFPython  Interface = "netCDF4"
	Xarray        Interface = "xarray"
	PyTables      Interface = "PyTables"
	Pandas        Interface = "pandas"
	NCO           Interface = "NCO"
	Nccopy        Interface = "nccopy"
)

// CompiledWrapperCallS is about what netCDF4 takes around each call of HDF5. It is compiled, so that time has no frame
// of Python's, and cannot be told from the program's own.
const CompiledWrapperCallS = 20e-6

var ncoOperators = strings.Fields("ncap2 ncbo ncdiff ncea ncecat nces ncflint ncks ncpdq ncra ncrcat ncwa")

// Signs are what a run shows of its program's interface. Any of them may be unknown, and is then "".
type Signs struct {
	// Command is the path of the program, or of its interpreter.
	Command string
	// Caller is the file name of the library that has opened the files, and Wrapper the Python package above it.
	Caller, Wrapper string
	// Place is the costliest place in the source: "file:line", or "function in object".
	Place string
}

// UsesNetCDF reports that netCDF's library has opened the files.
func (s Signs) UsesNetCDF() bool { return strings.HasPrefix(s.Caller, "libnetcdf") }

// CallsDirectly reports a program that calls HDF5 itself, or through a binding that makes no flush of its own.
func (s Signs) CallsDirectly() bool {
	isBinding := strings.HasPrefix(s.Caller, "libhdf5") && !strings.Contains(s.Caller, "_hl")
	return !s.UsesNetCDF() && (s.Wrapper == "h5py" || s.Wrapper == "" && (s.Caller == "" || isBinding))
}

// fortranPlace matches a line of Fortran, and without debug information a procedure as gfortran or Intel's names it.
var fortranPlace = regexp.MustCompile(`(?i:\.f(or|pp|tn|\d\d)?):\d+$|^(MAIN__|__\w+_MOD_\w+|[a-z]\w*[a-z\d]_) in `)

// Interface returns the interface that the signs point to.
func (s Signs) Interface() Interface {
	command := filepath.Base(s.Command)
	source, _, _ := strings.Cut(strings.ToLower(filepath.Ext(s.Place)), ":")
	byWrapper := map[string]Interface{
		"h5py": H5py, "netCDF4": NetCDFPython, "xarray": Xarray, "tables": PyTables, "pandas": Pandas,
	}
	if source == "" && strings.HasPrefix(command, "python") {
		source = ".py" // no place is known
	}
	isNetCDF := s.UsesNetCDF()
	isFortran := fortranPlace.MatchString(s.Place)
	switch {
	case command == "nccopy":
		return Nccopy
	case slices.Contains(ncoOperators, command):
		return NCO
	case s.Wrapper == "xarray" && !isNetCDF:
		return H5py // through h5netcdf, which has no cache of netCDF's
	case byWrapper[s.Wrapper] != Unknown && (s.Wrapper == "xarray" || !isNetCDF):
		return byWrapper[s.Wrapper]
	case isNetCDF && source == ".py":
		return NetCDFPython
	case isNetCDF && isFortran:
		return NetCDFFortran
	case isNetCDF:
		return NetCDF
	case source == ".py":
		return H5py
	case strings.Contains(s.Caller, "fortran"), isFortran:
		return Fortran
	case strings.Contains(s.Caller, "_cpp"):
		return CPlusPlus
	}
	return C
}
