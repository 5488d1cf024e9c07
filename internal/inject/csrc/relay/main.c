/* hdf5lab-relay COPY RESERVE_BYTES passes a pipe or a socket on to the pipe of a program's standard input, and keeps in
 * COPY what the program reads, for its later runs.
 *
 * It only peeks, and takes bytes from its input once the program has taken them. So what the program leaves is still
 * there for the next reader, as without us. If the copy cannot be had whole, it is removed and the rest goes on. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };
static char page[PAGE_BYTES];

/* await reports whether the program still holds its end. */
static bool await(short on_input, short on_output) {
  struct pollfd ends[] = {{on_input ? STDIN_FILENO : -1, on_input, 0}, {STDOUT_FILENO, on_output, 0}};
  while (poll(ends, 2, -1) < 0 && errno == EINTR) continue;
  return !(ends[1].revents & POLLERR);
}

static ssize_t peek(void) {
  ssize_t size = tee(STDIN_FILENO, STDOUT_FILENO, PAGE_BYTES, SPLICE_F_NONBLOCK);
  if (size >= 0 || errno != EINVAL) return size;
  size = recv(STDIN_FILENO, page, PAGE_BYTES, MSG_PEEK | MSG_DONTWAIT);
  return size > 0 ? write(STDOUT_FILENO, page, size) : size;
}

static bool has_room(int copy, double reserve_bytes) {
  static unsigned pages;
  struct statfs system;
  return pages++ % 256 || fstatfs(copy, &system) != 0 || (double)system.f_bavail * system.f_bsize > reserve_bytes;
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  int copy = open(argv[1], O_WRONLY | O_CREAT | O_EXCL, 0600);
  /* A pipe of one page has room again exactly when the program has read all of it. */
  fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PAGE_BYTES);
  for (bool is_read = true; is_read && await(POLLIN, 0);) {
    ssize_t size = peek();
    if (size < 0 && errno == EAGAIN) continue;
    if (size <= 0) break;
    int left = 0;
    is_read = await(0, POLLOUT);
    ioctl(STDOUT_FILENO, FIONREAD, &left);
    size = size > left ? read(STDIN_FILENO, page, size - left) : 0;
    if (copy >= 0 && size > 0 && (!has_room(copy, atof(argv[2])) || write(copy, page, size) != size)) {
      unlink(argv[1]);
      close(copy);
      copy = -1;
    }
  }
  return 0;
}
