package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/trace"
)

func TestTheRanksOfANodeShareTheirFiles(t *testing.T) {
	t.Parallel()
	const ranks = trace.OwnFileRanks + 3
	l := recorded(t, "-n", fmt.Sprint(ranks), "--", testProgram(t), "append")
	for ending, want := range map[string]int{".calls": trace.OwnFileRanks, ".pack": 1, ".live": 0} {
		if files, _ := filepath.Glob(filepath.Join(l.dir, traceDir, "*"+ending)); len(files) != want {
			t.Errorf("want %d: %q", want, files)
		}
	}
	if d := l.diagnosis(); d.NProcs != ranks || d.Totals["HDF5_BYTES_WRITTEN"] != ranks*8192*32*8 {
		t.Errorf("%+v", d)
	}
	l.expectKeptLikeOwn("out.h5")
	l.expectSameCalls(l.replay("rewrite.final-size=true"))
	testbed.Run(t, l.dir, "env", "PMI_RANK=99", "hdf5lab", "record", "--", "true").Expect(t, 2, "is not empty")
}

// oneWriteLab has a program, ./one, that writes one number to the file that it is given. A second argument kills it.
func oneWriteLab(t *testing.T) lab {
	l := lab{t, t.TempDir()}
	l.write("one.c", `#include <hdf5.h>
#include <signal.h>
int main(int argc, char **argv) {
  hid_t file = H5Fcreate(argv[1], H5F_ACC_TRUNC, 0, 0), space = H5Screate_simple(1, (hsize_t[]){1}, NULL);
  H5Dwrite(H5Dcreate2(file, "x", H5T_NATIVE_INT, space, 0, 0, 0), H5T_NATIVE_INT, 0, 0, 0, &argc);
  return argc > 2 ? raise(SIGKILL) : 0;
}`)
	l.shell("cp '" + testbed.CompileC(t, filepath.Join(l.dir, "one.c")) + "' one")
	return l
}

func TestRanksThatComeAndGoKeepTheirOwnRecords(t *testing.T) {
	t.Parallel()
	l := oneWriteLab(t)
	for range 15 {
		l.record("sh", "-c", `for r in $(seq 8 47); do (sleep 0.0$((r%7))$((r%10)); PMI_RANK=$r ./one $r.h5) & done
			sleep 0.03; PMI_RANK=48 ./one last.h5 killed; wait`)
		if d := l.diagnosis(); d.Totals["HDF5_WRITES"] != 41 {
			t.Fatalf("%+v", d)
		}
		l.run("rm", "-r", traceDir)
	}
}

// Each process here is given a rank as by a launcher, but none starts MPI.
func TestALargeJobIsDiagnosedButNotReplayedSmaller(t *testing.T) {
	t.Parallel()
	l := oneWriteLab(t)
	l.record("sh", "-c", `for r in $(seq 0 69); do PMI_RANK=$r ./one $r.h5 & done
		PMI_RANK=4095 ./one last.h5 killed; wait`)
	d := l.diagnosis()
	if d.NProcs != 71 || d.Totals["HDF5_WRITES"] != 71 || !strings.Contains(fmt.Sprint(d.Notes), "1 did not exit") {
		t.Errorf("%+v", d)
	}
	l.hdf5lab("replay", traceDir).Expect(t, 2, "the trace has 4,096 ranks", "fewer ranks", "hdf5lab submit")

	l.ok("init", "--", "sh", "-c", `for r in $(seq 0 69); do PMI_RANK=$r ./one $r.h5; done`)
	l.edit("lab.ini", "repeats = 6", "repeats = 1")
	l.ok("run", "baseline")
	run := l.runs()[0]
	if stored := l.read("runs/" + run.ID + "/observed.jsonl"); run.Metrics["payload_bytes"] != 70*4 ||
		run.Metrics["rank_count"] != 70 || strings.Count(stored, "\n") != 1 {
		t.Errorf("%+v\n%.300s", run, stored)
	}
}

func TestDoctorLaunches(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny, "baseline")
	testbed.Contains(t, fmt.Sprint(decode[model.Checkup](t, l.ok("doctor", "--json")).Uses),
		"started 2 ranks on 1 node; they wrote and read one file")
	// Another MPI's launcher starts each rank as a job of its own.
	l.write("other", "#!/bin/sh\nshift\n\"$@\" && \"$@\"\n")
	l.write("lab.ini", tiny+"launcher = "+strings.ReplaceAll(filepath.Join(l.dir, "other"), " ", `\ `)+" {ranks}\n")
	l.hdf5lab("doctor").Expect(t, 1, "the test launch failed")
	l.expectNoScratch()
}

func TestAHintThatTheProgramSetsItselfIsNotInEffect(t *testing.T) {
	t.Parallel()
	source := strings.NewReplacer("STEPS = 10, ROWS = 20000", "STEPS = 1, ROWS = 20", "MPI_INFO_NULL", "info",
		"  hid_t access", `MPI_Info info; MPI_Info_create(&info); MPI_Info_set(info, "cb_nodes", "1"); hid_t access`,
	).Replace(testbed.Read(t, testbed.Root(), "examples/simulation.c"))
	l := programLab(t, "-n", "2", "--", testbed.CompileC(t, testbed.Write(t, t.TempDir(), "own.c", source)))
	if testbed.Site.Library.IsOpenMPI() {
		l.edit("lab.ini", "repeats = 2\n", "repeats = 2\nmca.io = ^ompio\n")
	}
	if tested := l.try(0, "hint.cb_nodes=2"); tested.Verdict != compare.NotInEffect ||
		!strings.Contains(tested.Summary, "the program sets this hint itself") {
		t.Errorf("%+v", tested)
	}
}

func TestAFileThatAHelperRenamesIsFollowed(t *testing.T) {
	t.Parallel()
	recorded(t, "sh", "-c", `"$0" healthy && mv out.h5 final.h5`, testProgram(t)).expectKeptLikeOwn("final.h5")
}
