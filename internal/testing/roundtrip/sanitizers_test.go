package roundtrip

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/native"
	"hdf5lab/internal/testing/testbed"
)

var sanitizerName = flag.String("sanitizer", "", "build hdf5lab's C code under a sanitizer: `address` or thread")

type sanitizer struct {
	flags, runtime string
	// symbols has the start of a name that instrumented code uses, for each kind of check.
	symbols []string
	// reports has a part of the report for each case of testdata/sanitizers/faults.c that it has to find.
	reports map[string]string
}

var sanitizers = map[string]sanitizer{
	"address": {
		flags: "-fsanitize=address,undefined -fno-sanitize-recover=all", runtime: "libasan.so",
		symbols: []string{"__asan_report_", "__ubsan_handle_"},
		reports: map[string]string{"overrun": "heap-buffer-overflow", "overflow": "signed integer overflow"},
	},
	"thread": {
		flags: "-fsanitize=thread", runtime: "libtsan.so",
		symbols: []string{"__tsan_read"},
		reports: map[string]string{"race": "data race"},
	},
}

func isSanitized() bool { return *sanitizerName != "" }

func sanitizerFlags() string { return "-g -fno-omit-frame-pointer " + sanitizers[*sanitizerName].flags }

// sanitizerPreload loads the runtime into every process, since the programs are not built with it.
func sanitizerPreload(t *testing.T) string {
	runtime := testbed.Run(t, ".", "cc", "-print-file-name="+sanitizers[*sanitizerName].runtime).Expect(t, 0).Stdout
	starter := testbed.CompilePlainC(t, testdata("sanitizers/start_first.c"), "-shared", "-fPIC", "-Wl,-z,initfirst")
	// UBSan would bring in the system's C++ library, which is too old for those of conda.
	newer, _ := filepath.Glob(filepath.Join(os.Getenv("HDF5_DIR"), "lib/libstdc++.so.6")) // the pattern is valid
	return "LD_PRELOAD=" + strings.Join(append([]string{strings.TrimSpace(runtime), starter}, newer...), ":")
}

// sanitizerOptions returns the variables that configure each sanitizer.
func sanitizerOptions(common string) []string {
	return []string{
		// hdf5lab puts its library before the runtime. Python, MPI and the cases themselves free little at their exit.
		"ASAN_OPTIONS=verify_asan_link_order=0 detect_leaks=0 suppressions=" +
			testdata("sanitizers/address.supp") + " " + common,
		// UCX, below MPICH, hooks madvise. That crashes TSan when a thread ends.
		"UCX_MEM_EVENTS=no",
		"UBSAN_OPTIONS=print_stacktrace=1 " + common,
		"TSAN_OPTIONS=suppressions=" + testdata("sanitizers/thread.supp") + " " + common,
	}
}

var startOfReport = regexp.MustCompile(`Sanitizer:|: runtime error: `)

func (r trip) sanitizerReports() string {
	var text strings.Builder
	paths, _ := filepath.Glob(r.path("reports/*")) // the pattern is valid
	for _, path := range paths {
		text.WriteString(testbed.Read(r.t, path))
	}
	return text.String()
}

// digestFiles runs the digest program on the program's files and on the replay's.
func (r trip) digestFiles() {
	var list string
	for _, dir := range []string{"recorded", "replayed"} {
		for _, name := range r.hdf5Files(dir) {
			list += filepath.Join(r.path(dir), name) + "\x00"
		}
	}
	r.start(kitUnderTest(r.t).Digest(), testbed.Write(r.t, r.dir, native.WrittenFile, list))
}

// A run without reports means something only if our code is instrumented, and if a fault leads to a report.
func TestTheSanitizerIsAtWork(t *testing.T) {
	if !isSanitized() {
		t.Skip("it needs -sanitizer")
	}
	s, binaries := sanitizers[*sanitizerName], kitUnderTest(t)
	for _, part := range []string{binaries.Library(), binaries.Replayer(), binaries.Digest()} {
		testbed.Run(t, ".", "nm", "-D", "--undefined-only", part).Expect(t, 0, s.symbols...)
	}
	// As with the preloaded library, the faults are in an instrumented library of a program that is not.
	source := testdata("sanitizers/faults.c")
	library := testbed.CompilePlainC(t, source, slices.Concat(strings.Fields(sanitizerFlags()),
		[]string{"-O0", "-shared", "-fPIC"})...)
	for fault, report := range s.reports {
		r := newTrip(t, testCase{source: source, name: fault}, nil)
		load := "import ctypes; ctypes.CDLL('" + library + "')." + fault + "()"
		exit := testbed.Run(t, r.path("work"), slices.Concat([]string{"env"}, r.env,
			[]string{"hdf5lab", "record", "--", testbed.H5py(t), "-c", load})...)
		if !strings.Contains(r.sanitizerReports()+exit.Stderr, report) || exit.Status == 0 {
			t.Errorf("status %d; a failure should report %q:\n%s%s", exit.Status, report, r.sanitizerReports(), exit.Stderr)
		}
	}
}
