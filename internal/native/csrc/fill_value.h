/* H5Pencode keeps the pointers in a fill value of variable length, and H5Pdecode takes them over. So the recorder puts
 * the text of a string after the encoded list, and its offset in place of the pointer. */
#ifndef HDF5LAB_FILL_VALUE_H
#define HDF5LAB_FILL_VALUE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct fill_value {
  /* bytes is NULL for a list without one. type is as H5Tencode gives it. */
  char *bytes;
  const char *type;
  size_t size;
  bool is_string_pointer;
};

/* The property has two bytes of its own, the value's size in 64 bits, the value, the length of a number, that number,
 * and the type. The type's third byte has its class, and the fourth what kind of variable length it has. */
static inline struct fill_value fill_value_in(char *list, size_t list_size) {
  enum { VARIABLE_LENGTH = 9, OF_STRING = 1, LEAST_TYPE_BYTES = 10 };
  static const char name[] = "fill_value";
  char *at = memmem(list, list_size, name, sizeof name), *end = list + list_size;
  int64_t size;
  if (!at || end - at < (long)(sizeof name + 2 + sizeof size)) return (struct fill_value){0};
  memcpy(&size, at + sizeof name + 2, sizeof size);
  char *value = at + sizeof name + 2 + sizeof size;
  if (size <= 0 || size >= end - value || (uint8_t)value[size] + LEAST_TYPE_BYTES >= end - value - size)
    return (struct fill_value){0};
  const char *type = value + size + 1 + (uint8_t)value[size];
  bool is_string = (type[2] & 15) == VARIABLE_LENGTH && (type[3] & 15) == OF_STRING;
  return (struct fill_value){value, type, size, is_string && size == sizeof(char *)};
}

#endif
