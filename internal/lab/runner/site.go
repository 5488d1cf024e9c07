package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/tools/result"
)

// Survey finds this machine's tools, and asks the benchmark what it is linked with.
// paths has the tool.NAME settings, resolved. With an error, the site lacks the benchmark.
func Survey(ctx context.Context, paths map[string]string) (store.Site, error) {
	site := surveyTools(paths)
	benchmark := site.Tools[tools.Benchmark]
	if benchmark == "" {
		return site, nil
	}
	var linked result.Description
	text, err := Output(ctx, benchmark, "--describe")
	if err == nil {
		err = json.Unmarshal([]byte(text), &linked)
	}
	if err != nil {
		delete(site.Tools, tools.Benchmark)
		return site, fmt.Errorf("the benchmark does not start; "+
			"load the HDF5 and MPI that it was built with, or build it again: %w", err)
	}
	site.Library = linked.Library
	if own := ownMpiexec(linked); own != "" && paths["mpiexec"] == "" {
		site.Tools["mpiexec"] = own
	}
	surveyJob(ctx, &site, paths["mpiexec"] != "")
	return site, nil
}

func surveyTools(paths map[string]string) store.Site {
	site := store.Site{Cores: host.Cores(), Landlock: host.HasLandlock(), Tools: map[string]string{}}
	if account, err := user.Current(); err == nil {
		site.User = account.Username
	}
	site.Host, _ = os.Hostname() // a host with no name is still one host
	site.Variables, _ = host.Variables()
	for _, tool := range tools.All {
		if path := find(tool, paths[tool.Name]); path != "" {
			site.Tools[tool.Name] = path
		}
	}
	return site
}

func find(tool tools.Tool, setting string) string {
	if tool.Library != "" {
		return findLibrary(tool, setting)
	}
	candidates := []string{tool.Name}
	if self, err := os.Executable(); err == nil && tool.Name == tools.Benchmark {
		candidates = []string{filepath.Join(filepath.Dir(self), tool.Name), tool.Name}
	}
	if setting != "" {
		candidates = []string{setting}
	}
	return FirstProgram(candidates...)
}

// findLibrary looks beside the tool's programs, then where the loader would.
func findLibrary(tool tools.Tool, setting string) string {
	var dirs []string
	if program := FirstProgram(tool.Companion); program != "" {
		prefix := filepath.Dir(filepath.Dir(program))
		dirs = []string{filepath.Join(prefix, "lib"), filepath.Join(prefix, "lib64")}
	}
	system, _ := filepath.Glob("/usr/lib/*-linux-gnu") // the pattern is good
	var candidates []string
	libraryPath := filepath.SplitList(os.Getenv("LD_LIBRARY_PATH"))
	for _, dir := range slices.Concat(dirs, libraryPath, system, []string{"/usr/lib64", "/usr/local/lib"}) {
		candidates = append(candidates, filepath.Join(dir, tool.Library))
	}
	if setting != "" {
		candidates = []string{setting}
	}
	for _, candidate := range candidates {
		if info, err := os.Stat(candidate); err == nil && info.Mode().IsRegular() && filepath.IsAbs(candidate) {
			return candidate
		}
	}
	return ""
}

// FirstProgram returns the path of the first name or path that can be started, or "".
func FirstProgram(candidates ...string) string {
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	return ""
}

// ownMpiexec finds the launcher of the linked MPI. Another MPI's would start one-rank jobs and report success.
func ownMpiexec(linked result.Description) string {
	if dir := filepath.Dir(linked.MPILibrary); !strings.HasPrefix(dir, "/usr/lib") && !strings.HasPrefix(dir, "/lib") {
		return FirstProgram(filepath.Join(dir, "..", "bin", "mpiexec"))
	}
	// Debian installs both MPIs side by side, and its plain mpiexec may be either.
	if linked.IsOpenMPI() {
		return FirstProgram("mpiexec.openmpi")
	}
	return FirstProgram("mpiexec.mpich")
}
