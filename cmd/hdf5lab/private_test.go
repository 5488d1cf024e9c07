package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

// jobSteps change files of several formats. A stands for one name, and B for another.
var jobSteps = []string{
	"echo A B >> A.csv", "seq 50 > A.csv", "mv A.csv B.csv", "rm A.csv", "cat A.csv >> B.csv && rm A.csv",
	"gzip -n A.csv", "gunzip A.csv.gz", "gzip -n A.h5", "gunzip A.h5.gz", "sed -i s/1/one/ A.csv",
	"h5mkgrp A.h5 /B", "h5copy -i A.h5 -o B.h5 -s / -d /from-A", "mv A.h5 B.h5", "rm A.h5", "cp A.h5 B.h5",
	"echo 'netcdf x { dimensions: A = 2; variables: int B(A); }' | ncgen -k classic -o A.nc", "mv A.nc B.nc",
	"mkdir A && cp B.* A", "mv A B", "rm -r A", "tar --mtime=@0 --sort=name -cf A.tar A && rm -r A",
	"tar -xf A.tar && rm A.tar",
	"ln -s A.csv B.link", "echo linked >> A.link", "chmod 600 A.csv", "truncate -s 5 A.csv",
}

// jobShells start a step as children do.
var jobShells = []string{"%s", "sh -c \"%s\"", "env -i PATH=\"$PATH\" sh -c \"%s\"", "(%s) & wait"}

func generatedJob(random *rand.Rand, steps int) string {
	lines := []string{"exec 2> /dev/null"}
	for range steps {
		names := strings.NewReplacer("A", "xyz"[random.IntN(3):][:1], "B", "xyz"[random.IntN(3):][:1])
		shell, step := jobShells[random.IntN(len(jobShells))], jobSteps[random.IntN(len(jobSteps))]
		lines = append(lines, fmt.Sprintf(shell, names.Replace(step)))
	}
	return strings.Join(lines, "\n") + "\nh5mkgrp result.h5 /done && ls -R x* y* z* | md5sum\n"
}

// keepAppending adds numbered lines to a file until stop is called, which returns what the file must hold.
func keepAppending(t *testing.T, path string) (stop func() string) {
	ended, written := make(chan struct{}), make(chan string)
	go func() {
		var all string
		for line := 0; ; line++ {
			select {
			case <-ended:
				written <- all
				return
			case <-time.After(5 * time.Millisecond):
			}
			file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
			if _, writeErr := fmt.Fprintln(file, line); err != nil || writeErr != nil || file.Close() != nil {
				t.Errorf("the other writer has failed: %v, %v", err, writeErr)
			}
			all += fmt.Sprintln(line)
		}
	}()
	return func() string { close(ended); return <-written }
}

func TestTuneAndTryLeaveWhatOnePlainRunLeaves(t *testing.T) {
	withoutLandlock := testbed.CompilePlainC(t, fixture("native/testdata/no_landlock.c"))
	for seed := range 4 * *testbed.MoreSeeds {
		hdf5lab, otherFile := []string{"hdf5lab"}, "other.h5"
		if seed%2 == 1 {
			hdf5lab = []string{withoutLandlock, "hdf5lab"}
		}
		if seed%4 >= 2 {
			otherFile = "../other.h5"
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 20))
			setUp, job := generatedJob(random, 40), generatedJob(random, 14)
			l, plain := programLab(t, "--", "sh", "job.sh"), lab{t, t.TempDir()}
			l.write("doit.md", "```hdf5lab baseline\n```\n")
			l.shell("{ " + setUp + "}; rm result.h5")
			l.write("job.sh", job)
			l.run("cp", "-a", ".", plain.dir)
			printed := plain.shell("sh job.sh")

			stop := keepAppending(t, filepath.Join(l.dir, otherFile))
			testbed.Run(t, l.dir, append(hdf5lab, "tune")...).Expect(t, 0)
			tried := testbed.Run(t, l.dir, append(hdf5lab, "try", "env.A=1", "--json")...)
			if written := stop(); written != l.read(otherFile) {
				t.Error("the other writer's file was changed")
			}
			testbed.Check(t, os.Remove(filepath.Join(l.dir, otherFile)))
			// HDF5 stores the time at which it made an object.
			const content = `for f in $(find . -name '*.h5*' -o -name '*.tar' | sort); do case $f in *.gz) zcat $f > $f.h5; ` +
				`h5ls -r $f.h5; rm $f.h5 ;; *.tar) tar -tf $f ;; *) h5ls -r $f ;; esac > ../$$; cat ../$$ > $f; done 2>&1`
			if diff := cmp.Diff(plain.shell(content)+testbed.Tree(t, plain.dir, false),
				l.shell(content)+testbed.Tree(t, l.dir, false)); diff != "" {
				t.Errorf("%s\n%s", job, diff)
			}
			// Without Landlock, a neighbour's change cannot be told from one that has passed the hooks.
			if otherFile == "other.h5" && (seed%2 == 1 || !testbed.Site.Landlock) {
				tried.Expect(t, 1, "other.h5 changed during its first run", "no Landlock")
				return
			}
			if tested := decode[model.Tested](t, tried); tested.Output == "different" || l.privateRuns() != tested.Runs ||
				l.shell("cat runs/*-try/program.out | uniq") != printed {
				t.Errorf("%s\n%+v", job, tested)
			}
		})
	}
}

// countingServer counts the connections to its port, on this machine.
func countingServer(t *testing.T) (port int, count *atomic.Int64) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Check(t, err)
	t.Cleanup(func() { testbed.Check(t, listener.Close()) })
	count = new(atomic.Int64)
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			count.Add(1)
			_ = connection.Close() // the client waits for that
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port, count
}

func TestAProgramThatTalksToAServerIsRepeatedOnlyWithConsent(t *testing.T) {
	port, connections := countingServer(t)
	l, program := columnsLab(t, "0")
	l.write("job.sh", fmt.Sprintf(`cat < /dev/tcp/127.0.0.1/%d; "$@"`, port))
	l.ok(slices.Concat([]string{"init", "--", "bash", "job.sh"}, program)...)
	l.edit("lab.ini", "repeats = 6", "repeats = 2\neffort = property")
	tuned := decode[model.Tuned](t, l.ok("tune", "--json"))
	const answer = "measured on a replay, not confirmed on the program"
	testbed.Contains(t, tuned.Summary+l.status().Detail, answer, "it talks to a server, at `127.0.0.1 port")
	tested := l.try(0, "chunk-cache=32MiB")
	testbed.Contains(t, tested.Summary, answer)
	if tuned.Confirmed || tuned.Speedup.Speedup == nil || tested.ConfirmedOn != "replay" || connections.Load() != 1 {
		t.Errorf("after %d connections: %+v, %+v", connections.Load(), tuned, tested)
	}
	exit := l.hdf5lab("tune", "--yes", "--json").Expect(t, 0, "for real", "is not undone")
	if tuned = decode[model.Tuned](t, exit); !tuned.Confirmed || tuned.Checked == nil ||
		connections.Load() != int64(1+tuned.ProgramRuns) || len(l.read("starts")) != 1+tuned.ProgramRuns {
		t.Errorf("after %d connections: %+v", connections.Load(), tuned)
	}
}

func TestAProgramThatTalksToAServerHasNoPrivateRun(t *testing.T) {
	t.Parallel()
	port, connections := countingServer(t)
	l := programLab(t, "--", "bash", "-c", fmt.Sprint("cat < /dev/tcp/127.0.0.1/", port))
	l.hdf5lab("run", "baseline").Expect(t, 1, "it talks to a server, at `127.0.0.1 port")
	if connections.Load() != 1 {
		t.Errorf("without consent, it made %d connections", connections.Load())
	}
	l.hdf5lab("run", "baseline", "--yes").Expect(t, 0, "for real", "is not undone")
	if connections.Load() != 2 {
		t.Errorf("two runs made %d connections", connections.Load())
	}
}

func TestAJobIsSubmittedOnce(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", "sh", "job.sh")
	l.write("sbatch", "#!/bin/sh\necho job >> queue")
	l.write("job.sh", "true")
	l.ok("run", "baseline")
	// An edit cannot slip a submission into a private run.
	l.write("job.sh", "./sbatch")
	l.hdf5lab("run", "baseline").Expect(t, 1, "a batch system or a server, with `sbatch`")
	l.hdf5lab("tune", "--again").Expect(t, 0, "can have no private run", "add --yes")
	if l.read("queue") != "job\n" {
		t.Errorf("the queue holds %q", l.read("queue"))
	}
}

func TestAProgramsOwnWorkersAreNoServer(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", testbed.H5py(t), "pool.py")
	l.write("pool.py", `import multiprocessing
def note(i):
    print(i, file=open(f"part{i}", "x"))
if __name__ == "__main__":
    context = multiprocessing.get_context("forkserver")
    with context.Manager() as manager, context.Pool(2) as pool:
        manager.list(pool.map(note, range(4)))
`)
	l.ok("run", "baseline")
	if l.privateRuns() != 1 {
		t.Errorf("%+v", l.runs())
	}
}

func TestAnHDF5ThatIsBoundDeeplyChangesItsFileOnce(t *testing.T) {
	t.Parallel()
	l, far := programLab(t, "--", testbed.H5py(t), "deep.py"), lab{t, t.TempDir()}
	l.write("deep.py", fmt.Sprintf(`import os, sys, numpy
sys.setdlopenflags(os.RTLD_NOW | os.RTLD_DEEPBIND)
import h5py
with h5py.File(%q, "a") as file:
    file[str(len(file))] = 1
`, far.dir+"/count.h5"))
	l.hdf5lab("run", "baseline").Expect(t, 1, "in a way that passes hdf5lab by")
	l.hdf5lab("try", "env.A=1").Expect(t, 1, "can have no private run")
	if listed := far.run("h5ls", "count.h5"); strings.Count(listed, "Dataset") != 1 {
		t.Error(listed)
	}
}

func TestAPrivateRunWritesNoInheritedFileAndLocksNoneOfTheUsers(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", testbed.H5py(t), "job.py")
	l.run(testbed.H5py(t), "-c", "import h5py; h5py.File('in.h5', 'w')['x'] = 1")
	l.write("job.py", `import h5py, os, subprocess
if os.path.exists("/dev/fd/7"):
    os.write(7, b"logged")
with h5py.File("in.h5", "a"):
    print(subprocess.call(["flock", "-n", "in.h5", "true"]))
`)
	l.shell("hdf5lab run baseline 7>> log")
	if printed := l.shell("cat runs/*/program.out"); l.read("log") != "logged" || printed != "1\n0\n" {
		t.Errorf("the log holds %q, and the lock was %q", l.read("log"), printed)
	}
}

func TestAMovedLabRepeatsItsProgramFromTheEarlierState(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", "sh", "-c", "set -C; echo run >> log; cat log; : > new")
	l.write("log", "old\n")
	l.ok("run", "baseline")
	moved := lab{t, l.dir + " moved"}
	testbed.Check(t, os.Rename(l.dir, moved.dir))
	moved.ok("run", "baseline", "--again")
	if printed := moved.shell("cat runs/*/program.out"); printed != strings.Repeat("old\nrun\n", 4) {
		t.Error(printed)
	}
}

func TestRanksWriteAFileInSharedMemoryPrivately(t *testing.T) {
	t.Parallel()
	file, err := os.CreateTemp("/dev/shm", "hdf5lab-test-*.h5")
	testbed.Check(t, errors.Join(err, file.Close(), os.Remove(file.Name())))
	defer os.RemoveAll(file.Name())
	l := programLab(t, "-n", "2", "--", hazardsInC(t), "named", file.Name())
	l.hdf5lab("run", "baseline", "--max-runs", "1").Expect(t, 0, "private runs write under scratch")
	first := testbed.Read(t, file.Name())
	l.ok("run", "baseline")
	if testbed.Read(t, file.Name()) != first || l.privateRuns() != 1 {
		t.Error("the second run, which writes other values, was not private")
	}
}

func TestAnotherProgramsPipeOrMemoryIsUsedOnce(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", "sh", "-c", "cat pipe >> got")
	l.shell("mkfifo pipe; sh -c 'echo one > pipe' > /dev/null 2>&1 &")
	l.hdf5lab("run", "baseline").Expect(t, 1, "it uses the named pipe")

	segment, err := os.CreateTemp("/dev/shm", "hdf5lab-test-")
	testbed.Check(t, errors.Join(err, segment.Truncate(1), segment.Close()))
	defer os.RemoveAll(segment.Name())
	const adds = "import _posixshmem, os, sys; os.write(_posixshmem.shm_open(sys.argv[1], os.O_RDWR | os.O_APPEND), b'x')"
	programLab(t, "--", testbed.Python, "-c", adds, filepath.Base(segment.Name())).
		hdf5lab("run", "baseline").Expect(t, 1, "with another program")
	if l.read("got") != "one\n" || testbed.Read(t, segment.Name()) != "\x00x" {
		t.Errorf("%q and %q", l.read("got"), testbed.Read(t, segment.Name()))
	}
}

func TestAChildOfVforkLeavesItsParentsFilesGuarded(t *testing.T) {
	t.Parallel()
	program := testbed.CompileC(t, testbed.Write(t, t.TempDir(), "spawns.c", `#include <fcntl.h>
#include <hdf5.h>
#include <sys/wait.h>
#include <unistd.h>
static __attribute__((noinline)) void spawn(void) {
  if (vfork() == 0) {
    for (int descriptor = 3; descriptor < 10; descriptor++) close(descriptor);
    for (int descriptor = 3; descriptor < 10; descriptor++) open("/dev/null", O_RDONLY);
    _exit(0);
  }
  wait(NULL);
}
int main(int count, char **words) {
  hid_t file = count > 1 ? H5Fcreate(words[1], H5F_ACC_TRUNC, 0, 0) : H5Fopen("in.h5", H5F_ACC_RDWR, 0);
  spawn();
  /* This fails in a later run that sees the group of the first. */
  return (count == 1 && H5Gclose(H5Gcreate2(file, "new", 0, 0, 0)) < 0) || H5Fclose(file) < 0;
}`))
	l := programLab(t, "--", program)
	l.run(program, "in.h5")
	if l.ok("run", "baseline"); l.privateRuns() != 1 {
		t.Errorf("it has made %+v", l.runs())
	}
}
