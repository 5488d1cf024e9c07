/* hdf5lab-start [-C DIRECTORY] [-f FILE] [-- COMMAND...] starts one command of a run, from the run's scratch directory.
 * If that has the directory "private" or "earlier", the command is guarded accordingly.
 *
 * No shell stands between, so the environment arrives whole. FILE keeps the arguments from a launcher, which would take
 * some of them for its own. Its lines are a word, a space and a text in which \n and \\ are escaped:
 *
 *   directory PATH        where it starts
 *   set NAME=VALUE        a variable
 *   default NAME=VALUE    a variable, unless it is set
 *   prepend NAME=VALUE    an entry in front of a list
 *   here NAME=FILE        a variable that names a file in the scratch directory
 *   argument TEXT         the next word of the command
 *
 * It is linked with the hooks, so that it finds the directory and the program as the run is to see them. */
#include "start.h"

#include <err.h>

static char scratch[PATH_MAX];

static void prepend(const char *name, const char *value) {
  const char *rest = getenv(name);
  char *list;
  if (asprintf(&list, "%s%s%s", value, rest && *rest ? ":" : "", rest ? rest : "") < 0) err(127, "%s", name);
  setenv(name, list, true);
}

/* LD_PRELOAD cannot hold a path with a space. */
static void preload_guard(void) {
  char path[PATH_MAX];
  if (!read_link("/proc/self/exe", path)) err(127, "cannot find itself");
  *strrchr(path, '/') = 0;
  if (strchr(path, ' ')) prepend("LD_LIBRARY_PATH", path);
  char *library;
  if (asprintf(&library, "%s%slibhdf5lab-files.so", strchr(path, ' ') ? "" : path, strchr(path, ' ') ? "" : "/") < 0)
    err(127, "%s", path);
  prepend("LD_PRELOAD", library);
}

static bool guard_by(const char *variable, const char *name) {
  char path[PATH_MAX];
  return format_path(path, "%s/%s", scratch, name) && status_of(path, &(struct stat){0}) &&
         setenv(variable, path, true) == 0;
}

static void guard(void) {
  bool is_private = guard_by("HDF5LAB_PRIVATE", "private");
  if (!is_private && !guard_by("HDF5LAB_EARLIER", "earlier")) return;
  find_mpi_directories();
  if (is_private) confine(scratch);
  preload_guard();
}

static void unescape(char *text) {
  char *to = text;
  for (; *text && *text != '\n'; text++) *to++ = *text != '\\' ? *text : *++text == 'n' ? '\n' : *text;
  *to = 0;
}

static void set_variable(const char *how, char *name) {
  char *value = strchr(name, '='), path[PATH_MAX];
  if (!value) errx(127, "%s is no variable", name);
  *value++ = 0;
  if (!strcmp(how, "prepend")) prepend(name, value);
  else if (!strcmp(how, "here") && format_path(path, "%s%s%s", scratch, *value ? "/" : "", value))
    setenv(name, path, true);
  else setenv(name, value, strcmp(how, "default"));
}

static char **read_file(const char *name, const char **directory) {
  FILE *file = fopen(name, "re");
  char **argv = NULL, *line = NULL;
  if (!file) err(127, "%s", name);
  for (size_t count = 0; getline(&line, &(size_t){0}, file) > 0; line = NULL) {
    char *text = strchr(line, ' ');
    if (!text) errx(127, "cannot read %s", name);
    *text++ = 0;
    unescape(text);
    if (!strcmp(line, "directory")) {
      *directory = text;
    } else if (strcmp(line, "argument")) {
      set_variable(line, text);
    } else {
      if (!(argv = realloc(argv, (count + 2) * sizeof *argv))) err(127, "%s", name);
      argv[count++] = text, argv[count] = NULL;
    }
  }
  fclose(file);
  return argv;
}

int main(int argc, char **argv) {
  const char *directory = NULL, *file = NULL;
  for (int option; (option = getopt(argc, argv, "+C:f:")) != -1;) {
    if (option == '?') return 127;
    *(option == 'C' ? &directory : &file) = optarg;
  }
  if (KERNEL(getcwd, scratch, sizeof scratch) < 0) err(127, "the scratch directory");
  guard();
  char **command = file ? read_file(file, &directory) : argv + optind;
  if (!command || !command[0]) errx(127, "no command is given");
  if (directory && chdir(directory) != 0) err(127, "%s", directory);
  if (directory && directory[0] == '/') setenv("PWD", directory, true);
  execvp(command[0], command);
  err(errno == ENOENT ? 127 : 126, "%s", command[0]);
}
