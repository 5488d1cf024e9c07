/* Parallel netCDF-4. */
#include <mpi.h>
#include <netcdf.h>
#include <netcdf_par.h>

#include "cases.h"

static void write_steps(size_t steps, int mode) {
  static double values[500];
  int rank, file, dimensions[2], tas;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  OK(nc_create_par("a.nc", NC_NETCDF4, MPI_COMM_WORLD, MPI_INFO_NULL, &file));
  OK(nc_def_dim(file, "time", steps, &dimensions[0]));
  OK(nc_def_dim(file, "cell", 1000, &dimensions[1]));
  OK(nc_def_var(file, "tas", NC_FLOAT, 2, dimensions, &tas));
  OK(nc_enddef(file));
  OK(nc_var_par_access(file, tas, mode));
  for (size_t i = 0; i < 4; i++) OK(nc_put_vara_double(file, tas, (size_t[]){i, rank * 500}, (size_t[]){1, 500}, values));
  OK(nc_close(file));
  MPI_Finalize();
}

CASE(collective_records, "ranks=2") { write_steps(NC_UNLIMITED, NC_COLLECTIVE); }

CASE(independent, "ranks=2") { write_steps(4, NC_INDEPENDENT); }
