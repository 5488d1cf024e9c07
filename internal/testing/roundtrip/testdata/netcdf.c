/* netCDF's C library. */
#include <netcdf.h>

#include "cases.h"

enum { STEPS_IN_TIME = 6, CELLS = 2000 };
static double values[CELLS];
static int file, dimensions[2];

static void create(int format) {
  OK(nc_create("a.nc", NC_NETCDF4 | format, &file));
  OK(nc_def_dim(file, "time", NC_UNLIMITED, &dimensions[0]));
  OK(nc_def_dim(file, "cell", CELLS, &dimensions[1]));
}

static int define(int group, const char *name, nc_type type, int rank) {
  int variable;
  OK(nc_def_var(group, name, type, rank, dimensions, &variable));
  return variable;
}

static void put_step(int group, int variable, size_t step, enum data kind) {
  fill(values, CELLS, kind);
  OK(nc_put_vara_double(group, variable, (size_t[]){step, 0}, (size_t[]){1, CELLS}, values));
}

CASE(records, "quick") {
  create(0);
  int time = define(file, "time", NC_DOUBLE, 1), tas = define(file, "tas", NC_FLOAT, 2);
  OK(nc_put_att_text(file, tas, "units", 1, "K"));
  for (size_t step = 0; step < STEPS_IN_TIME; step++) {
    OK(nc_put_var1_double(file, time, &step, values));
    put_step(file, tas, step, STEPS);
    OK(nc_sync(file));
  }
  OK(nc_close(file));
}

CASE(read_strided, "after=records") {
  int tas;
  OK(nc_open("a.nc", NC_NOWRITE, &file));
  OK(nc_inq_varid(file, "tas", &tas));
  OK(nc_get_vars_double(file, tas, (size_t[]){0, 5}, (size_t[]){3, 100}, (ptrdiff_t[]){2, 10}, values));
  OK(nc_close(file));
}

CASE(append_and_redefine, "after=records") {
  int tas;
  OK(nc_open("a.nc", NC_WRITE, &file));
  OK(nc_inq_varid(file, "tas", &tas));
  put_step(file, tas, STEPS_IN_TIME, STEPS);
  OK(nc_redef(file));
  OK(nc_rename_var(file, tas, "temperature"));
  OK(nc_put_att_text(file, NC_GLOBAL, "history", 8, "appended"));
  OK(nc_close(file));
}

CASE(string_variable, "") {
  const char *stations[] = {"oslo", "bern", "rome"}, *missing = "unknown";
  char *copies[3];
  create(0);
  int station = define(file, "station", NC_STRING, 1);
  OK(nc_def_var_fill(file, station, NC_FILL, &missing));
  OK(nc_put_att_string(file, NC_GLOBAL, "sources", 3, stations));
  OK(nc_put_vara_string(file, station, (size_t[]){0}, (size_t[]){3}, stations));
  OK(nc_get_var_string(file, station, copies));
  OK(nc_free_string(3, copies));
  OK(nc_close(file));
}

CASE(compressed_classic_model, "") {
  const char *names[] = {"no", "no2", "no3"};
  int variables[3];
  create(NC_CLASSIC_MODEL);
  for (int i = 0; i < 3; i++) OK(nc_def_var_deflate(file, variables[i] = define(file, names[i], NC_DOUBLE, 2), 1, 1, 2));
  OK(nc_enddef(file));
  for (size_t step = 0; step < STEPS_IN_TIME; step++)
    for (int i = 0; i < 3; i++) put_step(file, variables[i], step, i);
  OK(nc_close(file));
}

CASE(groups, "") {
  int ocean, deep;
  create(0);
  OK(nc_def_grp(file, "ocean", &ocean));
  OK(nc_def_grp(ocean, "deep", &deep));
  put_step(deep, define(deep, "salt", NC_SHORT, 2), 2, STEPS);
  OK(nc_close(file));
}
