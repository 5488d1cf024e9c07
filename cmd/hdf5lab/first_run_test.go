package main

import (
	"strings"
	"testing"

	"hdf5lab/internal/testbed"
)

// privateRuns counts those that ended well.
func (l lab) privateRuns() int {
	return strings.Count(l.shell(`for run in runs/*/; do grep -q '"guard": "private"' $run/start.json &&
grep '"status"' $run/end.json; done; true`), `"ok"`)
}

func TestTheFirstRunGetsItsArgumentsEnvironmentAndInput(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.write("job.sh", `printf '<%s>' "$@" > arguments; greet > greeting; head -c 12 > input; cat input`)
	const line = `greet() { echo hello; }; export -f greet
hdf5lab init -- bash job.sh shot '#12' --out '~' '<' > /dev/null
sed -i 's/repeats = 6/repeats = 3/' lab.ini
{ printf 'piped input\n'; printf 'for the next\n'; } | { hdf5lab run baseline >&2; cat; }`
	exit := testbed.Run(t, l.dir, "bash", "-ec", line).Expect(t, 0, "piped input")
	if got := l.shell("cat arguments greeting input"); got != "<shot><#12><--out><~><<>hello\npiped input\n" ||
		exit.Stdout != "for the next\n" {
		t.Errorf("the program got %q, and left %q", got, exit.Stdout)
	}
	if printed := l.shell("cat runs/*/program.out"); printed != strings.Repeat("piped input\n", 3) {
		t.Errorf("the three runs read %q", printed)
	}
}

func TestALongPipeAndAFileThatWasBegunReachEveryRun(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"seq 300000 | RUN", "seq 0 300000 > in; { read first; RUN; } < in"} {
		l := programLab(t, "--", "md5sum")
		l.run("bash", "-c", strings.Replace(line, "RUN", "hdf5lab run baseline", 1))
		if printed := l.shell("cat runs/*/program.out"); printed != strings.Repeat(l.shell("seq 300000 | md5sum"), 2) {
			t.Errorf("%s: %q", line, printed)
		}
	}
}

func TestAJobInTheBackgroundOutlivesTheFirstRunAlone(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", "sh", "-c",
		`nohup sh -c 'until [ -e go ]; do sleep 0.05; done; echo printed && echo uploaded >> upload' &`)
	l.ok("run", "baseline")
	l.write("go", "")
	l.await("the job to end", func() bool { return len(l.processes()) == 0 })
	if l.read("upload") != "uploaded\n" || l.privateRuns() != 1 {
		t.Errorf("the job has left %q", l.read("upload"))
	}
}

func TestAFailedFirstRunIsNotUndone(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", "sh", "-c", "gunzip data.h5.gz; exit 3")
	l.write("data.h5", "the only copy")
	l.run("gzip", "data.h5")
	l.hdf5lab("try", "env.A=1").Expect(t, 1, "exited with status 3", "data.h5.gz.before-hdf5lab")
	if l.read("data.h5") != "the only copy" || l.has("data.h5.gz") || len(l.runs()) != 1 ||
		l.shell("zcat < data.h5.gz.before-hdf5lab") != "the only copy" {
		t.Errorf("%s", testbed.Tree(t, l.dir, false))
	}
}

func TestOnlyTuneMakesANewFirstRun(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", "sh", "job.sh")
	l.write("doit.md", "```hdf5lab baseline\n```\n")
	l.write("job.sh", "h5mkgrp archive.h5 $(cat today); cat today >> days; cat days")
	expectDays := func(want string) {
		t.Helper()
		if l.read("days") != want {
			t.Errorf("the program has stored %q, want %q", l.read("days"), want)
		}
	}
	l.write("today", "mon")
	l.ok("tune")
	l.write("today", "tue")
	l.ok("tune")
	l.ok("run", "baseline", "--again")
	expectDays("mon")
	l.ok("tune", "--again")
	expectDays("montue")

	l.write("today", "wed")
	l.write("job.sh", l.read("job.sh")+" # edited")
	l.ok("run", "baseline")
	expectDays("montue")
	testbed.Contains(t, l.shell("cat $(ls -d runs/* | tail -n 1)/program.out"), "monwed")
	l.ok("tune", "--again")
	expectDays("montuewed")
	testbed.Contains(t, l.run("h5ls", "archive.h5"), "mon", "tue", "wed")
	if copies := l.shell("ls -d runs/.earlier-*"); strings.Count(copies, "\n") != 1 {
		t.Errorf("the lab keeps %s", copies)
	}
	l.shell("rm -r runs/.earlier-*")
	l.hdf5lab("run", "baseline").Expect(t, 1, "the earlier copies of its files are gone")
}

func TestNoSampleKeepsDataAndSourceOutOfEveryRun(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", testbed.H5py(t), "job.py")
	l.write("doit.md", "```hdf5lab baseline\n```\n")
	l.write("job.py", "import h5py\nh5py.File('out.h5', 'w')['x'] = range(100000)  # my secret\n")
	l.ok("tune", "--no-sample")
	l.ok("run", "baseline", "--again")
	if found := l.shell("find runs -name '*.sample'; grep -rl 'my secret' runs logbook.html; true"); found != "" {
		t.Errorf("%s", found)
	}
	l.ok("tune", "--again")
	testbed.Contains(t, l.shell("find runs -name '*.sample'; grep -rl 'my secret' runs"), ".sample", "source.json")
}

func TestAnArgumentThatTheLauncherWouldTakeIsRefused(t *testing.T) {
	t.Parallel()
	l := programLab(t, "--", "true")
	for _, command := range []string{"record", "exec"} {
		l.hdf5lab(command, "-n", "1", "--", "echo", "a", ":", "b").Expect(t, 2, "the start of another program")
		l.hdf5lab(command, "-n", "1", "--", "echo", "a", "#12", "b").Expect(t, 0, "a #12 b")
	}
}
