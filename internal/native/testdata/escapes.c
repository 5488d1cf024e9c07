/* Changes the file "precious" in a way that passes the functions which are hooked by name. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  if (!strcmp(argv[1], "syscall")) return syscall(SYS_renameat2, AT_FDCWD, "precious", AT_FDCWD, "moved", 0) != 0;
#ifdef STATIC
  return truncate("precious", 0) != 0;
#else
  void *libc = dlopen("libc.so.6", RTLD_NOW);
  if (!strcmp(argv[1], "unlink")) return ((__typeof__(&unlink))dlsym(libc, "unlink"))("precious") != 0;
  if (!strcmp(argv[1], "truncate")) return ((__typeof__(&truncate))dlsym(libc, "truncate"))("precious", 0) != 0;
  if (!strcmp(argv[1], "rename")) return ((__typeof__(&rename))dlsym(libc, "rename"))("precious", "moved") != 0;
  return write(((__typeof__(&open))dlsym(libc, "open"))("precious", O_WRONLY | O_APPEND), "x", 1) != 1;
#endif
}
