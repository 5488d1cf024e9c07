/* Parallel netCDF-4, which turns collective metadata reads on. After a sync, rank 0 alone writes a variable. */
#include <mpi.h>
#include <netcdf.h>
#include <netcdf_par.h>
#include <stdio.h>

#define MUST(call) ((call) ? MPI_Abort(MPI_COMM_WORLD, 3) : 0)

int main(void) {
  static double values[100];
  int rank, file, x, time, field;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MUST(nc_create_par("out.nc", NC_NETCDF4, MPI_COMM_WORLD, MPI_INFO_NULL, &file));
  MUST(nc_def_dim(file, "x", 100, &x));
  MUST(nc_def_var(file, "time", NC_DOUBLE, 1, &x, &time));
  MUST(nc_def_var(file, "field", NC_DOUBLE, 1, &x, &field));
  MUST(nc_close(file));

  MUST(nc_open_par("out.nc", NC_WRITE, MPI_COMM_WORLD, MPI_INFO_NULL, &file));
  MUST(nc_inq_varndims(file, time, &x));
  MUST(nc_put_var_double(file, field, values));
  MUST(nc_sync(file));
  if (rank == 0) MUST(nc_put_var_double(file, time, values));
  MUST(nc_sync(file));
  MUST(nc_close(file));
  if (rank == 0) puts("done");
  return MPI_Finalize();
}
