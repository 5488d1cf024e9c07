/* Groups, links and attributes, with the calls of old releases. */
#include "hdf5_cases.h"

static hid_t file_with_tree(void) {
  hid_t file = new_file("a.h5"), group = new_group(file, "g"), x = new_vector(group, "x");
  WRITE(x, DOUBLE, values);
  OK(H5Aclose(H5Acreate2(x, "scale", DOUBLE, line_of(1), DEFAULT, DEFAULT)));
  OK(H5Dclose(x));
  OK(H5Dclose(new_vector(group, "y")));
  OK(H5Gclose(group));
  return file;
}

static void read_and_close(hid_t dataset) {
  READ(dataset, DOUBLE, values);
  OK(H5Oclose(dataset));
}

CASE(intermediate_groups, "") {
  hid_t file = new_file("a.h5"), links = new_list(H5P_LINK_CREATE);
  OK(H5Pset_create_intermediate_group(links, 1));
  OK(H5Pset_char_encoding(links, H5T_CSET_UTF8));
  hid_t x = OK(H5Dcreate2(file, "a/b c/größe/x", DOUBLE, line_of(N), links, DEFAULT, DEFAULT));
  WRITE(x, DOUBLE, values);
  finish(x, file);
}

CASE(links, "quick") {
  hid_t file = file_with_tree();
  OK(H5Lcreate_soft("/g/x", file, "soft", DEFAULT, DEFAULT));
  OK(H5Lcreate_soft("/nowhere", file, "dangling", DEFAULT, DEFAULT));
  OK(H5Lcreate_hard(file, "g/x", H5L_SAME_LOC, "hard", DEFAULT, DEFAULT));
  OK(H5Lcopy(file, "hard", file, "again", DEFAULT, DEFAULT));
  OK(H5Lmove(file, "g/y", file, "y", DEFAULT, DEFAULT));
  OK(H5Ldelete(file, "hard", DEFAULT));
  REQUIRE(H5Lexists(file, "hard", DEFAULT) == 0);
  read_and_close(open_dataset(file, "soft"));
  OK(H5Fclose(file));
}

CASE(external_link, "") {
  OK(H5Fclose(file_with_tree()));
  hid_t file = new_file("b.h5");
  OK(H5Lcreate_external("a.h5", "/g", file, "there", DEFAULT, DEFAULT));
  hid_t y = open_dataset(file, "there/y");
  WRITE(y, DOUBLE, values);
  finish(y, file);
}

CASE(follow_external_link, "after=external_link") {
  hid_t file = OK(H5Fopen("b.h5", H5F_ACC_RDONLY, DEFAULT));
  read_and_close(open_dataset(file, "there/x"));
  OK(H5Fclose(file));
}

CASE(mount, "quick") {
  hid_t child = file_with_tree(), parent = new_file("b.h5");
  OK(H5Gclose(new_group(parent, "mounted")));
  OK(H5Fmount(parent, "mounted", child, DEFAULT));
  read_and_close(open_dataset(parent, "mounted/g/x"));
  OK(H5Dclose(new_vector(parent, "mounted/in_the_child")));
  OK(H5Funmount(parent, "mounted"));
  OK(H5Dclose(new_vector(parent, "mounted/in_the_parent")));
  OK(H5Fclose(child));
  OK(H5Fclose(parent));
}

CASE(old_link_calls, "quick") {
  char target[32];
  hid_t file = file_with_tree(), group = OK(H5Gopen1(file, "g"));
  OK(H5Gmove2(group, "x", file, "moved"));
  OK(H5Gmove(file, "g/y", "g/z"));
  OK(H5Glink2(file, "moved", H5G_LINK_HARD, group, "hard"));
  OK(H5Glink(file, H5G_LINK_SOFT, "moved", "soft"));
  OK(H5Gget_linkval(file, "soft", sizeof target, target));
  OK(H5Gunlink(file, "moved"));
  read_and_close(OK(H5Dopen1(group, "hard")));
}

CASE(old_creation_calls, "") {
  hid_t file = new_file("a.h5"), group = OK(H5Gcreate1(file, "g", 64)), type = OK(H5Tcopy(DOUBLE));
  hid_t x = OK(H5Dcreate1(group, "x", DOUBLE, H5Screate_simple(1, DIMS(10), DIMS(N)), chunks_of(1, DIMS(10))));
  OK(H5Dextend(x, DIMS(N)));
  WRITE(x, DOUBLE, values);
  OK(H5Aclose(H5Acreate1(x, "scale", DOUBLE, line_of(1), DEFAULT)));
  OK(H5Awrite(H5Aopen_name(x, "scale"), DOUBLE, values));
  OK(H5Aread(H5Aopen_idx(x, 0), DOUBLE, values));
  OK(H5Tcommit1(file, "real", type));
  OK(H5Tclose(H5Topen1(file, "real")));
}

CASE(old_listing_calls, "") {
  hid_t file = file_with_tree(), group = OK(H5Gopen1(file, "g"));
  hsize_t count;
  OK(H5Gget_num_objs(group, &count));
  for (hsize_t i = 0; i < count; i++) {
    char name[32];
    H5G_stat_t status;
    OK(H5Gget_objname_by_idx(group, i, name, sizeof name));
    REQUIRE(H5Gget_objtype_by_idx(group, i) == H5G_DATASET);
    OK(H5Gget_objinfo(group, name, 1, &status));
  }
}

CASE(comments, "") {
  char text[64];
  hid_t file = file_with_tree(), x = open_dataset(file, "g/x");
  OK(H5Oset_comment(x, "in metres"));
  OK(H5Oset_comment_by_name(file, "g/y", "in seconds", DEFAULT));
  OK(H5Gset_comment(file, "g", "the first run"));
  OK(H5Oget_comment(x, text, sizeof text));
  OK(H5Gget_comment(file, "g", sizeof text, text));
  finish(x, file);
}

CASE(copy_objects, "") {
  hid_t from = file_with_tree(), to = new_file("b.h5"), options = new_list(H5P_OBJECT_COPY);
  OK(H5Ocopy(from, "g", to, "whole", DEFAULT, DEFAULT));
  OK(H5Pset_copy_object(options, H5O_COPY_WITHOUT_ATTR_FLAG));
  OK(H5Ocopy(from, "g/x", to, "bare", options, DEFAULT));
  read_and_close(open_dataset(to, "whole/x"));
}

static herr_t read_link(hid_t group, const char *name, const H5L_info_t *info, void *stops) {
  (void)info;
  read_and_close(open_dataset(group, name));
  return stops != NULL;
}

CASE(reads_inside_iteration, "quick") {
  hid_t file = file_with_tree(), group = OK(H5Gopen2(file, "g", DEFAULT));
  OK(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, NULL, read_link, NULL));
  OK(H5Literate(group, H5_INDEX_NAME, H5_ITER_DEC, NULL, read_link, "stop at the first"));
  OK(H5Lvisit_by_name(file, "g", H5_INDEX_NAME, H5_ITER_INC, read_link, NULL, DEFAULT));
}

CASE(creation_order, "") {
  hid_t file = OK(H5Fcreate("a.h5", H5F_ACC_TRUNC, DEFAULT, latest_format())), creation = new_list(H5P_GROUP_CREATE);
  OK(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  hid_t group = OK(H5Gcreate2(file, "g", DEFAULT, creation, DEFAULT));
  for (char name[] = "z"; name[0] >= 'a'; name[0]--) OK(H5Dclose(new_vector(group, name)));
  OK(H5Ldelete_by_idx(group, ".", H5_INDEX_CRT_ORDER, H5_ITER_INC, 3, DEFAULT));
  H5L_info_t info;
  OK(H5Lget_info_by_idx(group, ".", H5_INDEX_CRT_ORDER, H5_ITER_INC, 0, &info, DEFAULT));
  read_and_close(OK(H5Oopen_by_idx(group, ".", H5_INDEX_CRT_ORDER, H5_ITER_DEC, 1, DEFAULT)));
}

CASE(open_by_address, "") {
  hid_t file = file_with_tree();
  H5L_info_t info;
  OK(H5Lget_info(file, "g/x", &info, DEFAULT));
#if H5_VERSION_GE(1, 12, 0)
  read_and_close(OK(H5Oopen_by_token(file, info.u.token)));
#else
  read_and_close(OK(H5Oopen_by_addr(file, info.u.address)));
#endif
}

static herr_t read_attribute(hid_t object, const char *name, const H5A_info_t *info, void *buffer) {
  (void)info;
  hid_t attribute = OK(H5Aopen(object, name, DEFAULT));
  OK(H5Aread(attribute, DOUBLE, buffer));
  return H5Aclose(attribute);
}

CASE(attributes, "") {
  hid_t file = file_with_tree(), x = open_dataset(file, "g/x");
  for (char name[] = "a"; name[0] <= 't'; name[0]++) {
    hid_t attribute = OK(H5Acreate_by_name(file, "g/x", name, H5T_NATIVE_FLOAT, line_of(4), DEFAULT, DEFAULT, DEFAULT));
    OK(H5Awrite(attribute, DOUBLE, values));
    OK(H5Aclose(attribute));
  }
  OK(H5Arename(x, "a", "first"));
  OK(H5Adelete(x, "b"));
  OK(H5Adelete_by_idx(x, ".", H5_INDEX_NAME, H5_ITER_INC, 2, DEFAULT));
  REQUIRE(H5Aexists(x, "b") == 0);
  OK(H5Aiterate2(x, H5_INDEX_NAME, H5_ITER_INC, NULL, read_attribute, values));
  finish(x, file);
}

CASE(shared_identifier, "") {
  hid_t file = file_with_tree(), x = open_dataset(file, "g/x");
  OK(H5Iinc_ref(x));
  OK(H5Dclose(x));
  READ(x, DOUBLE, values);
  OK(H5Fclose(H5Iget_file_id(x)));
  OK(H5Idec_ref(x));
  OK(H5Fclose(file));
}
