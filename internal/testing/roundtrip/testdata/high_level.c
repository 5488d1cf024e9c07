/* HDF5's high-level library, which makes the calls on the program's behalf. */
#include <hdf5_hl.h>

#include "hdf5_cases.h"

CASE(lite, "") {
  hid_t file = new_file("a.h5");
  OK(H5LTmake_dataset_double(file, "x", 2, DIMS(10, 100), values));
  OK(H5LTset_attribute_string(file, "x", "units", "K"));
  OK(H5LTread_dataset_double(file, "x", values));
  OK(H5Fclose(file));
}

CASE(table, "") {
  const char *names[] = {"time", "value"};
  size_t offsets[] = {0, 8}, sizes[] = {8, 8};
  hid_t file = new_file("a.h5"), types[] = {DOUBLE, DOUBLE};
  OK(H5TBmake_table("readings", file, "t", 2, 10, 16, names, offsets, types, 16, NULL, 0, values));
  for (int i = 0; i < 5; i++) OK(H5TBappend_records(file, "t", 3, 16, offsets, sizes, values));
  OK(H5TBread_records(file, "t", 4, 12, 16, offsets, sizes, values));
  OK(H5Fclose(file));
}

CASE(packet_table, "") {
  hid_t file = new_file("a.h5"), packets = OK(H5PTcreate(file, "packets", DOUBLE, 64, DEFAULT));
  for (int i = 0; i < 40; i++) OK(H5PTappend(packets, 5, values));
  OK(H5PTread_packets(packets, 10, 50, values));
  OK(H5PTclose(packets));
  OK(H5Fclose(file));
}

CASE(dimension_scales, "") {
  hid_t file = new_file("a.h5"), time = new_vector(file, "time"), x = new_vector(file, "x"), y = new_vector(file, "y");
  WRITE(time, DOUBLE, values);
  OK(H5DSset_scale(time, "time"));
  OK(H5DSattach_scale(x, time, 0));
  OK(H5DSattach_scale(y, time, 0));
  REQUIRE(H5DSis_attached(x, time, 0) > 0);
  OK(H5DSdetach_scale(y, time, 0));
}
