package profile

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

var ncoOperators = strings.Fields("ncap2 ncbo ncdiff ncea ncecat nces ncflint ncks ncpdq ncra ncrcat ncwa")

// UsesNetCDF reports that netCDF's library has opened the files.
func (o *Observation) UsesNetCDF() bool { return strings.HasPrefix(o.Caller, "libnetcdf") }

// CallsDirectly reports a program that calls HDF5 itself, or through a binding that makes no flush of its own.
func (o *Observation) CallsDirectly() bool {
	isBinding := strings.HasPrefix(o.Caller, "libhdf5") && !strings.Contains(o.Caller, "_hl")
	return !o.UsesNetCDF() && (o.Wrapper == "h5py" || o.Wrapper == "" && (o.Caller == "" || isBinding))
}

// fortranPlace matches a line of Fortran, and without debug information a procedure as gfortran or Intel's names it.
var fortranPlace = regexp.MustCompile(`(?i:\.f(or|pp|tn|\d\d)?):\d+$|^(MAIN__|__\w+_MOD_\w+|[a-z]\w*[a-z\d]_) in `)

// Interface tells it from the command, the library that opened the files, and the places in the source.
func (o *Observation) Interface(argv []string) Interface {
	var command, source string
	if len(argv) > 0 {
		command = filepath.Base(argv[0])
	}
	if len(o.Sites) > 0 {
		source, _, _ = strings.Cut(strings.ToLower(filepath.Ext(o.Sites[0].Place)), ":")
	}
	byWrapper := map[string]Interface{
		"h5py": H5py, "netCDF4": NetCDFPython, "xarray": Xarray, "tables": PyTables, "pandas": Pandas,
	}
	if source == "" && strings.HasPrefix(command, "python") {
		source = ".py" // no place is known
	}
	isNetCDF := o.UsesNetCDF()
	isFortran := len(o.Sites) > 0 && fortranPlace.MatchString(o.Sites[0].Place)
	switch {
	case command == "nccopy":
		return Nccopy
	case slices.Contains(ncoOperators, command):
		return NCO
	case o.Wrapper == "xarray" && !isNetCDF:
		return H5py // through h5netcdf, which has no cache of netCDF's
	case byWrapper[o.Wrapper] != Unknown && (o.Wrapper == "xarray" || !isNetCDF):
		return byWrapper[o.Wrapper]
	case isNetCDF && source == ".py":
		return NetCDFPython
	case isNetCDF && isFortran:
		return NetCDFFortran
	case isNetCDF:
		return NetCDF
	case source == ".py":
		return H5py
	case strings.Contains(o.Caller, "fortran"), isFortran:
		return Fortran
	case strings.Contains(o.Caller, "_cpp"):
		return CPlusPlus
	}
	return C
}
