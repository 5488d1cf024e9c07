/* The examples of advice for netCDF's C interface. Each goes in at its mark, so without them some names are unused. */
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *path = "data.h5";
static size_t n, columns = 16;
static double row[16], sum;
static int variable;

static void compute(double *to, size_t i) {
  for (size_t c = 0; c < columns; c++) to[c] = (i * 7 + c) % 1001;
}

static void use(const double *from, size_t count) {
  for (size_t i = 0; i < count; i++) sum = (long long)(sum * 3 + from[i]) % 1000003;
}

static void read_part(int file, size_t i) {
  nc_get_vara_double(file, variable, (size_t[]){i, 0}, (size_t[]){1, columns}, row);
  use(row, columns);
}

static void write_part(int file, size_t i) {
  compute(row, i);
  nc_put_vara_double(file, variable, (size_t[]){i, 0}, (size_t[]){1, columns}, row);
}

static void define_part(int file, size_t i) {
  char name[32];
  snprintf(name, sizeof name, "note%zu", i);
  nc_put_att_text(file, variable, name, strlen(name), name);
}

#define IS(text) (!strcmp(rewrite, text))

int main(int argc, char **argv) {
  const char *rewrite = argv[1], *mode = argv[2];
  int file, dims[2], is_line = IS("read-block");
  n = atoi(argv[argc - 1]);
  double *values = malloc(n * columns * sizeof *values);
  for (size_t i = 0; i < n; i++) compute(values + i * columns, i);
  if (!strcmp(mode, "show") || (!strcmp(mode, "run") && is_line)) {
    nc_open(path, NC_NOWRITE, &file);
    memset(values, 0, n * columns * sizeof *values);
    ptrdiff_t stride = columns;
    if (mode[0] == 's') {
      nc_get_var_double(file, variable, values);
    } else {
      // EXAMPLE read-block
    }
    use(values, n * columns);
    nc_close(file);
  } else if (!strcmp(mode, "run") && IS("keep-open")) {
    // EXAMPLE keep-open
  } else {
    nc_create(path, NC_NETCDF4, &file);
    nc_def_dim(file, "row", is_line ? n * columns : n, &dims[0]);
    nc_def_dim(file, "column", columns, &dims[1]);
    nc_def_var(file, "values", NC_DOUBLE, 2 - is_line, dims, &variable);
    if (mode[0] == 'm') {
      nc_put_var_double(file, variable, values);
    } else if (IS("define-once")) {
      nc_enddef(file);
      // EXAMPLE define-once
      nc_put_var_double(file, variable, values);
    } else if (IS("join")) {
      // EXAMPLE join
    } else {
      // EXAMPLE flush-less
    }
    nc_close(file);
  }
  printf("%.0f\n", sum);
}
