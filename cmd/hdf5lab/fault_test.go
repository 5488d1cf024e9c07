package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

// slow is a benchmark that stays in its first pause.
const slow = "delay = 1h\n"

// recover removes the fault from lab.ini, and expects the next run to complete both blocks of a faultLab.
func (l lab) recover(fault string) {
	l.Helper()
	before := l.finished()
	l.edit("lab.ini", fault, "")
	l.ok("run", "all")
	l.expectKept(before)
	l.expectGoodRuns(2)
	l.expectClean()
}

func faultLab(t *testing.T, fault string) lab {
	return newLab(t, tiny+fault, "sh\necho first", "baseline")
}

func TestSignalsStopCleanly(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		l := faultLab(t, slow)
		running := l.start("run", "all")
		l.awaitWriting()
		running.end(signal).Expect(t, 1, fmt.Sprintf("interrupted (%s signal received)", signal), "goes on from here")
		l.expectClean()
		l.recover(slow)
	}
}

func TestKilledRunnerLeavesNoRank(t *testing.T) {
	t.Parallel()
	l := faultLab(t, slow)
	running := l.start("run", "all")
	l.awaitWriting()
	l.hdf5lab("run", "all").Expect(t, 1, "another hdf5lab is measuring")
	l.hdf5lab("status").Expect(t, 0, "still measuring")
	running.end(syscall.SIGKILL)
	l.await("the ranks to end", func() bool { return len(l.ranks()) == 0 })
	l.recover(slow)
}

func TestKilledRunnerLeavesNoProcessOfAnotherGroup(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny, "sh\nsetsid sleep 600 & wait")
	running := l.start("run", "all")
	isSleeping := func() bool {
		return slices.ContainsFunc(l.processes(), func(p procfs.Proc) bool {
			name, _ := p.Comm()
			return name == "sleep"
		})
	}
	l.await("the command to start", isSleeping)
	running.end(syscall.SIGKILL)
	l.await("the command to end", func() bool { return !isSleeping() })
}

func TestFiftyKills(t *testing.T) {
	const kills, repeats = 50, 12
	blocks := []string{"baseline", "sequential"}
	for i := range 60 {
		blocks = append(blocks, fmt.Sprintf("sh\necho %d; sleep 0.02; echo data > \"$HDF5LAB_SCRATCH/data\"", i))
	}
	random := rand.New(rand.NewPCG(7, 7))
	random.Shuffle(len(blocks), func(i, j int) { blocks[i], blocks[j] = blocks[j], blocks[i] })
	l := newLab(t, strings.Replace(tiny, "repeats = 1", fmt.Sprint("repeats = ", repeats), 1), blocks...)
	// The kills are spread over the time of one whole run with a launch, as measured on this machine.
	// The shortest of three is taken, since too long a span would let the lab finish before most kills.
	span, hit := time.Hour, 0
	for range 3 {
		start := time.Now()
		faultLab(t, "").ok("run", "all")
		span = min(span, time.Since(start))
	}
	for range kills {
		before, running := l.finished(), l.start("run", "all")
		time.Sleep(time.Duration(random.Float64() * float64(span)))
		if exit := running.end(syscall.SIGKILL); exit.Status < 0 {
			hit++
		} else {
			exit.Expect(t, 0)
		}
		l.expectKept(before)
	}
	if exit := l.ok("run", "all"); strings.Contains(exit.Stdout, "damaged") || hit < kills/2 {
		t.Errorf("%d kills hit a runner:\n%s", hit, exit.Stdout)
	}
	l.expectGoodRuns(60 + 2*repeats)
	l.expectClean()
}

func TestOneRankKilled(t *testing.T) {
	t.Parallel()
	l := faultLab(t, slow)
	running := l.start("run", "all")
	l.awaitWriting()
	if err := syscall.Kill(l.ranks()[1].PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	running.end(nil).Expect(t, 1, "was ended", "Killed")
	l.expectClean()
	l.recover(slow)
}

func TestHangSaysWhereTheRanksStood(t *testing.T) {
	t.Setenv("OMPI_MCA_odls_base_sigkill_timeout", "1")
	const hang = slow + "timeout = 4s\n"
	l := faultLab(t, hang)
	exit := l.hdf5lab("run", "all")
	exit.Expect(t, 1, "did not end within timeout = 4s")
	// No last words of the ranks come through Open MPI 5's launcher.
	if !strings.Contains(testbed.Site.Library.MPI, "Open MPI 5.") {
		exit.Expect(t, 1, "stood in the write phase, step 0")
	}
	l.expectClean()
	l.recover(hang)
}

func TestWrongMpiexec(t *testing.T) {
	t.Parallel()
	// Like another MPI's launcher, it starts each rank as a job of its own.
	const script = "#!/bin/sh\nshift 2\n[ \"$1\" != --oversubscribe ] || shift\n\"$@\" & \"$@\"\nwait\n"
	wrong := "tool.mpiexec = " + testbed.Write(t, t.TempDir(), "mpiexec", script) + "\n"
	l := faultLab(t, wrong)
	l.hdf5lab("run", "all").Expect(t, 1, "mpiexec")
	l.expectClean()
	l.recover(wrong)
}

func TestProgramThatPrintsHundredsOfMegabytes(t *testing.T) {
	t.Parallel()
	const printedBytes = 400 << 20
	programLab(t, "--", "echo").ok("run", "baseline") // fills the cache, so that no compiler counts in the peak
	l := programLab(t, "--", "sh", "-c", fmt.Sprintf("head -c %d /dev/zero; echo last words", printedBytes))
	l.edit("lab.ini", "timeout = 20s", "")
	// A child's peak memory starts at its parent's, so a small process stands between this large one and hdf5lab.
	const measure = `import resource, subprocess
subprocess.run(["hdf5lab", "run", "baseline"], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, end="")`
	var printed strings.Builder
	running := exec.CommandContext(t.Context(), testbed.Python, "-S", "-c", measure)
	running.Dir, running.Stdout = l.dir, &printed
	stderr, err := running.StderrPipe()
	testbed.Check(t, errors.Join(err, running.Start()))
	shown, err := io.Copy(io.Discard, stderr)
	testbed.Check(t, errors.Join(err, running.Wait()))
	peakKiB, err := strconv.Atoi(printed.String())
	testbed.Check(t, err)
	if shown < printedBytes || peakKiB > 150<<10 {
		t.Errorf("%d bytes of the first run were shown, in %d KiB of memory", shown, peakKiB)
	}
	for _, r := range l.runs() {
		if kept := l.read("runs/" + r.ID + "/program.out"); len(kept) > 9<<20 || !strings.HasSuffix(kept, "last words\n") {
			t.Errorf("%s has kept %d bytes", r.ID, len(kept))
		}
	}
}

// smallDisk mounts a file system of 8 MiB on a directory, in a namespace.
// It returns a function that runs a line of shell in that namespace.
func smallDisk(t *testing.T, dir string) func(line string) testbed.Exit {
	holder := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--mount", "sh", "-ec",
		`mkdir -p "$0"; mount -t tmpfs -o size=8m none "$0"; echo; exec sleep 600`, dir)
	ready, _ := holder.StdoutPipe()
	err := holder.Start()
	if err == nil {
		_, err = bufio.NewReader(ready).ReadByte()
	}
	if err != nil {
		t.Fatalf("this test needs user namespaces, or root: %v", err)
	}
	t.Cleanup(func() { _ = holder.Wait() }) // it is killed as the test ends
	return func(line string) testbed.Exit {
		t.Helper()
		return testbed.Run(t, "/", "nsenter", "--target", fmt.Sprint(holder.Process.Pid),
			"--user", "--mount", "--preserve-credentials", "sh", "-c", `cd "$0/.." && `+line, dir)
	}
}

// fillsOnce is a block that fills all but a few pages of the small disk, after the check for free space has passed.
const fillsOnce = "sh\n[ -e filled ] || { touch filled; head -c %d /dev/zero > %s/spare; " +
	"cat /dev/zero > %[2]s/filler || rm %[2]s/spare; }"

func TestFullDiskUnderScratch(t *testing.T) {
	t.Parallel()
	l := newLab(t, strings.Replace(tiny, "rows = 8", "rows = 2000", 1)+"scratch = small\n",
		fmt.Sprintf(fillsOnce, 64<<10, "small"), "baseline")
	shell := smallDisk(t, filepath.Join(l.dir, "small"))
	shell("hdf5lab run all").Expect(t, 1, "small is full")
	shell(`rm small/filler && test -z "$(ls small)"`).Expect(t, 0)
	l.expectClean()
	shell("mount -o remount,ro,bind small && hdf5lab run all").Expect(t, 2, "lab.ini:", "read-only file system")
	shell("mount -o remount,rw,bind small && hdf5lab run all").Expect(t, 0)
	l.expectGoodRuns(2)

	l.edit("lab.ini", "scratch = small", "scratch = gone")
	l.hdf5lab("run", "all").Expect(t, 2, "lab.ini:", "gone does not exist")
}

func TestFullDiskUnderTheLab(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny+"scratch = ..\n", "sh\necho first", fmt.Sprintf(fillsOnce, 8<<10, "."), "baseline")
	shell := smallDisk(t, filepath.Join(l.dir, "small"))
	shell("cp lab.ini doit.md small && hdf5lab -C small run all").Expect(t, 1, "no space left on device")
	l.expectClean()
	shell("hdf5lab -C small run all").Expect(t, 1, "no space left on device")
	shell("rm small/filler && mount -o remount,ro,bind small && hdf5lab -C small run all").
		Expect(t, 1, "cannot write in the lab", "read-only file system")
	shell("hdf5lab -C small status").Expect(t, 0)
	shell("mount -o remount,rw,bind small && hdf5lab -C small run all && cp -r small/runs .").Expect(t, 0)
	l.expectGoodRuns(3)
	l.expectClean()
}

func TestLockOfAnotherHost(t *testing.T) {
	t.Parallel()
	l := faultLab(t, "")
	beats := 0
	beat := func() bool {
		beats++
		l.write("runs/.lock-3", fmt.Sprintf("%012d elsewhere\n", beats))
		return false
	}
	beat()
	running, ended := l.start("run", "all"), make(chan testbed.Exit, 1)
	go func() { ended <- running.end(nil) }()
	l.await("the refusal", func() bool { return len(ended) > 0 || beat() })
	(<-ended).Expect(t, 1, "another hdf5lab is measuring", "on elsewhere")
	l.expectGoodRuns(0)

	l.hdf5lab("run", "all").Expect(t, 0, "locked this lab on elsewhere is dead")
	if locks, _ := filepath.Glob(filepath.Join(l.dir, "runs", ".lock*")); len(locks) > 0 {
		t.Errorf("%q is left", locks)
	}
}

func TestRunnerThatLosesItsLockStops(t *testing.T) {
	t.Parallel()
	l := faultLab(t, slow)
	running := l.start("run", "all")
	l.awaitWriting()
	if err := os.Rename(filepath.Join(l.dir, "runs/.lock-1"), filepath.Join(l.dir, "runs/.lock-2")); err != nil {
		t.Fatal(err)
	}
	running.end(nil).Expect(t, 1, "took over the lab")
	l.expectClean()
}

func TestCopyOfARunningLabSparesTheOriginal(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny, "baseline")
	l.write("lab.ini", tiny+slow+"scratch = "+l.dir+"\n")
	running := l.start("run", "all")
	l.awaitWriting()
	twin := lab{t, filepath.Join(t.TempDir(), "copy")}
	testbed.Run(t, ".", "cp", "-r", l.dir, twin.dir).Expect(t, 0)
	twin.edit("lab.ini", slow, "")
	twin.ok("run", "all")
	if len(l.ranks()) != 2 || twin.states()["baseline"] != model.Done {
		t.Errorf("the original has %d ranks left", len(l.ranks()))
	}
	running.end(syscall.SIGTERM)
}

func TestCtrlCEndsACommandThatIsWaitingOrReading(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny, "sh\ntrap '' TERM; touch begun; sleep 600")
	running := l.start("run", "all")
	l.await("the script", func() bool { _, err := os.Stat(filepath.Join(l.dir, "begun")); return err == nil })
	running.end(syscall.SIGINT).Expect(t, 1, "interrupted")
	l.expectClean()

	// Without the signal, this would end in another message.
	testbed.Check(t, syscall.Mkfifo(filepath.Join(l.dir, "pipe"), 0o666))
	writer, err := os.OpenFile(filepath.Join(l.dir, "pipe"), os.O_RDWR, 0)
	testbed.Check(t, err)
	defer writer.Close()
	running = l.start("init", "new", "--from", "pipe")
	l.await("the pipe to be opened", func() bool {
		p, _ := procfs.NewProc(running.Process.Pid)
		open, _ := p.FileDescriptorTargets()
		return slices.Contains(open, writer.Name())
	})
	running.end(syscall.SIGINT).Expect(t, 1, "interrupted")
}
