package search_test

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"testing"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
	"hdf5lab/internal/replay"
	"hdf5lab/internal/testing/fake"
	"hdf5lab/internal/testing/testbed"
)

const cure = "meta-block-size=1MiB"

// recordedLab has one cure, with a gain in the program and a gain on its replay.
func recordedLab(t *testing.T, inProgram, onReplay float64) *fake.Lab {
	s := fake.NewRecorded(fake.Gains{cure: inProgram}, fake.Gains{cure: onReplay})
	return fake.NewLab(t, s, fake.ProgramINI+"[search]\nmeta-block-size = 1MiB", "baseline")
}

func expectProgramRuns(l *fake.Lab, want int) {
	l.Helper()
	if got := l.ProgramRuns(); got != want {
		l.Errorf("the program ran %d times, want %d", got, want)
	}
}

func TestALongProgramRunsTwiceAndItsOneRunHasNoInterval(t *testing.T) {
	l := recordedLab(t, 3.5, 4)
	tuned := tune(l, false)
	if !tuned.Confirmed || tuned.Output != "equal" || tuned.Wall.Low != nil || math.Abs(*tuned.Speedup.Speedup-4) > 0.2 ||
		tuned.Checked.Speedup < 3.3 || tuned.Checked.Speedup > 3.7 {
		t.Errorf("%+v %+v", tuned, tuned.Checked)
	}
	expectFix(l, cure)
	tune(l, false)
	expectProgramRuns(l, 2)
	tune(l, true)
	expectProgramRuns(l, 4)
}

func TestAGainThatIsNothingBesideTheWholeRunSaysSo(t *testing.T) {
	l := recordedLab(t, 4, 4)
	l.Subject.ComputingS, l.Subject.Replay.ProgramS = 1e4, 1e4
	tuned := tune(l, false)
	if tuned.Confirmed || !strings.Contains(tuned.Summary, cure+" looked faster, but it saves only 7") {
		t.Errorf("%+v", tuned)
	}
	expectProgramRuns(l, 1)
}

func TestMoreRepeatsSettleAnInconclusiveSearchWithoutANewRecording(t *testing.T) {
	var l *fake.Lab
	var tuned model.Tuned
	for seed := uint64(0); tuned.Verdict != stats.Inconclusive || len(tuned.Settings) != 1 ||
		tuned.Settings["meta-block-size"] == ""; seed++ {
		if seed == 50 {
			t.Fatal("no search was inconclusive")
		}
		l = recordedLab(t, 1.5, 1.5)
		l.Subject.Replay.Noise, l.Subject.Replay.Seed = 0.5, seed
		tuned = tune(l, false)
	}
	testbed.Contains(t, l.Book().Detail, "It may still gain", fmt.Sprint("repeats = ", tuned.RepeatsNeeded))
	l.Subject.Replay.Noise = 0.01
	l.Edit("[DEFAULT]\n", "[DEFAULT]\nrepeats = 15\n")
	if tuned = tune(l, false); !tuned.Confirmed || tuned.Verdict != stats.Faster {
		t.Errorf("%+v", tuned)
	}
	expectProgramRuns(l, 2)
}

func TestAFixThatTheProgramDoesNotBearOutIsDropped(t *testing.T) {
	for _, inProgram := range []float64{0.5, 1, 1.5} {
		l := recordedLab(t, inProgram, 4)
		tuned := tune(l, false)
		if tuned.Confirmed {
			t.Errorf("with a gain of %g: %+v", inProgram, tuned)
		}
		// The lower end of a wide interval can be below the program's gain, and would read as a prediction that held.
		check := search.Of(l.View()).Rejected()
		testbed.Contains(t, wording.Rejection(check), "on the replay, but is not recommended",
			"the replay predicted "+units.Factor(check.Proof.Speedup().Speedup))
		expectFix(l, "")
		expectProgramRuns(l, 3)
	}
}

func TestAProgramWithManyCallsIsJudgedAsExecRunsIt(t *testing.T) {
	// The fix saves 0.75 s of 3.5 s in HDF5.
	for execS, fix := range map[float64]string{0.05: cure, 1: ""} {
		l := recordedLab(t, 4, 4)
		l.Subject.ComputingS, l.Subject.ExecS, l.Subject.Footprint.WatchingS = 2.5, execS, 1
		tuned := tune(l, false)
		expectFix(l, fix)
		expectProgramRuns(l, 3)
		if want := 3.5 / (2.75 + execS); tuned.Checked.On != "wall" || math.Abs(tuned.Checked.Speedup/want-1) > 0.03 {
			t.Errorf("want %.2f: %+v", want, tuned.Checked)
		}
		if tested := l.Try(cure); (tested.Verdict == stats.Faster) != (fix != "") {
			t.Errorf("with a cost of %g s: %+v", execS, tested)
		}
	}
}

func TestOnlyTheFirstStartIsRealUnlessNoneCanBePrivate(t *testing.T) {
	for obstacle, later := range map[string]store.GuardKind{"": store.Private, "it talks": store.Repeat} {
		l := recordedLab(t, 4, 4)
		l.Subject.Footprint.Obstacle = obstacle
		l.Try(cure)
		tune(l, false)
		l.Run("baseline", true)
		for i, r := range l.Record.Runs {
			if want := cmp.Or(map[int]store.GuardKind{0: store.First}[i], later); r.Case.Trace == "" && r.Guard != want {
				t.Fatalf("run %s is %s, want %s", r.ID, r.Guard, want)
			}
		}
	}
}

func TestACheapProgramSettlesADoubtItself(t *testing.T) {
	for inProgram, fix := range map[float64]string{1.5: cure, 1: ""} {
		l := recordedLab(t, inProgram, 4)
		l.Subject.ComputingS = 0.1
		tune(l, false)
		expectFix(l, fix)
		if l.ProgramRuns() < 20 {
			t.Errorf("%d runs settle nothing", l.ProgramRuns())
		}
	}
}

func TestAComparisonOnTheProgramOverturnsTheReplay(t *testing.T) {
	l := recordedLab(t, 4, 4)
	tune(l, false)
	l.SetGains(fake.Gains{cure: 0.5})
	l.Try(cure)
	expectFix(l, "")
}

func TestAnUnfaithfulReplayLeavesTheSearchToTheProgram(t *testing.T) {
	l := recordedLab(t, 4, 1)
	l.Subject.Replay.Outcome = &replay.Outcome{
		Differences: []replay.Reason{{Code: replay.CallsNotMade, Calls: []string{"a call"}}},
	}
	tuned := tune(l, false)
	if !tuned.Confirmed || tuned.Checked != nil || l.ProgramRuns() < search.LeastRuns {
		t.Errorf("after %d runs: %+v", l.ProgramRuns(), tuned)
	}
	expectFix(l, cure)
	testbed.Contains(t, strings.Join(tuned.Warnings, " "), "ran on the program", "it could not make a call")
}

func TestOnlyAGrosslyWrongTimeLeavesTheSearchToTheProgram(t *testing.T) {
	for recordedS, staysOnReplay := range map[float64]bool{3: true, 5: false} {
		l := recordedLab(t, 4, 4)
		l.Subject.Replay.Outcome = &replay.Outcome{RecordedS: recordedS, ReplayedS: 1}
		tuned := tune(l, false)
		if !tuned.Confirmed || l.ProgramRuns() < search.LeastRuns != staysOnReplay {
			t.Errorf("for a recording of %v s, after %d runs: %+v", recordedS, l.ProgramRuns(), tuned)
		}
		testbed.Contains(t, strings.Join(tuned.Warnings, " "), "not faithful",
			"it takes "+units.Seconds(1)+" in HDF5, and the program took "+units.Seconds(recordedS))
		if staysOnReplay {
			testbed.Contains(t, strings.Join(l.Book().Caveats, " "), "The replay is not faithful: it takes")
		}
	}
}

func TestAKilledSearchOnAReplayGoesOnToTheSameFix(t *testing.T) {
	for killAfter := 1; killAfter < 60; killAfter += 4 {
		l := recordedLab(t, 4, 4)
		l.KillAfter = killAfter
		tune(l, false)
		tune(l, false)
		expectFix(l, cure)
		if l.ProgramRuns() > 3 {
			t.Errorf("killed after %d runs, the program ran %d times", killAfter, l.ProgramRuns())
		}
	}
}
