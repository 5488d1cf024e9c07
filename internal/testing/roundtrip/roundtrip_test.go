package roundtrip

import (
	"encoding/json"
	"flag"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/testing/testbed"
)

var (
	keep      = flag.String("keep", "", "keep each case's program, traces and files below this `directory`")
	onlyPlain = flag.Bool("plain", false, "only run each program, without hdf5lab")
)

func TestMain(m *testing.M) {
	if flag.Parse(); isSanitized() {
		if _, isKnown := sanitizers[*sanitizerName]; !isKnown || os.Setenv("HDF5LAB_CFLAGS", sanitizerFlags()) != nil {
			log.Fatalf("cannot use the sanitizer %q", *sanitizerName)
		}
	}
	testbed.Main(m)
}

func TestRoundTrip(t *testing.T) {
	release := releaseUnderTest(t)
	if !*onlyPlain {
		kitUnderTest(t)
	}
	for _, source := range sources(t) {
		cases := slices.DeleteFunc(casesOf(t, source), func(c testCase) bool { return !runsAllCases && !c.has("quick") })
		if len(cases) == 0 {
			continue
		}
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			command := commandOf(t, source)
			for _, c := range cases {
				t.Run(c.name, func(t *testing.T) {
					if isOlder(release, c.traits["hdf5"]) {
						t.Skipf("HDF5 %s lacks its calls", release)
					}
					if isSanitized() && c.has("deepbind") {
						t.Skip("a sanitizer ends a program that uses RTLD_DEEPBIND")
					}
					t.Parallel()
					newTrip(t, c, command).run()
				})
			}
		})
	}
}

// newDir returns an empty directory, which outlives the test under -keep.
func newDir(t *testing.T, name string) string {
	if *keep == "" {
		return t.TempDir()
	}
	dir, err := filepath.Abs(filepath.Join(*keep, name))
	testbed.Check(t, err)
	testbed.Check(t, os.RemoveAll(dir))
	testbed.Check(t, os.MkdirAll(dir, 0o777))
	return dir
}

// A trip takes one case through recording and replay. Its directory holds:
//
//	work/       where the program runs
//	inputs/     what was there before the recording
//	recorded/   what was there after it
//	replayed/   the replay's files
//	trace/      the program's calls
//	retrace/    the replay's calls
//	reports/    what a sanitizer has found
type trip struct {
	testCase
	t       *testing.T
	dir     string
	command []string
	// env has the NAME=VALUE words that the program gets.
	env []string
}

func newTrip(t *testing.T, c testCase, command []string) trip {
	r := trip{testCase: c, t: t, dir: newDir(t, filepath.Join(filepath.Base(c.source), c.name)), command: command}
	testbed.Check(t, os.Mkdir(r.path("work"), 0o777))
	// A pool of threads for arithmetic only slows the start.
	r.env = []string{"OPENBLAS_NUM_THREADS=1", "NUMEXPR_MAX_THREADS=1"}
	if c.has("wheel") {
		testbed.Run(t, r.dir, "sh", testdata("make_wheel.sh"), command[0], r.path("site-packages")).Expect(t, 0)
		r.env = append(r.env, "PYTHONPATH="+r.path("site-packages"))
	}
	if isSanitized() {
		testbed.Check(t, os.Mkdir(r.path("reports"), 0o777))
		r.env = slices.Concat(r.env, []string{sanitizerPreload(t)}, sanitizerOptions("log_path="+r.path("reports/report")))
	}
	return r
}

func (r trip) path(name string) string { return filepath.Join(r.dir, name) }

func (r trip) run() {
	// A report also explains a run that has failed.
	defer func() {
		if reports := r.sanitizerReports(); reports != "" {
			r.t.Errorf("the sanitizer reports:\n%.8000s", reports)
		}
	}()
	if r.has("after") {
		r.runPlainly(r.traits["after"])
	}
	if *onlyPlain {
		r.runPlainly(r.name)
		return
	}
	r.copyFiles("work", "inputs")
	printed := r.record()
	r.copyFiles("work", "recorded")
	// A replay starts from the inputs as the program found them.
	r.copyFiles("inputs", "work")

	recorded := r.calls("trace")
	r.checkPlaces(recorded)
	if r.has("oracle") {
		r.checkExpectedTransfers(recorded, printed)
	}
	r.checkAllExited()
	unreplayed := r.replay()
	if isSanitized() {
		r.digestFiles()
	}
	if len(unreplayed) > 0 {
		r.t.Fatalf("calls were not replayed:\n  %s", strings.Join(unreplayed, "\n  "))
	}
	if difference := differenceOfCalls(recorded, r.calls("retrace")); difference != "" {
		r.t.Error(difference)
	}
	r.checkFiles()
}

func (r trip) copyFiles(from, to string) {
	testbed.Run(r.t, r.dir, "cp", "-a", from+"/.", to).Expect(r.t, 0)
}

// start runs a command where the program runs, and requires that it succeeds.
func (r trip) start(argv ...string) testbed.Exit {
	r.t.Helper()
	exit := testbed.Run(r.t, r.path("work"), slices.Concat([]string{"env"}, r.env, argv)...).Expect(r.t, 0)
	if startOfReport.MatchString(exit.Stderr) {
		r.t.Errorf("the sanitizer reports:\n%.8000s", exit.Stderr)
	}
	return exit
}

func (r trip) runPlainly(name string) {
	var launcher []string
	if r.has("ranks") {
		launcher = []string{"mpiexec", "-n", r.traits["ranks"]}
	}
	r.start(slices.Concat(launcher, r.command, []string{name})...)
}

// record returns what the program printed.
func (r trip) record() string {
	argv := []string{"hdf5lab", "record", "-o", r.path("trace")}
	if r.has("ranks") {
		argv = append(argv, "-n", r.traits["ranks"])
	}
	return r.start(slices.Concat(argv, []string{"--"}, r.command, []string{r.name})...).Stdout
}

func (r trip) replay() (unreplayed []string) {
	if isSanitized() {
		// A replay is a private run, which cannot write a log of ours. A report has to make it fail.
		r.env = slices.Concat(r.env, sanitizerOptions("halt_on_error=1"))
	}
	exit := r.start("hdf5lab", "replay", "--json", "--keep", r.path("replayed"), "--record", r.path("retrace"),
		r.path("trace"))
	var result struct{ Unreplayed []string }
	testbed.Check(r.t, json.Unmarshal([]byte(exit.Stdout), &result))
	if result.Unreplayed == nil {
		r.t.Fatalf("the replay has no list of unreplayed calls:\n%s", exit.Stdout)
	}
	return result.Unreplayed
}

// checkAllExited guards against a false alarm: no case has a process that is killed in the midst of its work.
func (r trip) checkAllExited() {
	if exit := r.start("hdf5lab", "diagnose", "--json", r.path("trace")); strings.Contains(exit.Stdout, "did not exit") {
		r.t.Errorf("the diagnosis says that a process did not exit:\n%.2000s", exit.Stdout)
	}
}
