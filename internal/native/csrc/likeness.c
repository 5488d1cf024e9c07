#include "likeness.h"

/* log_2 is within 0.01, and needs no libm. x is at least 1. */
static float log_2(unsigned x) {
  int whole = 31 - __builtin_clz(x);
  float rest = (float)x / (1u << whole) - 1;
  return whole + rest + 0.344f * rest * (1 - rest);
}

/* entropy is that of every stride-th byte, as a share of 8 bits. */
static float entropy(const uint8_t *data, size_t bytes, size_t stride) {
  unsigned counts[256] = {0}, total = 0;
  for (size_t at = 0; at < bytes; at += stride, total++) counts[data[at]]++;
  float bits = 0;
  for (int value = 0; value < 256; value++)
    if (counts[value]) bits += counts[value] * (log_2(total) - log_2(counts[value]));
  return total ? bits / total / 8 : 0;
}

/* new_words counts the places at which four bytes start that were not seen before. */
static unsigned new_words(const char *data, size_t bytes) {
  enum { SEEN_BITS = 11 };
  uint32_t seen[1 << SEEN_BITS] = {0}, word;
  unsigned count = 0;
  for (size_t at = 0; at + sizeof word <= bytes; at++) {
    memcpy(&word, data + at, sizeof word);
    uint32_t *place = &seen[word * 2654435761u >> (32 - SEEN_BITS)];
    count += *place != word;
    *place = word;
  }
  return count;
}

struct fingerprint fingerprint_of(const char *data, size_t bytes, size_t element_bytes) {
  enum { MOST_LANES = 8 };
  if (bytes > FINGERPRINT_BYTES) bytes = FINGERPRINT_BYTES;
  size_t lanes = element_bytes < MOST_LANES ? element_bytes : MOST_LANES;
  unsigned unrepeated = new_words(data, bytes);
  struct fingerprint f = {{entropy((const uint8_t *)data, bytes, 1), 0, (float)unrepeated / (bytes + 1),
                           log_2(unrepeated + 1) / log_2(bytes + 2)}, element_bytes};
  for (size_t lane = 0; lane < lanes && lane < bytes; lane++)
    f.figures[1] += entropy((const uint8_t *)data + lane, bytes - lane, element_bytes) / lanes;
  return f;
}

float distance(struct fingerprint a, struct fingerprint b) {
  float sum = a.element_bytes == b.element_bytes ? 0 : NEAR_DISTANCE;
  for (size_t i = 0; i < COUNT(a.figures); i++) sum += __builtin_fabsf(a.figures[i] - b.figures[i]);
  return sum;
}
