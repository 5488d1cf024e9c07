/* Notices a program that decompresses data only to compress it again, unchanged. Such a write is called an echo. */
#ifndef HDF5LAB_ECHOES_H
#define HDF5LAB_ECHOES_H

#include "base.h"

/* No read is looked at before expect_echoes, which follows the creation of a compressed dataset. */
void expect_echoes(void);
void note_read(const void *data, size_t bytes);
/* is_echo reports whether the data equal those of the thread's last read that was noted. */
bool is_echo(const void *data, size_t bytes);

#endif
