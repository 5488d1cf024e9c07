/* hdf5lab-relay COPY RESERVE_BYTES passes a pipe or a socket on to the pipe of a program's standard input, and keeps in
 * COPY what the program reads, for its later runs.
 *
 * At first it only peeks, and takes bytes from its input once the program has taken them. So what the program leaves is
 * still there for the next reader, as without us. That is slow, so a long input goes on in large pieces.
 * If the copy cannot be had whole, it is removed and the rest goes on. */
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

enum { PAGE_BYTES = 4096, PIECE_BYTES = 1 << 20, LONG_INPUT_BYTES = 4 << 20 };
static char piece[PIECE_BYTES];

/* await reports whether the program still has its end of the pipe open. */
static bool await(short on_input, short on_output) {
  struct pollfd ends[] = {{on_input ? STDIN_FILENO : -1, on_input, 0}, {STDOUT_FILENO, on_output, 0}};
  while (poll(ends, 2, -1) < 0 && errno == EINTR) continue;
  return !(ends[1].revents & POLLERR);
}

static ssize_t peek(void) {
  ssize_t size = tee(STDIN_FILENO, STDOUT_FILENO, PAGE_BYTES, SPLICE_F_NONBLOCK);
  if (size >= 0 || errno != EINVAL) return size;
  size = recv(STDIN_FILENO, piece, PAGE_BYTES, MSG_PEEK | MSG_DONTWAIT);
  return size > 0 ? write(STDOUT_FILENO, piece, size) : size;
}

static const char *copy_name;
static int copy;
static double reserve_bytes;

static void add_to_copy(ssize_t size) {
  struct statfs system;
  if (copy < 0 || size <= 0) return;
  bool has_room = fstatfs(copy, &system) != 0 || (double)system.f_bavail * system.f_bsize > reserve_bytes;
  if (has_room && write(copy, piece, size) == size) return;
  unlink(copy_name);
  close(copy);
  copy = -1;
}

/* pass_start reports whether the input is long, and the program still reads it. */
static bool pass_start(void) {
  /* A pipe of one page has room again exactly when the program has read all of it. */
  fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PAGE_BYTES);
  for (ssize_t passed = 0; passed < LONG_INPUT_BYTES;) {
    ssize_t size = await(POLLIN, 0) ? peek() : 0;
    if (size < 0 && errno == EAGAIN) continue;
    if (size <= 0) return false;
    int left = 0;
    bool is_read = await(0, POLLOUT);
    ioctl(STDOUT_FILENO, FIONREAD, &left);
    add_to_copy(size > left ? read(STDIN_FILENO, piece, size - left) : 0);
    if (!is_read) return false;
    passed += size;
  }
  return true;
}

static void pass_rest(void) {
  fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIECE_BYTES);
  while (await(POLLIN, 0)) {
    ssize_t size = read(STDIN_FILENO, piece, sizeof piece);
    if (size < 0 && errno == EAGAIN) continue;
    add_to_copy(size);
    if (size <= 0 || write(STDOUT_FILENO, piece, size) != size) return;
  }
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  copy_name = argv[1], reserve_bytes = atof(argv[2]);
  copy = open(copy_name, O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (pass_start()) pass_rest();
  return 0;
}
