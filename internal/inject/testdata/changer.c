/* Creates, appends to and updates files, a little at a time, so that it can be stopped at any point. The argument is
 * make, to write the files that it starts from; serial; or mpi. */
#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MUST(call) ((call) < 0 ? _exit(3) : (void)0)

enum { LENGTH = 8192, STEPS = 12 };
static double values[LENGTH];
static hid_t access_list = H5P_DEFAULT;

static void add(hid_t file, const char *name) {
  hid_t space = H5Screate_simple(1, (hsize_t[]){LENGTH}, NULL);
  hid_t dataset = H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  MUST(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  MUST(H5Dclose(dataset));
}

static void create(const char *name) {
  hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access_list);
  add(file, "d");
  MUST(H5Fclose(file));
}

static void change(int rank) {
  hid_t appended = H5Fopen("appended.h5", H5F_ACC_RDWR, access_list);
  hid_t updated = H5Fopen("updated", H5F_ACC_RDWR, access_list), dataset = H5Dopen2(updated, "d", H5P_DEFAULT);
  hid_t created = H5Fcreate("created.h5", H5F_ACC_EXCL, H5P_DEFAULT, access_list);
  MUST(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  MUST(H5Fflush(updated, H5F_SCOPE_LOCAL)); /* all ranks have read before one writes */
  for (int step = 0; step < STEPS; step++) {
    char name[16];
    snprintf(name, sizeof name, "step%d", step);
    values[step] += 1;
    add(appended, name);
    add(created, name);
    MUST(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    if (step == 3) create("overwritten.h5");
    if (step == 5 && rank == 0) MUST(rename("rotated.h5", "rotated.h5.1"));
    if (step == 7) create("next.tmp");
    if (step == 8 && rank == 0) MUST(rename("next.tmp", "rotated.h5"));
    if (step == 9 && rank == 0) MUST(remove("removed.h5"));
    usleep(10000);
  }
  MUST(H5Dclose(dataset));
  MUST(H5Fclose(appended) | H5Fclose(updated) | H5Fclose(created));
}

int main(int argc, char **argv) {
  const char *mode = argc > 1 ? argv[1] : "";
  int rank = 0;
  if (!strcmp(mode, "make")) {
    const char *names[] = {"appended.h5", "updated", "overwritten.h5", "rotated.h5", "removed.h5"};
    for (int i = 0; i < 5; i++) values[LENGTH - 1] = i, create(names[i]);
    return 0;
  }
  if (!strcmp(mode, "mpi")) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    access_list = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access_list, MPI_COMM_WORLD, MPI_INFO_NULL);
  }
  change(rank);
  return access_list == H5P_DEFAULT ? 0 : MPI_Finalize();
}
