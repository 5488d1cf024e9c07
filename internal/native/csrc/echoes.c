#include "echoes.h"

/* Hashing stops after this many reads without an echo. */
enum { MOST_READS_WITHOUT_ECHO = 16 };
static int reads_left;

static PER_THREAD struct {
  size_t bytes;
  uint64_t hash;
} last_read;

/* The eight partial hashes are independent of each other, so this takes a few percent of the time of decompressing. */
static uint64_t hash_quickly(const char *data, size_t bytes) {
  uint64_t lanes[8] = {0}, words[COUNT(lanes)];
  for (; bytes >= sizeof words; data += sizeof words, bytes -= sizeof words) {
    memcpy(words, data, sizeof words);
    for (size_t i = 0; i < COUNT(lanes); i++) lanes[i] = (lanes[i] ^ lanes[i] >> 29) * 0x9e3779b97f4a7c15u + words[i];
  }
  return hash_bytes(hash_bytes(0, (const char *)lanes, sizeof lanes), data, bytes);
}

void expect_echoes(void) { STORE(reads_left, MOST_READS_WITHOUT_ECHO); }

void note_read(const void *data, size_t bytes) {
  last_read.bytes = LOAD(reads_left) > 0 && ADD(reads_left, -1) > 0 ? bytes : 0;
  if (last_read.bytes) last_read.hash = hash_quickly(data, bytes);
}

bool is_echo(const void *data, size_t bytes) {
  bool is_same = bytes > 0 && bytes == last_read.bytes && hash_quickly(data, bytes) == last_read.hash;
  last_read.bytes = 0;
  if (is_same) expect_echoes();
  return is_same;
}
