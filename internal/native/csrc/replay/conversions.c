/* Gives HDF5 the conversions that it lacks, and that h5py registers for itself: from integers to enums, between bit
 * fields and numbers of one size, and between strings of fixed and of variable length. A transfer that has failed in
 * the program is not replayed, so they change no other. */
#include "replay.h"

#include <stdlib.h>

__thread const struct functions *calling;

/* The state of a conversion starts with the step that it is asked for. */
enum step { BEGIN, CONVERT };

static int to_enum(hid from, hid to, const enum step *step, size_t count, size_t stride, size_t background_stride,
                   void *buffer, void *background, hid list) {
  (void)background_stride;
  if (*step != CONVERT) return 0;
  hid base = calling->H5Tget_super(to);
  int status = 0;
  /* The members of a compound lie apart, and are converted one by one. */
  for (size_t i = 0; i < (stride ? count : 1) && status >= 0; i++)
    status = calling->H5Tconvert(from, base, stride ? 1 : count, (char *)buffer + i * stride, background, list);
  calling->H5Tclose(base);
  return status;
}

static int keep_bits(hid from, hid to, const enum step *step) {
  return *step == BEGIN && calling->H5Tget_size(from) != calling->H5Tget_size(to) ? -1 : 0;
}

/* The buffer is converted in place, so elements that grow are taken from its end. */
static int between_strings(hid from, hid to, const enum step *step, size_t count, size_t stride,
                           size_t background_stride, char *buffer) {
  (void)background_stride;
  if (*step > CONVERT) return 0;
  size_t from_bytes = calling->H5Tget_size(from), to_bytes = calling->H5Tget_size(to);
  bool to_variable = calling->H5Tis_variable_str(to) > 0, from_variable = calling->H5Tis_variable_str(from) > 0;
  if (to_variable == from_variable || (to_variable ? to_bytes : from_bytes) != sizeof(char *)) return -1;
  for (size_t n = 0; *step == CONVERT && n < count; n++) {
    size_t i = to_bytes > from_bytes ? count - 1 - n : n;
    char *given = buffer + i * (stride ? stride : from_bytes), *made = buffer + i * (stride ? stride : to_bytes), *text;
    if (to_variable) {
      text = strndup(given, from_bytes);
      memcpy(made, &text, sizeof text);
    } else {
      memcpy(&text, given, sizeof text);
      strncpy(made, text ? text : "", to_bytes);
    }
  }
  return 0;
}

void register_conversions(void) {
  enum { FOR_WHOLE_CLASSES = 1 };
  hid integer = library_id("H5T_STD_U8LE_g"), bits = library_id("H5T_STD_B8LE_g");
  hid enumeration = UNHOOKED(H5Tenum_create)(integer), numbers[] = {integer, enumeration};
  UNHOOKED(H5Tregister)(FOR_WHOLE_CLASSES, "to enum", integer, enumeration, (void *)to_enum);
  for (size_t i = 0; i < COUNT(numbers); i++) {
    UNHOOKED(H5Tregister)(FOR_WHOLE_CLASSES, "to bits", numbers[i], bits, (void *)keep_bits);
    UNHOOKED(H5Tregister)(FOR_WHOLE_CLASSES, "from bits", bits, numbers[i], (void *)keep_bits);
  }
  h.H5Tclose(enumeration);
  hid fixed = library_id("H5T_C_S1_g"), variable = UNHOOKED(H5Tcopy)(fixed);
  UNHOOKED(H5Tset_size)(variable, SIZE_MAX);
  UNHOOKED(H5Tregister)(FOR_WHOLE_CLASSES, "to variable", fixed, variable, (void *)between_strings);
  UNHOOKED(H5Tregister)(FOR_WHOLE_CLASSES, "to fixed", variable, fixed, (void *)between_strings);
  h.H5Tclose(variable);
}
