package language

import "testing"

func TestTheSignsNameTheInterface(t *testing.T) {
	const netCDF = "libnetcdf.so.19"
	for signs, want := range map[Signs]Interface{
		{Place: "main.c:7"}:                                  C,
		{Caller: "libhdf5_cpp.so.103"}:                       CPlusPlus,
		{Place: "solver.F90:12"}:                             Fortran,
		{Place: "__io_MOD_dump in solver"}:                   Fortran,
		{Command: "/usr/bin/python3"}:                        H5py,
		{Wrapper: "xarray"}:                                  H5py,
		{Wrapper: "tables"}:                                  PyTables,
		{Caller: netCDF, Wrapper: "xarray"}:                  Xarray,
		{Caller: netCDF, Wrapper: "h5py", Place: "run.py:3"}: NetCDFPython,
		{Caller: netCDF, Place: "model.f:40"}:                NetCDFFortran,
		{Caller: netCDF, Place: "model.c:40"}:                NetCDF,
		{Caller: netCDF, Command: "bin/ncks"}:                NCO,
		{Caller: netCDF, Command: "nccopy"}:                  Nccopy,
	} {
		if got := signs.Interface(); got != want {
			t.Errorf("%+v is taken for %q, not %q", signs, got, want)
		}
	}
}
