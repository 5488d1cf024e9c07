package main

import (
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

// measured are the verdicts that depend on this machine's speed, so a test accepts any of them.
var measured = []stats.Verdict{stats.Faster, stats.Slower, stats.Same, stats.Inconclusive}

func (l lab) try(status int, changes ...string) model.Tested {
	l.Helper()
	return decode[model.Tested](l, l.hdf5lab(append([]string{"try", "--json"}, changes...)...).Expect(l, status))
}

func TestTryInterleavesAFixedNumberOfRuns(t *testing.T) {
	t.Parallel()
	l := newLab(t, strings.Replace(tiny, "process-columns = 2\n", "", 1), "baseline")
	l.hdf5lab("try", "layuot=chunked", "steps=1,2", "sync").
		Expect(t, 2, "did you mean `layout`?", "is a list", "write KEY=VALUE")
	for change, message := range map[string]string{
		"gzip=4": "only chunks can be compressed", "stripe-count=2": "needs Lustre", "steps=1000000000": "on disk",
	} {
		if exit := l.hdf5lab("try", change).Expect(t, 2, change+": ", message); strings.Contains(exit.Stderr, "lab.ini") {
			t.Errorf("lab.ini is blamed: %s", exit.Stderr)
		}
	}
	tested := l.try(0, "Layout=chunked", "mpi-io=independent")
	if !slices.Contains(measured, tested.Verdict) || tested.Runs != 22 || len(tested.Settings) != 1 ||
		*tested.Low > *tested.Speedup.Speedup || *tested.Speedup.Speedup > *tested.High {
		t.Errorf("%+v", tested)
	}
	order := ""
	for i, r := range l.runs() {
		order += r.Settings["layout"][1:2]
		if r.Stage != "hypothesis" || r.WarmUp != (i < 2) || (r.Arm == "to") != (r.Settings["layout"] == "chunked") {
			t.Errorf("%s is exported as %s, arm %s, warm-up %t", r.ID, r.Stage, r.Arm, r.WarmUp)
		}
	}
	pairs := order[2:]
	if len(order) != 22 || strings.Contains(pairs, "ooo") || strings.Contains(pairs, "hhh") ||
		!strings.Contains(pairs, "oo") {
		t.Errorf("the order was %s", order)
	}
	control := l.try(0, "layout=contiguous")
	if !slices.Contains(measured, control.Verdict) || len(control.Settings) != 0 {
		t.Errorf("%+v", control)
	}
	if l.states()["baseline"] != model.Pending {
		t.Error("the runs of a comparison were pooled with the baseline's own")
	}
	testbed.Contains(t, l.read("logbook.html"), "layout=chunked", "control (no change)", "2 attempts")
}

func TestCandidatesThatGetNoSpeedup(t *testing.T) {
	t.Parallel()
	saboteur := "env.LD_PRELOAD = " + testbed.CompileC(t, testbed.Root()+"/iotest/testdata/saboteur.c", "-shared", "-fPIC")
	l := newLab(t, strings.Replace(tiny, "verify = true", "idle-ranks = 1\ntimeout = 4s", 1)+
		"[idle]\nchunk-cache = 1MiB\n"+
		"[corrupts]\nenv.CORRUPT_WRITE = 2\n"+saboteur+"\n"+
		"[hangs]\nenv.HANG_AT_WRITE = 1\n"+saboteur+"\n"+
		"[undefined]\nfill-values = false\n")
	l.hdf5lab("run", "phase3").Expect(t, 1, "did not end within timeout")
	page := l.read("logbook.html")
	for _, want := range []string{
		"[idle]</td><td>not-in-effect", "[corrupts]</td><td>unsafe", "[hangs]</td><td>failed", "[undefined]</td><td>unsafe",
	} {
		testbed.Contains(t, page, want)
	}
	tested := l.try(0, "chunk-cache=1MiB")
	if tested.Verdict != compare.NotInEffect || tested.Speedup.Speedup != nil || tested.Runs != 2 {
		t.Errorf("%+v", tested)
	}
	testbed.Contains(t, l.read("logbook.html"), "(attempt 2)", "the layout is not chunked")
	l.expectNoScratch()
}

func TestTuneKeepsToItsLimitsAndResumes(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny+"[search]\nbudget = 5\neffort = property\nfill-values = true\n", "goal")
	tuned := decode[model.Tuned](t, l.ok("tune", "--json"))
	runs := l.runs()
	if tuned.Stopped != "budget spent" || tuned.Candidates < 1 || tuned.Candidates > 3 ||
		tuned.Runs != len(runs)-1 || tuned.Confirmed != (tuned.Verdict == stats.Faster) {
		t.Errorf("%+v after %d runs", tuned, len(runs))
	}
	for _, r := range runs {
		s := r.Settings
		if s["fill-values"] != "true" || s["layout"] != "contiguous" || s["dataset-rank"] != "4" || s["steps"] != "2" {
			t.Errorf("run %s moved what it must not: %v", r.ID, s)
		}
	}
	const stale = "from earlier runs"
	if warnings := strings.Join(tuned.Warnings, "\n"); strings.Contains(warnings, stale) {
		t.Errorf("a fresh result has the warnings %s", warnings)
	}
	l.hdf5lab("tune").Expect(t, 0, stale)
	if len(l.runs()) != len(runs) {
		t.Error("a search that had ended ran again")
	}
	l.edit("lab.ini", "budget = 5", "goal = 1h")
	again := decode[model.Tuned](t, l.ok("tune", "--json"))
	if again.Stopped != "goal met" || again.Candidates != tuned.Candidates {
		t.Errorf("%+v", again)
	}
	l.edit("lab.ini", "goal = 1h", "steps = 1, 2")
	l.hdf5lab("tune").Expect(t, 2, "lab.ini:11:", "which the tuner never touches")
}
