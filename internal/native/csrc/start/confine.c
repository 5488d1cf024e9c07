/* Backs the hooks of a private run with Landlock. What escapes them then fails, and changes nothing. */
#include "start.h"

#include <err.h>
#include <sys/prctl.h>

/* A launcher may name a directory that everyone uses, such as /tmp. Its private directories have the launcher's name in
 * their paths. */
static bool is_launchers_own(const char *path) {
  static const char *const names[] = {"/ompi.", "/prte", "/pmix", "/spmix", "/palsd/"};
  for (size_t i = 0; i < COUNT(names); i++)
    if (strstr(path, names[i])) return true;
  return false;
}

void find_mpi_directories(void) {
  static const char *const variables[] = {"OMPI_MCA_orte_top_session_dir", "PMIX_SERVER_TMPDIR",
                                          "PMIX_DSTORE_21_BASE_PATH",      "PMIX_DSTORE_ESH_BASE_PATH",
                                          "OMPI_FILE_LOCATION",            "PALS_SPOOL_DIR"};
  static char list[COUNT(variables) * (PATH_MAX + 1)];
  for (size_t i = 0; i < COUNT(variables); i++) {
    char path[PATH_MAX];
    const char *value = getenv(variables[i]);
    if (value && realpath(value, path) && is_launchers_own(path)) strcat(strcat(list, path), ":");
  }
  if (list[0]) setenv("HDF5LAB_MPI_DIRECTORIES", list, true);
}

/* These come from linux/landlock.h, which old systems lack. The calls have the same numbers on all machines. */
enum { CREATE_RULESET = 444, ADD_RULE, RESTRICT_SELF };
enum { ASK_VERSION = 1, PATH_BENEATH = 1, CONNECT_TCP = 1 << 1, FIRST_WITH_TCP = 4 };
enum { WRITE_FILE = 1 << 1, REMOVE_MAKE_AND_REFER = (1 << 14) - (1 << 4), TRUNCATE = 1 << 14 };
enum { ALL_CHANGES = WRITE_FILE | REMOVE_MAKE_AND_REFER | TRUNCATE };

static void allow(long ruleset, const char *directory, uint64_t rights) {
  struct __attribute__((packed)) {
    uint64_t rights;
    int32_t directory;
  } rule = {rights, KERNEL(openat, AT_FDCWD, directory, O_PATH | O_DIRECTORY | O_CLOEXEC)};
  if (rule.directory < 0) return;
  if (NEXT(syscall)(ADD_RULE, ruleset, PATH_BENEATH, &rule, 0) != 0) err(127, "Landlock refuses %s", directory);
  KERNEL(close, rule.directory);
}

/* Landlock keeps ranks that were confined one by one from reading each other's memory. So MPI has to copy its messages
 * through shared memory, as it does wherever ptrace is restricted. */
static void avoid_reading_other_ranks(void) {
  static const char *const variables[][2] = {{"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
                                             {"OMPI_MCA_smsc", "^cma"},
                                             {"MPIR_CVAR_CH4_CMA_ENABLE", "0"},
                                             {"UCX_POSIX_USE_PROC_LINK", "n"},
                                             {"UCX_TLS", "^cma"},
                                             {"FI_SHM_DISABLE_CMA", "1"},
                                             {"PSM3_KASSIST_MODE", "none"},
                                             {"PSM2_KASSIST_MODE", "none"}};
  if (!getenv("PMIX_RANK") && !getenv("PMI_RANK") && !getenv("SLURM_STEP_ID") && !getenv("PALS_RANKID")) return;
  for (size_t i = 0; i < COUNT(variables); i++) setenv(variables[i][0], variables[i][1], false);
}

/* The link "landlock" has words: "ports" if the program needs no TCP connection, and "if-possible" if the hooks alone
 * would do. */
void confine(const char *scratch) {
  char path[PATH_MAX], wanted[PATH_MAX];
  if (!format_path(path, "%s/private/landlock", scratch) || !read_link(path, wanted)) return;
  long version = NEXT(syscall)(CREATE_RULESET, NULL, 0l, ASK_VERSION);
  struct {
    uint64_t files, network;
  } handled = {ALL_CHANGES, version >= FIRST_WITH_TCP && strstr(wanted, "ports") ? CONNECT_TCP : 0};
  long ruleset = NEXT(syscall)(CREATE_RULESET, &handled, handled.network ? sizeof handled : sizeof handled.files, 0);
  if (ruleset < 0 && strstr(wanted, "if-possible")) return;
  if (ruleset < 0) err(127, "this run needs Landlock, which this node does not have");
  allow(ruleset, scratch, ALL_CHANGES);
  allow(ruleset, "/dev", ALL_CHANGES);
  allow(ruleset, "/proc", WRITE_FILE | TRUNCATE);
  char *list = strdup(getenv("HDF5LAB_MPI_DIRECTORIES") ? getenv("HDF5LAB_MPI_DIRECTORIES") : "");
  for (char *directory = strtok(list, ":"); directory; directory = strtok(NULL, ":"))
    allow(ruleset, directory, ALL_CHANGES);
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || NEXT(syscall)(RESTRICT_SELF, ruleset, 0) != 0)
    err(127, "Landlock cannot be turned on");
  KERNEL(close, ruleset);
  setenv("HDF5LAB_LANDLOCK", "on", true);
  avoid_reading_other_ranks();
}
