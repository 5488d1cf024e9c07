// Package testbed builds and starts the real programs for tests. Nothing else imports it.
package testbed

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
)

var (
	// Bin holds hdf5lab and hdf5_iotest, and Site says what they are linked with. Main sets both.
	Bin  string
	Site store.Site
)

// Root is the top of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Main builds the programs, runs a package's tests, and exits. Under -short it runs none, since they start MPI.
func Main(m *testing.M) {
	if flag.Parse(); testing.Short() {
		fmt.Println("skipped under -short: these tests need MPI and HDF5")
		return
	}
	status := 1
	if err := setUp(); err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(Bin)
	os.Exit(status)
}

func setUp() (err error) {
	if Bin, err = os.MkdirTemp("", "hdf5lab-test-"); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-o", Bin+"/", "./cmd/...")
	build.Dir = Root()
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building failed; `make test` installs what is needed:\n%s", output)
	}
	// Go's own cache must not move with XDG_CACHE_HOME, or each test run would build its tools again.
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	// The MCA settings only shorten Open MPI's start on one host, and let more ranks than cores take turns. Those of
	// hwloc keep each launch from searching for devices, which takes about half of its processor time.
	for name, value := range map[string]string{
		"XDG_CACHE_HOME": filepath.Join(Bin, "a cache"),
		"PATH":           Bin + ":" + os.Getenv("PATH"),
		"GOCACHE":        strings.TrimSpace(string(goCache)),

		"OMPI_ALLOW_RUN_AS_ROOT":                   "1",
		"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM":           "1",
		"OMPI_MCA_pml":                             "ob1",
		"OMPI_MCA_btl":                             "self,vader",
		"OMPI_MCA_btl_vader_single_copy_mechanism": "none",
		"OMPI_MCA_rmaps_base_oversubscribe":        "1",
		"OMPI_MCA_hwloc_base_binding_policy":       "none",
		"OMPI_MCA_mpi_yield_when_idle":             "1",
		"OMPI_MCA_ess_singleton_isolated":          "1",
		"OMPI_MCA_odls_base_sigkill_timeout":       "0",
		"PRTE_MCA_rmaps_default_mapping_policy":    ":oversubscribe",

		"HWLOC_COMPONENTS":   "-linuxio,-x86",
		"HWLOC_PLUGINS_PATH": filepath.Join(Bin, "no plugins"),
	} {
		err = errors.Join(err, os.Setenv(name, value))
	}
	if err == nil {
		Site, err = runner.Survey(context.Background(), nil)
	}
	return err
}

// Python is the interpreter that has Debian's h5py.
const Python = "/usr/bin/python3"

// UseDebiansLibraries is for a test of h5py, netCDF or Fortran, which come with Debian's HDF5 and MPI whatever is
// under test.
func UseDebiansLibraries(t *testing.T) {
	if os.Getenv("HDF5_DIR") == "" {
		t.Parallel() // they are under test already, so no variable has to change
		return
	}
	t.Setenv("PATH", Bin+":/usr/bin:/bin")
	for _, name := range []string{"HDF5_DIR", "HDF5_CFLAGS", "HDF5_LDFLAGS"} {
		t.Setenv(name, "")
	}
}

// An Exit is how a program ended.
type Exit struct {
	Status         int
	Stdout, Stderr string
}

// Run starts a program in a directory and waits for it. A hang fails the test.
func Run(t testing.TB, dir string, argv ...string) Exit {
	t.Helper()
	patience := time.Minute
	if filepath.Base(argv[0]) == "hdf5lab" || strings.Contains(argv[len(argv)-1], "\nhdf5lab ") {
		patience *= 4 // it makes many launches
	}
	return RunFor(t, patience, dir, argv...)
}

// RunFor is Run for a command that may take longer.
func RunFor(t testing.TB, patience time.Duration, dir string, argv ...string) Exit {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &stdout, &stderr, 5*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if err := cmd.Run(); ctx.Err() != nil || err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatalf("%q: %v\n%s%s", argv, err, &stdout, &stderr)
	}
	return Exit{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Expect fails the test unless the program ended with the status and printed each text on either stream.
func (e Exit) Expect(t testing.TB, status int, texts ...string) Exit {
	t.Helper()
	if e.Status != status {
		t.Fatalf("exit status %d, want %d\n%s%s", e.Status, status, e.Stdout, e.Stderr)
	}
	Contains(t, e.Stdout+e.Stderr, texts...)
	return e
}

// Contains fails the test unless the text holds every part.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.4000s", part, text)
		}
	}
}

// Write makes a file and returns its path.
func Write(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o777)); err != nil {
		t.Fatal(err)
	}
	return path
}

// Read returns a file's text.
func Read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Sample returns the path of a public sample file, which is no part of the project. Without it the test skips.
func Sample(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", "samples", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the public sample %s is not beside the repository", name)
	}
	return path
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Unpack returns a directory with the members of an archive of the repository, or all of them if none is named.
func Unpack(t testing.TB, archive string, members ...string) string {
	t.Helper()
	dir := t.TempDir()
	Run(t, dir, append([]string{"tar", "-xzf", filepath.Join(Root(), archive)}, members...)...).Expect(t, 0)
	return dir
}
