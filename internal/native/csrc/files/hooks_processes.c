/* Stands in for the functions of libc that start a program or load a library. It keeps this library in every child, and
 * tells of the code that it cannot reach. */
#include "files.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <stdarg.h>

/* What a child needs in its environment, as NAME=VALUE. LD_PRELOAD cannot hold a path with a space, so such a library
 * is found through LD_LIBRARY_PATH. */
enum { GUARD, MARK, LANDLOCK, PRELOAD, LIBRARY_PATH, NEEDS };
static char needs[NEEDS][PATH_MAX + 32];

__attribute__((constructor)) static void find_needs(void) {
  Dl_info self;
  if (kind_of_run() == UNGUARDED || !dladdr((void *)find_needs, &self) || !strrchr(self.dli_fname, '/')) return;
  const char *path = self.dli_fname, *name = strrchr(path, '/') + 1, *mark = getenv("HDF5LAB_SCRATCH");
  snprintf(needs[GUARD], sizeof *needs, "%s=%s", guard_variable(), guard_directory());
  if (mark) snprintf(needs[MARK], sizeof *needs, "HDF5LAB_SCRATCH=%s", mark);
  if (getenv("HDF5LAB_LANDLOCK")) strcpy(needs[LANDLOCK], "HDF5LAB_LANDLOCK=on");
  snprintf(needs[PRELOAD], sizeof *needs, "LD_PRELOAD=%s", strchr(path, ' ') ? name : path);
  if (strchr(path, ' '))
    snprintf(needs[LIBRARY_PATH], sizeof *needs, "LD_LIBRARY_PATH=%.*s", (int)(name - 1 - path), path);
  NEXT(execve), NEXT(execvpe), NEXT(syscall); /* dlsym is not safe after vfork */
}

static size_t count_of(char *const *words) {
  size_t count = 0;
  while (words && words[count]) count++;
  return count;
}

/* meet_need returns the entry that an environment must have in place of its own, which may be NULL. A list gets ours at
 * its end, in a buffer of 2 * PATH_MAX bytes. */
static const char *meet_need(int need, const char *own, char *buffer) {
  const char *value = strchr(needs[need], '=') + 1;
  if (!own || need == GUARD) return needs[need];
  if (need < PRELOAD || strstr(own, value)) return own;
  return snprintf(buffer, 2 * PATH_MAX, "%s:%s", own, value) < 2 * PATH_MAX ? buffer : needs[need];
}

/* complete fills an array that has room for NEEDS more entries than the given one. */
static char **complete(char *const *given, char **all, char buffers[2][2 * PATH_MAX]) {
  size_t count = count_of(given);
  if (count > 0) memcpy(all, given, count * sizeof *all);
  for (int need = 0; need < NEEDS; need++) {
    if (!needs[need][0]) continue;
    size_t at = 0, length = strcspn(needs[need], "=") + 1;
    while (at < count && strncmp(all[at], needs[need], length)) at++;
    all[at] = (char *)meet_need(need, at < count ? all[at] : NULL, buffers[need == PRELOAD]);
    count += at == count;
  }
  all[count] = NULL;
  return all;
}

/* why_unseen looks at an executable. Go makes its system calls itself, however it is linked. */
static const char *why_unseen(long file) {
  ElfW(Ehdr) head;
  ElfW(Phdr) part;
  struct stat status;
  char text[256] = "";
  if (KERNEL(pread64, file, &head, sizeof head, 0l) != sizeof head || memcmp(head.e_ident, ELFMAG, SELFMAG))
    return NULL;
  bool changes_user = KERNEL(fstat, file, &status) == 0 && ((status.st_mode & S_ISUID && status.st_uid != geteuid()) ||
                                                           (status.st_mode & S_ISGID && status.st_gid != getegid()));
  if (changes_user || head.e_ident[EI_CLASS] != ELFCLASS64) return "foreign";
  const char *why = "static";
  for (long i = 0; i < head.e_phnum; i++) {
    if (KERNEL(pread64, file, &part, sizeof part, head.e_phoff + i * head.e_phentsize) != sizeof part) break;
    if (part.p_type != PT_INTERP && part.p_type != PT_NOTE) continue;
    long size =
        KERNEL(pread64, file, text, part.p_filesz < sizeof text ? part.p_filesz : sizeof text - 1, part.p_offset);
    if (size < 0) break;
    if (part.p_type == PT_INTERP) why = memmem(text, size, "musl", 4) ? "foreign" : NULL;
    if (part.p_type == PT_NOTE && memmem(text, size, "\4\0\0\0Go\0\0", 8)) return "foreign";
  }
  return why;
}

static bool hands_work_to_a_server(const char *name) {
  static const char *const clients[] = {"sbatch", "salloc", "srun",   "scancel",  "qsub",          "qdel",
                                        "qrsh",   "bsub",   "bkill",  "aprun",    "jsrun",         "oarsub",
                                        "pjsub",  "docker", "podman", "llsubmit", "condor_submit", "kubectl",
                                        "sendmail"};
  for (size_t i = 0; i < COUNT(clients); i++)
    if (!strcmp(name, clients[i])) return true;
  return false;
}

/* may_start tells of a program that exists. A private run starts none that nothing would hold back. */
static bool may_start(const char *name, const char *real) {
  if (KERNEL(faccessat, AT_FDCWD, real, X_OK) != 0) return true;
  name = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
  if (hands_work_to_a_server(name)) {
    note_contact("command", name);
    return kind_of_run() != PRIVATE_RUN || fail(EACCES);
  }
  long file = KERNEL(openat, AT_FDCWD, real, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  const char *why = file < 0 ? "foreign" : why_unseen(file);
  if (file >= 0) KERNEL(close, file);
  if (why) note_unseen(why, name);
  return !why || kind_of_run() != PRIVATE_RUN || needs[LANDLOCK][0] || getenv("HDF5LAB_LANDLOCK") || fail(EACCES);
}

static bool is_executable(const char *path) {
  struct stat status;
  return KERNEL(newfstatat, AT_FDCWD, path, &status, 0) == 0 && S_ISREG(status.st_mode) &&
         KERNEL(faccessat, AT_FDCWD, path, X_OK) == 0;
}

/* find_program gives a name without a slash the first directory of PATH that has it, as execvp does. */
static bool find_program(const char *name, bool searches, char *found, struct target *t) {
  if (!searches || strchr(name, '/')) return redirect(AT_FDCWD, name, READS, NULL, t);
  for (const char *list = getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin";; list++) {
    int length = strcspn(list, ":");
    if (format_path(found, "%.*s/%s", length ? length : 1, length ? list : ".", name) &&
        redirect(AT_FDCWD, found, READS, NULL, t) && is_executable(t->name))
      return true;
    if (!*(list += length)) break;
  }
  t->name = name;
  return kind_of_run() != PRIVATE_RUN || fail(ENOENT);
}

/* A start is execve, execvpe or one of the two posix_spawn, with its arguments. */
struct start {
  libc_function *function;
  bool searches, spawns;
  word arguments[6];
};

/* The kernel would give a script the name of the file that stands in for it, and scripts find their neighbours by their
 * own name. So its interpreter is started here. line has 256 bytes, and argv room for two more words than given. */
static bool through_interpreter(const char *name, const char *real, char *const *given, char *line, char **argv) {
  long file = KERNEL(openat, AT_FDCWD, real, O_RDONLY | O_CLOEXEC), size = KERNEL(read, file, line, 255l);
  KERNEL(close, file);
  if (size < 3 || strncmp(line, "#!", 2) || !given || !given[0] || KERNEL(faccessat, AT_FDCWD, real, X_OK))
    return false;
  line[size] = 0;
  line[strcspn(line, "\n")] = 0;
  char *rest = *argv++ = line + 2 + strspn(line + 2, " \t");
  if (*(rest += strcspn(rest, " \t"))) *rest++ = 0;
  if (*(rest += strspn(rest, " \t"))) *argv++ = rest;
  *argv++ = (char *)name;
  memcpy(argv, given + 1, count_of(given) * sizeof *given);
  return true;
}

static int start_program(struct start s) {
  word *a = s.arguments, *name = &a[s.spawns ? 1 : 0], *words = &a[s.spawns ? 4 : 1], *environment = words + 1;
  char found[PATH_MAX] = "", line[256], buffers[2][2 * PATH_MAX];
  char *argv[count_of((char **)*words) + 3], *all[count_of((char **)*environment) + NEEDS + 1];
  struct target t;
  if (kind_of_run() != UNGUARDED && *name) {
    const char *given = (const char *)*name;
    if (!find_program(given, s.searches, found, &t) || !may_start(given, t.name)) return s.spawns ? errno : -1;
    if (kind_of_run() == PRIVATE_RUN) *name = (word)t.name;
    if (t.name == t.buffer && through_interpreter(found[0] ? found : given, t.name, (char **)*words, line, argv))
      *name = (word)argv[0], *words = (word)argv;
    *environment = (word)complete((char **)*environment, all, buffers);
  }
  return s.function(a[0], a[1], a[2], a[3], a[4], a[5]);
}

static int execute(const char *name, char *const *argv, char *const *environment, bool searches) {
  return start_program((struct start){
      searches ? NEXT(execvpe) : NEXT(execve), searches, false, {(word)name, (word)argv, (word)environment}});
}

EXPORT int execve(const char *name, char *const argv[], char *const env[]) { return execute(name, argv, env, false); }
EXPORT int execvpe(const char *name, char *const argv[], char *const env[]) { return execute(name, argv, env, true); }
EXPORT int execv(const char *name, char *const argv[]) { return execute(name, argv, environ, false); }
EXPORT int execvp(const char *name, char *const argv[]) { return execute(name, argv, environ, true); }

EXPORT int fexecve(int descriptor, char *const argv[], char *const environment[]) {
  char name[32], buffers[2][2 * PATH_MAX], *all[count_of(environment) + NEEDS + 1];
  sprintf(name, "/proc/self/fd/%d", descriptor);
  if (kind_of_run() != UNGUARDED && !may_start(argv[0] ? argv[0] : name, name)) return -1;
  return NEXT(fexecve)(descriptor, argv, complete(environment, all, buffers));
}

#define LISTED(function, searches, has_environment) \
  EXPORT int function(const char *name, const char *first, ...) { \
    va_list rest; \
    size_t count = 1; \
    va_start(rest, first); \
    while (va_arg(rest, char *)) count++; \
    va_end(rest); \
    char *argv[count + 1]; \
    argv[0] = (char *)first; \
    va_start(rest, first); \
    for (size_t i = 1; i <= count; i++) argv[i] = va_arg(rest, char *); \
    char **environment = has_environment ? va_arg(rest, char **) : environ; \
    va_end(rest); \
    return execute(name, argv, environment, searches); \
  }
LISTED(execl, false, false)
LISTED(execlp, true, false)
LISTED(execle, false, true)

HOOK(posix_spawn) { return start_program((struct start){NEXT(posix_spawn), false, true, {a, b, c, d, e, f}}); }
HOOK(posix_spawnp) { return start_program((struct start){NEXT(posix_spawnp), true, true, {a, b, c, d, e, f}}); }

/* system and popen start their shell inside libc, with the process's own environment. */
static void complete_own_environment(void) {
  char buffers[2][2 * PATH_MAX], *all[count_of(environ) + NEEDS + 1];
  size_t count = count_of(environ);
  complete(environ, all, buffers);
  for (size_t i = 0; all[i]; i++)
    if (i >= count || strcmp(all[i], environ[i])) putenv(strdup(all[i]));
}

HOOK(system) {
  complete_own_environment();
  return PASS_ON(system);
}

HOOK(popen) {
  complete_own_environment();
  return PASS_ON(popen);
}

/* dlopen searches by the address of its caller, so its hook must end in a jump. Compilers do that on these machines. */
#if defined(__OPTIMIZE__) && (defined(__x86_64__) || defined(__aarch64__))
/* Code that is bound deeply, or that has libc's own handle, calls libc past all hooks. A library that the run has built
 * lies in the tree; its name is kept for good, as the loader's own copy is. */
static __attribute__((noinline)) const char *before_loading(const char *name, int flags) {
  struct target t;
  if (kind_of_run() == UNGUARDED || !name) return name;
  const char *last = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
  if (flags & RTLD_DEEPBIND || !strncmp(last, "libc.so", strlen("libc.so"))) note_unseen("library", last);
  return last != name && redirect(AT_FDCWD, name, READS, NULL, &t) && t.name != name ? strdup(t.name) : name;
}

EXPORT void *dlopen(const char *name, int flags) {
  name = before_loading(name, flags);
  return ((void *(*)(const char *, int))(void *)NEXT(dlopen))(name, flags);
}
#endif
