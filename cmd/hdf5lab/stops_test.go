package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

func (l lab) shell(line string) string { return l.run("sh", "-c", line) }

// ingestScript moves each item from the inbox to the archive. It holds one in memory alone for a while, and needs time
// to save that when it is told to stop. A second signal would cut that short.
const ingestScript = `import os, signal, time
def stop(number, frame):
    raise KeyboardInterrupt
for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
    signal.signal(number, stop)
held = ""
try:
    open("started", "w").close()
    for name in sorted(os.listdir("inbox")):
        held = open("inbox/" + name).read()
        os.remove("inbox/" + name)
        time.sleep(0.03)
        print(held, end="", file=open("archive", "a"), flush=True)
        held = ""
except KeyboardInterrupt:
    time.sleep(1.5)
    print(held, "saved", file=open("archive", "a"), flush=True)
    raise
open("ended", "w").close()
`

func TestASignalLosesNothingThatAPlainRunWouldKeep(t *testing.T) {
	signals := []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL, syscall.SIGHUP}
	for seed := range 8 * *testbed.MoreSeeds {
		signal, toGroup := signals[seed%4], seed/4%2 == 1
		t.Run(fmt.Sprint(seed, " ", signal), func(t *testing.T) {
			t.Parallel()
			const items = 20
			l := programLab(t, "--", testbed.Python, "-S", "ingest.py")
			l.write("ingest.py", ingestScript)
			l.write("archive", "<old>")
			for i := range items {
				l.write(fmt.Sprint("inbox/", i), fmt.Sprintf("<%d>", i))
			}
			command := l.start("try", "env.A=1")
			l.await("the first run", func() bool { return l.has("started") })
			// The first run takes 600 ms, so a part of the signals falls into a private one.
			time.Sleep(time.Duration(rand.New(rand.NewPCG(uint64(seed), 0)).IntN(900)) * time.Millisecond)
			if toGroup {
				testbed.Check(t, syscall.Kill(command.Process.Pid, signal)) // as timeout(1) does
				_ = syscall.Kill(-command.Process.Pid, signal)              // after SIGKILL, the group may be gone
			} else {
				testbed.Check(t, command.Process.Signal(signal))
			}
			command.end(nil)
			l.await("every process of the run to end", func() bool { return len(l.processes()) == 0 })
			l.await("the copies to be handed back", func() bool { return !l.has(".hdf5lab-running") })

			archive := l.read("archive")
			kept := archive + l.shell("cat inbox/* archive.* 2> /dev/null; true")
			if signal != syscall.SIGKILL && !l.has("ended") {
				kept = archive + l.shell("find inbox -type f ! -name '*.before-hdf5lab' -exec cat {} +")
				testbed.Contains(t, archive, "saved")
			}
			for i := range items {
				testbed.Contains(t, kept, fmt.Sprintf("<%d>", i))
			}
			if strings.Count(archive, "<old>") != 1 || strings.Count(archive, "<1>") > 2 {
				t.Errorf("the archive holds %q", archive)
			}
			if !l.has("ended") && archive != "<old>" {
				l.hdf5lab("status").Expect(t, 0, "archive.before-hdf5lab")
				testbed.Contains(t, l.read("archive.before-hdf5lab"), "<old>")
			}
		})
	}
}

func TestAfterAKillANewLabTellsOfTheCopies(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", "sh", "-c",
		"echo half >> data.h5; echo half >> deep/log; rm -r gone; touch under-way; exec sleep 600")
	for _, name := range []string{"data.h5", "deep/log", "gone/in.csv"} {
		l.write(name, "old\n")
	}
	command := l.start("run", "baseline")
	l.await("the program's changes", func() bool { return l.has("under-way") })
	// The copy stands for a lab whose node went down, so that nothing was left to hand the copies back.
	copied := lab{t, filepath.Join(t.TempDir(), "copy")}
	l.run("cp", "-a", l.dir, copied.dir)
	command.end(os.Kill)
	l.await("the copies", func() bool { return !l.has(".hdf5lab-running") })
	copied.hdf5lab("status").Expect(t, 0, "This lab was copied")

	l.shell("rm -r runs lab.ini doit.md")
	l.hdf5lab("init", "--", "true").
		Expect(t, 0, "data.h5.before-hdf5lab", "deep/log.before-hdf5lab", "gone.before-hdf5lab")
	if got := l.shell("cat data.h5 data.h5.before-hdf5lab deep/log.before-hdf5lab gone.before-hdf5lab/in.csv"); got !=
		"old\nhalf\nold\nold\nold\n" {
		t.Errorf("the files hold %q", got)
	}
}

func TestWithoutRoomTheFirstRunGoesOnAndIsNotRepeated(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	inside := smallDisk(t, dir+"/small")
	// The disk has 8 MiB. The first copy would take over half of what is free; the second is in the program's way; the
	// third is of a file whose room the program needs, and that writes where no hook sees it. In the last case,
	// the filler stands for a copy that another process is still removing.
	for name, c := range map[string]struct {
		inputKiB, writtenKiB int
		job                  string
	}{
		"large":      {3000, 1, "echo more >> in; dd if=/dev/zero of=out bs=1k count=%d"},
		"in-the-way": {2000, 5000, "echo more >> in; dd if=/dev/zero of=out bs=1k count=%d"},
		"removed":    {5000, 5000, "rm in; echo more > in; head -c %dk /dev/zero > out"},
		"being-freed": {2000, 5000, `echo more >> in; head -c 3000k /dev/zero > filler
flock "$HDF5LAB_EARLIER" sh -c "touch locked; sleep 1; rm filler" & until [ -e locked ]; do sleep 0.05; done
dd if=/dev/zero of=out bs=1k count=%d; rm locked`},
	} {
		job := fmt.Sprintf(c.job, c.writtenKiB)
		exit := inside(fmt.Sprintf(`cd small && rm -f in out && head -c %dk /dev/zero > in &&
hdf5lab init ../%s -- sh -ec '%s' && hdf5lab -C ../%[2]s run baseline; tail -c 5 in; stat -c %%s out; ls -A`,
			c.inputKiB, name, job))
		exit.Expect(t, 0, "there was no room under scratch for an earlier copy", "add --yes",
			fmt.Sprintf("more\n%d\n", 1024*c.writtenKiB))
		if runs := (lab{t, filepath.Join(dir, name)}).runs(); len(runs) != 1 || runs[0].Status != "ok" {
			t.Errorf("%s: %+v", name, runs)
		}
	}
}

func TestNoPrivateRunStartsOnADiskThatItWouldFill(t *testing.T) {
	t.Parallel()
	inside := smallDisk(t, t.TempDir()+"/small")
	inside(`cd small && hdf5lab init ../lab -- sh -c 'head -c 5000k /dev/zero > out'`).Expect(t, 0)
	plan := decode[model.Plan](t, inside("hdf5lab -C lab run baseline --dry-run --json").Expect(t, 0))
	inside("hdf5lab -C lab run baseline").Expect(t, 1, "stopped before the next run, which writes 4.88 MiB")
	if plan.WrittenBytes != nil {
		t.Errorf("before its first run, the program was said to write %d bytes", *plan.WrittenBytes)
	}
}

func TestALabThatWasLeftInARepairGivesTheOriginals(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", "true")
	const vault = ".hdf5lab-originals-1"
	l.write("updated.h5", "half")
	for key, name := range map[string]string{"1a": "updated.h5", "2b": "removed.h5"} {
		l.write(vault+"/"+key+".saved", "original "+name)
		testbed.Check(t, os.Symlink(filepath.Join(l.dir, name), filepath.Join(l.dir, vault, key+".old")))
	}
	l.write("runs/.guard", fmt.Sprintf(`{"lab":%q,"vault":%q,"scratch":"gone","inode":%s}`, l.dir, vault,
		l.run("stat", "-c", "%i", vault)))
	l.hdf5lab("status").Expect(t, 0, "updated.h5.before-hdf5lab", "have their names back")
	if got := l.shell("cat updated.h5 updated.h5.before-hdf5lab removed.h5"); got !=
		"halforiginal updated.h5original removed.h5" || l.has(vault) || l.has("runs/.guard") {
		t.Errorf("the files hold %q", got)
	}
}
