/* Drivers, and the properties and lifetime of files. */
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hdf5_cases.h"

static void write_and_close(hid_t file) {
  hid_t x = new_vector(file, "x");
  WRITE(x, DOUBLE, values);
  finish(x, file);
}

static void write_and_read(const char *name, hid_t creation, hid_t access) {
  write_and_close(OK(H5Fcreate(name, H5F_ACC_TRUNC, creation, access)));
  hid_t file = OK(H5Fopen(name, H5F_ACC_RDONLY, access)), x = open_dataset(file, "x");
  READ(x, DOUBLE, values);
  finish(x, file);
}

CASE(core_driver, "") {
  hid_t access = new_list(H5P_FILE_ACCESS);
  OK(H5Pset_fapl_core(access, 1 << 16, 1));
  write_and_read("a.h5", DEFAULT, access);
}

CASE(only_in_memory, "") {
  hid_t access = new_list(H5P_FILE_ACCESS);
  OK(H5Pset_fapl_core(access, 1 << 16, 0));
  write_and_close(OK(H5Fcreate("a.h5", H5F_ACC_TRUNC, DEFAULT, access)));
}

CASE(stdio_driver, "") {
  hid_t access = new_list(H5P_FILE_ACCESS);
  OK(H5Pset_fapl_stdio(access));
  write_and_read("a.h5", DEFAULT, access);
}

/* The members have no ending that the tests know, since h5dump cannot open one alone. */
CASE(family_driver, "") {
  hid_t access = new_list(H5P_FILE_ACCESS);
  OK(H5Pset_fapl_family(access, 4096, DEFAULT));
  write_and_read("a%d.member", DEFAULT, access);
}

CASE(split_driver, "") {
  hid_t access = new_list(H5P_FILE_ACCESS);
  OK(H5Pset_fapl_split(access, ".meta", DEFAULT, ".raw", DEFAULT));
  write_and_read("a", DEFAULT, access);
}

CASE(alignment_and_user_block, "") {
  hid_t creation = new_list(H5P_FILE_CREATE), access = new_list(H5P_FILE_ACCESS);
  OK(H5Pset_userblock(creation, 4096));
  OK(H5Pset_alignment(access, 1024, 4096));
  OK(H5Pset_meta_block_size(access, 8192));
  OK(H5Pset_sieve_buf_size(access, 1 << 20));
  write_and_read("a.h5", creation, access);
}

CASE(paged_space, "") {
  hid_t creation = new_list(H5P_FILE_CREATE);
  OK(H5Pset_file_space_strategy(creation, H5F_FSPACE_STRATEGY_PAGE, 1, 1));
  OK(H5Pset_file_space_page_size(creation, 8192));
  write_and_read("a.h5", creation, latest_format());
}

CASE(metadata_cache, "quick") {
  hid_t file = new_file("a.h5");
  H5AC_cache_config_t config = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
  OK(H5Fget_mdc_config(file, &config));
  config.set_initial_size = 1;
  config.initial_size = config.min_size = 8 << 20;
  OK(H5Fset_mdc_config(file, &config));
  write_and_close(file);
}

CASE(format_set_later, "") {
  hid_t file = new_file("a.h5");
  OK(H5Fset_libver_bounds(file, H5F_LIBVER_V110, H5F_LIBVER_LATEST));
  OK(H5Fset_dset_no_attrs_hint(file, 1));
  write_and_close(file);
}

CASE(swmr_writer, "") {
  hid_t file = OK(H5Fcreate("a.h5", H5F_ACC_TRUNC, DEFAULT, latest_format()));
  hid_t x = new_dataset(file, "x", DOUBLE, H5Screate_simple(1, DIMS(0), DIMS(H5S_UNLIMITED)), chunks_of(1, DIMS(10)));
  OK(H5Fstart_swmr_write(file));
  for (hsize_t at = 0; at < 100; at += 10) {
    OK(H5Dset_extent(x, DIMS(at + 10)));
    OK(H5Dwrite(x, DOUBLE, line_of(10), block_of(x, &at, DIMS(10)), DEFAULT, values));
    OK(H5Dflush(x));
  }
  finish(x, file);
}

CASE(swmr_reader, "after=swmr_writer") {
  hid_t file = OK(H5Fopen("a.h5", H5F_ACC_RDONLY | H5F_ACC_SWMR_READ, DEFAULT)), x = open_dataset(file, "x");
  OK(H5Drefresh(x));
  READ(x, DOUBLE, values);
  finish(x, file);
}

CASE(opened_twice, "") {
  hid_t file = new_file("a.h5"), again = OK(H5Freopen(file)), third = OK(H5Fopen("./a.h5", H5F_ACC_RDWR, DEFAULT));
  write_and_close(file);
  OK(H5Fflush(again, H5F_SCOPE_GLOBAL));
  OK(H5Fclose(again));
  hid_t x = open_dataset(third, "x");
  OK(H5Fclose(third));
  READ(x, DOUBLE, values);
  OK(H5Dclose(x));
}

CASE(strong_close, "") {
  hid_t access = new_list(H5P_FILE_ACCESS);
  OK(H5Pset_fclose_degree(access, H5F_CLOSE_STRONG));
  for (int i = 0; i < 2; i++) {
    hid_t file = OK(H5Fcreate("a.h5", H5F_ACC_TRUNC, DEFAULT, access));
    WRITE(new_vector(file, i ? "second" : "first"), DOUBLE, values);
    OK(H5Fclose(file));
  }
}

CASE(library_closed_and_opened, "") {
  WRITE(new_vector(new_file("a.h5"), "x"), DOUBLE, values);
  OK(H5close());
  write_and_read("b.h5", DEFAULT, DEFAULT);
}

CASE(changed_directory, "") {
  write_and_close(new_file("a.h5"));
  OK(mkdir("output", 0777));
  OK(chdir("output"));
  write_and_read("a.h5", DEFAULT, DEFAULT);
}

CASE(removed_and_made_again, "") {
  for (int i = 0; i < 2; i++) {
    write_and_close(OK(H5Fcreate("scratch.h5", H5F_ACC_EXCL, DEFAULT, DEFAULT)));
    OK(unlink("scratch.h5"));
  }
}

CASE(forked_workers, "quick") {
  const char *names[] = {"0.h5", "1.h5", "2.h5"};
  write_and_close(new_file("first.h5"));
  for (int i = 0; i < 3; i++) {
    if (OK(fork()) > 0) continue;
    write_and_close(new_file(names[i]));
    _exit(0);
  }
  for (int status; wait(&status) > 0;) REQUIRE(status == 0);
  for (int i = 0; i < 3; i++) {
    hid_t file = OK(H5Fopen(names[i], H5F_ACC_RDONLY, DEFAULT)), x = open_dataset(file, "x");
    READ(x, DOUBLE, values);
    finish(x, file);
  }
}
