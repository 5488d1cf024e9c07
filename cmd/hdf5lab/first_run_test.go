package main

import (
	"os/exec"
	"strings"
	"testing"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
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
	for _, line := range []string{"seq 900000 | RUN", "seq 0 900000 > in; { read first; RUN; } < in"} {
		l := programLab(t, "--", "md5sum")
		l.run("bash", "-c", strings.Replace(line, "RUN", "hdf5lab run baseline", 1))
		if printed := l.shell("cat runs/*/program.out"); printed != strings.Repeat(l.shell("seq 900000 | md5sum"), 2) {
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

// Each job prints what it sees. It runs as a user for whom modes count.
func TestEveryRunOfAJobScriptPrintsWhatAPlainRunPrints(t *testing.T) {
	for name, job := range map[string]string{
		"globs":    `for d in */; do cat $d/in; done; find . | sort; ls -A; find . -name '*.out' -delete`,
		"terminal": `echo a long line; echo b > /dev/stdout; echo c | tee /dev/stdout; echo d`,
		"scripts":  `chmod +x bin/run; bin/run x; mv bin done; done/run y`,
		"modes":    `echo 1 > a/new; chmod -R a-w a; chmod u+w closed; echo 2 > closed/new; chmod u-w closed; cat */new`,
		"checked":  `echo 'int main(void) { return puts("sane") < 0; }' | cc -w -fsanitize=address -x c -o sane -; ./sane`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l, plain := programLab(t, "--", "bash", "-ec", job), lab{t, t.TempDir()}
			for _, in := range []lab{l, plain} {
				for _, name := range []string{"mine.txt", "a/in", "closed/in", "bin/in"} {
					in.write(name, name)
				}
				in.write("bin/run", "#!/bin/sh -e\necho $0 $1; cat $(dirname $0)/in")
				in.shell("chmod -x bin/run; chmod a-w closed")
				t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+w", in.dir).Run() }) // TempDir tells if it has failed
			}
			asUser := []string{"unshare", "--map-user=1000", "--map-group=1000"}
			want := plain.run(append(asUser, "bash", "-ec", job)...)
			l.run(append(asUser, "hdf5lab", "run", "baseline")...)
			if got := l.shell("cat runs/*/program.out"); got != want+want {
				t.Errorf("the runs printed %q, and a plain one %q", got, want)
			}
		})
	}
}

func TestAProgramThatUpdatesItsOwnInputIsNotStale(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.write("in.nml", "1\n")
	l.shell(`hdf5lab init -- sh -c 'read step; echo $step; echo $((step + 1)) > in.nml' < in.nml`)
	l.ok("run", "baseline", "--max-runs", "2")
	l.ok("run", "baseline")
	printed := l.shell("cat runs/*/program.out")
	if printed != strings.Repeat("1\n", 6) || l.states()["baseline"] != model.Done {
		t.Errorf("the runs read %q, and the baseline is %s", printed, l.states()["baseline"])
	}
	l.write("in.nml", "7\n")
	l.hdf5lab("status").Expect(t, 0, "in.nml changed")
}
