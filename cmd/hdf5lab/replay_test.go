package main

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

// columnsLab has the input of a program that computes for some seconds around its faulty reads. A larger cache saves 7
// of 8 decompressions, so its gain does not depend on this machine's speed.
func columnsLab(t *testing.T, seconds string) (lab, []string) {
	l := lab{t, t.TempDir()}
	l.run(inPython(t, "make_table")...)
	return l, writer(testbed.H5py(t), "reads_columns", seconds)
}

func TestTuneStartsTheProgramTwice(t *testing.T) {
	l, program := columnsLab(t, "2")
	plan := decode[model.Plan](t, l.ok(append([]string{"tune", "--json", "--dry-run", "--"}, program...)...))
	if *plan.ProgramRuns != 2 || l.has("starts") {
		t.Errorf("%+v", plan)
	}
	tuned := decode[model.Tuned](t, l.ok("tune", "--json", "--max-runs", "1"))
	if !tuned.Confirmed || tuned.ProgramRuns != 1 || tuned.Output != "not-compared" || l.read("starts") != "x" {
		t.Errorf("%+v", tuned)
	}
	tuned = decode[model.Tuned](t, l.ok("tune", "--json"))
	if !tuned.Confirmed || tuned.Settings["chunk-cache"] == "" || tuned.ConfirmedOn != "replay" ||
		tuned.Output != "equal" ||
		tuned.Checked == nil || tuned.Wall.Low != nil || l.read("starts") != "x" {
		t.Fatalf("%+v after %s", tuned, l.read("starts"))
	}
	// A machine that slows down after the first run hides the gain. Only then may a plain run follow the check.
	starts := slices.DeleteFunc(l.runs(), func(r model.Run) bool { return r.Kind != "program" })
	fellShort := starts[0].Metrics["total_s"]/starts[1].Metrics["total_s"] < math.Sqrt(*tuned.Speedup.Speedup) ||
		starts[1].Metrics["wall_s"] > starts[0].Metrics["wall_s"]
	if more := starts[2:]; l.privateRuns() != 1+len(more) || len(more) > 1 ||
		len(more) == 1 && (!fellShort || more[0].Label != "plain run") {
		t.Errorf("it has started %+v", starts)
	}
	status := l.status()
	testbed.Contains(t, status.Detail, "pairs of replays confirm", "has no interval")
	if want := lineOf(t, program[1], "# the slow line"); status.Findings[0].Where[0] != want {
		t.Errorf("want %s in %+v", want, status.Findings)
	}
	l.hdf5lab("exec", "--", "sh", "-c", "echo $HDF5LAB_KNOBS").Expect(t, 0, "chunk-cache=")
}

func TestAllPhasesWorkOnATrace(t *testing.T) {
	l, program := columnsLab(t, "0")
	l.record(program...)
	l.ok("init", "lab", "--trace", traceDir)
	l = lab{t, filepath.Join(l.dir, "lab")}
	l.edit("lab.ini", "repeats = 6", "repeats = 3\nscreen-time = 1ms")
	l.hdf5lab("run", "all").Expect(t, 0, "goes away with chunk-cache", "a replay does not compute the program's results")
	tuned := decode[model.Tuned](t, l.ok("tune", "--json"))
	if !tuned.Confirmed || tuned.ProgramRuns != 0 || tuned.ConfirmedOn != "replay" || l.read("../starts") != "x" {
		t.Errorf("%+v", tuned)
	}
	testbed.Contains(t, l.read("logbook.html"), "writers.py:", "the same calls took")
	openPage(t, filepath.Join(l.dir, "logbook.html")).expectChartsDrawn(3)
	l.hdf5lab("submit", "--dry-run", "all").Expect(t, 0, "#SBATCH")
}

func TestALongTraceIsScreenedOnASlice(t *testing.T) {
	t.Parallel()
	l := recorded(t, hazardsInC(t), "loops", "30000")
	l.ok("init", "--trace", traceDir)
	l.edit("lab.ini", "repeats = 6", "repeats = 1\nscreen-time = 1ms\nsync = true")
	l.edit("lab.ini", "# budget = 30m", "metadata-cache = 4MiB\nbudget = 2")
	l.ok("tune")
	screened := 0
	for _, r := range l.runs() {
		isSlice := r.Metrics["replayed_share"] < 1
		switch {
		case r.Kind != "replay":
		case isSlice != (r.Metrics["payload_bytes"] < 30000/3*28*8) || !isSlice && r.Block == "search" && r.Stage == "":
			t.Errorf("%s, in stage %q, has %v", r.ID, r.Stage, r.Metrics)
		case isSlice:
			screened++
		}
	}
	if screened == 0 {
		t.Error("nothing was screened")
	}
}

func TestTuneFallsBackOnTheProgram(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", hazardsInC(t), "logs_its_io")
	l.hdf5lab("tune", "--max-runs", "5").Expect(t, 1, "a driver of its own",
		"at least 25 runs, and --max-runs allows 5")
	l.edit("lab.ini", "[search]", "[search]\nmetadata-cache = 4MiB")
	halted := decode[model.Tuned](t, l.ok("tune", "--json"))
	testbed.Contains(t, halted.Summary, "falls back on the program itself", "To go on, add --max-runs")
	if halted.Confirmed || halted.ProgramRuns != 0 || l.privateRuns() != 0 {
		t.Errorf("%+v", halted)
	}
	if state := l.states()["search"]; state != model.Partial {
		t.Errorf("the search that waits for consent is %s", state)
	}
	// On a terminal it asks.
	l.shell("echo n | script -qec 'hdf5lab tune' /dev/null | grep -q 'Go on?'")
	exit := l.hdf5lab("tune", "--json", "--max-runs", "200").Expect(t, 0, "falls back on the program itself")
	if tuned := decode[model.Tuned](t, exit); tuned.ConfirmedOn != "program" || tuned.ProgramRuns < 2 ||
		strings.Contains(tuned.Summary, "replay") {
		t.Errorf("%+v", tuned)
	}
}
