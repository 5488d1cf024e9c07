//go:build slurm

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

// These tests need the cluster of scripts/with-slurm; `make test-slurm` runs them.

// onCluster lets Open MPI reach the other node, which the other tests forbid for speed.
func onCluster(t *testing.T) { t.Setenv("OMPI_MCA_btl", "self,vader,tcp") }

// slurm hands the work of a lab to the batch system.
type slurm struct{ lab }

// submit returns the job's log once it has left the queue. meanwhile is called while it runs.
func (l slurm) submit(target string, meanwhile func(job string)) string {
	l.Helper()
	submission := decode[model.Submission](l, l.ok("submit", target, "--json"))
	if meanwhile != nil {
		l.await("the job to lock the lab", func() bool { return l.status().MeasuredOn != "" })
		meanwhile(submission.Job)
	}
	for testbed.Run(l, l.dir, "squeue", "--noheader").Expect(l, 0).Stdout != "" {
		time.Sleep(time.Second)
	}
	return l.read(submission.Log)
}

func TestSlurmRunsPhase1AndATuningRunOnTwoNodes(t *testing.T) {
	onCluster(t)
	l := lab{t, filepath.Join(t.TempDir(), "it's a $lab #1")}
	l.write("mine.txt", "mine")
	l.ok("init")
	l.edit("lab.ini", "arrays = 50", "arrays = 5")
	// The pauses make phase 1 outlast its first job on any machine.
	l.edit("lab.ini", "repeats = 6", "repeats = 2\ndelay = 400ms\npartition = debug\nnodes = 2\ntime = 1m\nbudget = 6\n"+
		"sbatch = '--comment=a \"b\" \\ #c $d'")

	log := slurm{l}.submit("phase1", func(job string) {
		testbed.Run(t, l.dir, "squeue", "--noheader", "--jobs", job, "--format", "%k %P %D").
			Expect(t, 0, `a "b" \ #c $d debug 2`)
		l.hdf5lab("status").Expect(t, 0, "still measuring in this lab, on node1")
		l.ok("report")
		l.hdf5lab("run", "phase1").Expect(t, 1, "another hdf5lab is measuring", "on node1")
	})
	testbed.Contains(t, log, "the job's time limit is near; submit it again", "Next: hdf5lab -C ", " submit phase1")
	l.expectNoScratch()
	before := l.finished()

	l.edit("lab.ini", "time = 1m", "time = 10")
	log = slurm{l}.submit("phase1", nil)
	if phase := l.status().Phases[0]; phase.State != model.Done {
		t.Fatalf("phase 1 is %s:\n%s", phase.State, log)
	}
	l.expectKept(before)
	placements := map[string][]float64{}
	for _, r := range l.runs() {
		if r.Kind == "benchmark" && r.Status == "ok" {
			s := r.Settings
			name := s["process-columns"] + s["scaling"] + s["columns"] + s["layout"] + s["dataset-rank"]
			placements[name] = append(placements[name], r.Metrics["node_count"])
		}
	}
	for name, nodes := range placements {
		if want := float64(name[0] - '0'); !slices.Equal(nodes, []float64{want, want}) {
			t.Errorf("%s ran on %v nodes, want twice on %v", name, nodes, want)
		}
	}
	plugin := "pmi2"
	if testbed.Site.Library.IsOpenMPI() {
		plugin = "pmix"
	}
	testbed.Contains(t, l.read("logbook.html"),
		"srun --mpi="+plugin, "testbed/debug with 2 nodes of 1 core", "node[1-2]", "2 on 2 nodes",
		"their number is 2")
	l.ok("report", "--redact")
	// The scripts follow the footer, and ECharts has variables named node1.
	page, _, _ := strings.Cut(l.read("logbook.html"), "<footer>")
	if strings.Contains(page, "node1") || strings.Contains(page, "node[") || strings.Contains(page, "testbed") {
		t.Error("the redacted page names the cluster or a node")
	}

	l.edit("lab.ini", "delay = 400ms\n", "")
	log = slurm{l}.submit("phase4", nil)
	if l.states()["conclusion"] != model.Done {
		t.Errorf("the search did not end:\n%s", log)
	}
	l.expectNoScratch()
}

func TestSlurmTunesAProgramUnderEachLauncher(t *testing.T) {
	onCluster(t)
	// Reading the source takes no ranks.
	bad := func(r model.Run) bool {
		return r.Status != "ok" || r.Kind != evidence.ProposalKind && r.Metrics["node_count"] != 2
	}
	for _, c := range []struct{ setting, target, launcher string }{
		{"launcher = auto", "phase4", "srun --mpi="},
		{"launcher = auto", "baseline", "srun --mpi="},
		{"tool.mpiexec = " + testbed.Site.Tools["mpiexec"], "baseline", "mpiexec"},
	} {
		l := programLab(t, "-n", "2", "--", testProgram(t), "chunks")
		l.edit("lab.ini", "# partition = debug", "partition = debug\nranks-per-node = 1\n"+c.setting)
		log := slurm{l}.submit(c.target, nil)
		runs := l.runs()
		if len(runs) < 2 || slices.ContainsFunc(runs, bad) || c.target == "baseline" && l.privateRuns() != 1 {
			t.Errorf("%s:\n%s", c.setting, log)
		}
		testbed.Contains(t, l.read("runs/"+runs[0].ID+"/command.sh"), c.launcher)
	}
}

func TestSlurmRefusalsAndFaults(t *testing.T) {
	onCluster(t)
	l := newLab(t, tiny+"partition = nowhere\nnodes = 2\n", "baseline")
	l.hdf5lab("submit", "all").Expect(t, 1, "invalid partition")
	l.edit("lab.ini", "nowhere", "debug\nscratch = /dev/shm")
	testbed.Contains(t, slurm{l}.submit("all", nil), "a node cannot see the scratch directory")

	l.edit("lab.ini", "scratch = /dev/shm", "delay = 1h")
	log := slurm{l}.submit("all", func(job string) {
		l.await("the ranks", func() bool { return len(l.ranks()) == 2 })
		testbed.Run(t, l.dir, "scancel", job).Expect(t, 0)
	})
	testbed.Contains(t, log, "interrupted (terminated signal received)")
	l.expectClean()
}

// inJob runs a script on both nodes, and returns what it printed.
func (l slurm) inJob(script string, options ...string) string {
	l.Helper()
	l.write("job.sh", "#!/bin/sh -e\n"+script+"\n")
	argv := append([]string{"sbatch", "--wait", "--partition=debug", "--nodes=2", "--output=job.out"}, options...)
	if exit := testbed.Run(l, l.dir, append(argv, "job.sh")...); exit.Status != 0 {
		l.Fatalf("%s%s", exit.Stderr, l.read("job.out"))
	}
	return l.read("job.out")
}

func TestSlurmRecordsInsideSrunAndReplaysInAJob(t *testing.T) {
	onCluster(t)
	plugin := "pmi2"
	if testbed.Site.Library.IsOpenMPI() {
		plugin = "pmix"
	}
	l := lab{t, t.TempDir()}
	slurm{l}.inJob("srun --mpi=" + plugin + " --overcommit --ntasks=12 --ntasks-per-node=6 hdf5lab record -- " +
		testProgram(t) + " healthy")
	if d := l.diagnosis(); d.NProcs != 12 || d.Totals["HDF5_WRITES"] != 12 {
		t.Errorf("%+v", d)
	}
	if onLogin := l.replay(); onLogin.SameWork || !strings.Contains(onLogin.Warnings[0], "1 node and the program on 2") {
		t.Errorf("%+v", onLogin)
	}
	l.ok("init", "--trace", traceDir)
	l.edit("lab.ini", "repeats = 6", "repeats = 2\npartition = debug")
	l.hdf5lab("submit", "baseline", "--dry-run").Expect(t, 0, "--nodes=2\n", "--mem=0\n")
	log, runs := slurm{l}.submit("baseline", nil), l.runs()
	if len(runs) != 2 || strings.Contains(l.read("logbook.html"), "and the program on 2") {
		t.Fatal(log)
	}
	for _, r := range runs {
		if m := r.Metrics; r.Status != "ok" || m["rank_count"] != 12 || m["node_count"] != 2 || m["payload_bytes"] != 12<<21 {
			t.Errorf("%+v\n%s", r, log)
		}
	}
}

func TestSlurmDoctorReachesEachNode(t *testing.T) {
	onCluster(t)
	l := newLab(t, tiny, "baseline")
	testbed.Contains(t, slurm{l}.inJob("hdf5lab doctor"), "srun started 2 ranks on 2 nodes")
	l.write("lab.ini", tiny+"scratch = /dev/shm\n")
	testbed.Contains(t, slurm{l}.inJob("! hdf5lab doctor"), "a node cannot see the scratch directory")
}

// Intel MPI has MPICH's binary interface, so it can stand in for that under a program.
func TestSlurmPlacesTheRanksOfIntelMPI(t *testing.T) {
	if testbed.Site.Library.IsOpenMPI() {
		t.Log("this HDF5 cannot run on Intel MPI; the matrix has another")
		return
	}
	intel, program := os.Getenv("INTEL_MPI"), testProgram(t)
	for name, value := range map[string]string{
		"PATH": intel + "/bin:" + os.Getenv("PATH"), "I_MPI_ROOT": intel, "FI_PROVIDER_PATH": intel + "/lib",
		"I_MPI_OFI_LIBRARY": intel + "/lib/libfabric.so.1",
	} {
		t.Setenv(name, value)
	}
	l := programLab(t, "-n", "2", "--", program, "healthy")
	l.edit("lab.ini", "repeats = 2", "repeats = 1\nranks-per-node = 2\nenv.LD_PRELOAD = "+intel+"/lib/libmpi.so.12")
	log := slurm{l}.inJob("hdf5lab run baseline", "--ntasks-per-node=1")
	testbed.Contains(t, l.read("runs/000001-baseline/command.sh"), "I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=0", "-ppn 2")
	if r := l.runs()[0]; r.Status != "ok" || r.Metrics["rank_count"] != 2 || r.Metrics["node_count"] != 1 {
		t.Errorf("%+v\n%s", r, log)
	}
	testbed.Contains(t, l.read("runs/000001-baseline/observed.jsonl"), "Intel(R) MPI")
}
