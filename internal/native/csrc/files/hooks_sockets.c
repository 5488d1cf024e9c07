/* Stands in for the functions of libc that reach another process through a socket. What a server has been told cannot
 * be private. The run's own processes, MPI and the lookup of names do not count as servers. */
#include "files.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>

struct address {
  /* name is for people. key is the same for a listener and for those who connect to it. */
  char name[160], key[160];
  bool is_file;
};

static bool read_address(word pointer, socklen_t size, struct address *a) {
  const struct sockaddr *given = (const struct sockaddr *)pointer;
  const size_t head = offsetof(struct sockaddr_un, sun_path);
  if (!given || size <= head || kind_of_run() == UNGUARDED) return false;
  a->is_file = given->sa_family == AF_UNIX && given->sa_data[0];
  if (given->sa_family == AF_UNIX) {
    const char *path = ((const struct sockaddr_un *)given)->sun_path;
    snprintf(a->name, sizeof a->name, "%s%.*s", a->is_file ? "" : "@", (int)(size - head) - !a->is_file,
             path + !a->is_file);
    return strcpy(a->key, a->name);
  }
  if (given->sa_family != AF_INET && given->sa_family != AF_INET6) return false;
  const struct sockaddr_in *v4 = (const struct sockaddr_in *)given;
  const struct sockaddr_in6 *v6 = (const struct sockaddr_in6 *)given;
  char host[INET6_ADDRSTRLEN] = "";
  inet_ntop(given->sa_family, given->sa_family == AF_INET ? (const void *)&v4->sin_addr : &v6->sin6_addr, host,
            sizeof host);
  sprintf(a->key, "port %d", ntohs(v4->sin_port)); /* both families have the port in one place */
  sprintf(a->name, "%s port %d", host, ntohs(v4->sin_port));
  return true;
}

/* The address of a socket has room for about 100 bytes, which a path in the tree exceeds. So its directory is named by
 * a descriptor. */
static word call_in_tree(libc_function *function, word socket, char *real) {
  struct sockaddr_un inside = {.sun_family = AF_UNIX};
  char *name = strrchr(real, '/');
  *name++ = 0;
  long directory = KERNEL(openat, AT_FDCWD, real, O_PATH | O_CLOEXEC);
  if (directory < 0) return -1;
  snprintf(inside.sun_path, sizeof inside.sun_path, "/proc/self/fd/%d/%.80s", (int)directory, name);
  int status = function(socket, &inside, sizeof inside), cause = errno;
  KERNEL(close, directory);
  errno = cause;
  return status;
}

static const char *identity_of(int socket, char *text) {
  struct stat status = {0};
  KERNEL(fstat, socket, &status);
  sprintf(text, "socket %llu", (unsigned long long)status.st_ino);
  return text;
}

/* A socket in the tree keeps the name that the program gave it. */
HOOK(getsockname) {
  char identity[32], note[PATH_MAX], name[PATH_MAX];
  struct sockaddr_un *own = (struct sockaddr_un *)b;
  socklen_t *size = (socklen_t *)c, room = size ? *size : 0;
  int status = PASS_ON(getsockname), program_errno = errno;
  if (status == 0 && kind_of_run() == PRIVATE_RUN && room >= sizeof *own && own->sun_family == AF_UNIX &&
      note_path(note, identity_of(a, identity), "bound") && read_link(note, name) &&
      strlen(name) < sizeof own->sun_path)
    *size = stpcpy(own->sun_path, name) + 1 - (char *)own;
  errno = program_errno;
  return status;
}

static void note_own_address(int socket) {
  struct sockaddr_storage own;
  struct address address;
  socklen_t size = sizeof own;
  if (getsockname(socket, (struct sockaddr *)&own, &size) == 0 && read_address((word)&own, size, &address))
    add_note(address.key, "listens", address.key);
}

HOOK(bind) {
  struct address address;
  struct target t = {.name = NULL};
  char identity[32];
  if (!read_address(b, c, &address)) return PASS_ON(bind);
  if (address.is_file && !redirect(AT_FDCWD, address.name, CREATES | EXCLUSIVE, __builtin_return_address(0), &t))
    return errno = errno == EEXIST ? EADDRINUSE : errno, -1;
  bool in_tree = t.name == t.buffer;
  if ((int)(in_tree ? call_in_tree(NEXT(bind), a, t.buffer) : PASS_ON(bind)) != 0) return -1;
  if (in_tree) add_note(identity_of(a, identity), "bound", address.name);
  note_own_address(a);
  return 0;
}

HOOK(listen) {
  int status = PASS_ON(listen);
  if (status == 0) note_own_address(a); /* it may never have been bound */
  return status;
}

static bool is_server(const struct address *address, const void *caller) {
  if (!has_note(address->key, "listens") && !is_in_mpi(caller) && !is_in_name_service(caller)) return true;
  if (address->key[0] == 'p') add_note("", "uses-ports", "-");
  return false;
}

/* reach makes a call that is given an address. A real run tells only of a server that is there. */
static word reach(libc_function *function, const word a[6], int at, const void *caller) {
  struct address address;
  struct target t = {.name = NULL};
  int program_errno = errno;
  bool known = read_address(a[at], a[at + 1], &address), to_server = known && is_server(&address, caller);
  if (to_server && kind_of_run() == PRIVATE_RUN) {
    note_contact("server", address.name);
    return errno = ECONNREFUSED, -1;
  }
  if (known && address.is_file && at == 1 && !redirect(AT_FDCWD, address.name, READS, NULL, &t)) return -1;
  errno = program_errno;
  word result =
      t.name == t.buffer ? call_in_tree(function, a[0], t.buffer) : function(a[0], a[1], a[2], a[3], a[4], a[5]);
  if (to_server && ((int)result >= 0 || errno == EINPROGRESS || errno == EINTR)) note_contact("server", address.name);
  return result;
}

HOOK(connect) { return reach(NEXT(connect), (word[]){a, b, c, d, e, f}, 1, __builtin_return_address(0)); }

HOOK(sendto) {
  return e ? reach(NEXT(sendto), (word[]){a, b, c, d, e, f}, 4, __builtin_return_address(0)) : PASS_ON(sendto);
}
