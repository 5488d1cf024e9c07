package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

func TestBatchScriptOnlyWrapsRun(t *testing.T) {
	t.Parallel()
	l := lab{t, filepath.Join(t.TempDir(), "it's $(a) lab")}
	l.write("lab.ini", tiny+"account = m12\npartition = a,b\nranks-per-node = 1\ntime = 1-2:30\nsbatch = --qos=debug\n")
	l.write("doit.md", "## Phase 1\n```hdf5lab sh\necho done > proof\n```\n")
	script := l.hdf5lab("submit", "phase1", "--dry-run").Expect(t, 0,
		"#SBATCH --account=m12\n", "--partition=a,b\n", "--nodes=2\n", "--time=1590\n", "--qos=debug\n").Stdout
	testbed.Run(t, "/", "sh", "-c", script).Expect(t, 0)
	testbed.Contains(t, l.read("proof"), "done")

	l.hdf5lab("submit", "phase9", "--dry-run").Expect(t, 2, "no block")
	l.edit("lab.ini", "account = m12", "nodes = 1")
	l.hdf5lab("submit", "all", "--dry-run").Expect(t, 2, "lab.ini:12:", "need 2 nodes, and the job has 1")
	l.write("lab.ini", "[DEFAULT]\naccount = a b\ntime = 5s\nsbatch = -q debug\n")
	l.hdf5lab("submit", "all", "--dry-run").Expect(t, 2, "lab.ini:2:", "lab.ini:3:", "lab.ini:4:")
}

// The stand-ins print in the layout of the real tools, which need their file systems.
func TestFileSystemFacts(t *testing.T) {
	l, tools := newLab(t, tiny, "environment"), t.TempDir()
	device := strings.Fields(testbed.Run(t, l.dir, "findmnt", "-nv", "-o", "SOURCE", "-T", ".").Stdout)[0]
	source := strings.TrimPrefix(device, "/dev/")
	for name, script := range map[string]string{
		"lfs": `case $1 in getstripe) ` +
			`echo "stripe_count:  4 stripe_size:   2097152 pattern:       raid0 stripe_offset: -1" ;; ` +
			`--version) echo "lfs 2.15.4" ;; esac`,
		"mmlsfs": `printf 'File system attributes for /dev/%s:\nflag value description\n -B   %s   Block size\n' ` +
			`other 262144 ` + source + ` 16777216`,
		"findmnt": `case $2 in -t) echo rw,vers=4.2,rsize=1048576,hard,sec=krb5,addr=192.0.2.1,noac ;; esac`,
	} {
		testbed.Write(t, tools, name, "#!/bin/sh\n"+script+"\n")
	}
	t.Setenv("PATH", tools+":"+os.Getenv("PATH"))
	l.ok("run", "all")
	testbed.Contains(t, l.read("logbook.html"),
		"Lustre layout</dt><dd>4 stripes of 2.00 MiB<", "Lustre client</dt><dd>2.15.4<",
		"GPFS block size</dt><dd>16777216<", "NFS options</dt><dd>vers=4.2,rsize=1048576,noac<")
}

// The regression is written into the record, so that no verdict rests on this machine's speed.
func TestCompareFindsARegression(t *testing.T) {
	t.Parallel()
	a := newLab(t, strings.Replace(tiny, "repeats = 1", "repeats = 6", 1), "environment", "baseline")
	a.ok("run", "all")
	b := lab{t, filepath.Join(t.TempDir(), "after")}
	testbed.Run(t, ".", "cp", "-r", a.dir, b.dir).Expect(t, 0)
	a.hdf5lab("compare", ".", b.dir, "--fail-over", "0%").
		Expect(t, 0, "0 regressions", "Nothing that was recorded differs")

	for i, r := range a.runs() {
		b.edit("runs/"+r.ID+"/start.json", `"hdf5": "`, `"hdf5": "9`)
		b.edit("runs/"+r.ID+"/start.json", `"scratch": ".",`, `"scratch": "elsewhere",`)
		for l, seconds := range map[lab]string{a: "1.0", b: "1.3"} {
			const result = `{"write":{"seconds":T},"read":{"seconds":T},"ranks":[{},{}]}`
			l.write("runs/"+r.ID+"/result.json", strings.ReplaceAll(result, "T", seconds+string(rune('0'+i))))
		}
	}
	c := decode[model.Comparison](t, a.hdf5lab("compare", ".", b.dir, "--fail-over", "10%", "--json").Expect(t, 1))
	if one := c.Cases[0]; len(c.Cases) != 1 || one.Verdict != stats.Slower || *one.Low < 1.2 || *one.High > 1.4 ||
		len(c.Environment) != 2 || c.Environment[0].Name != "HDF5" {
		t.Errorf("%+v", c)
	}
	a.hdf5lab("compare", ".", b.dir).Expect(t, 0, "1 slower", "HDF5", "elsewhere")
	a.hdf5lab("compare", ".", b.dir, "--fail-over", "50%").Expect(t, 0, "0 regressions")
	a.hdf5lab("compare", b.dir, ".", "--fail-over", "10%").Expect(t, 0, "1 faster")
	b.write("runs/000007-baseline/end.json", `{"status": "failed"}`)
	a.hdf5lab("compare", ".", b.dir, "--fail-over", "50%").Expect(t, 1, "failed, regression")

	a.hdf5lab("compare", ".", b.dir, "--fail-over", "10").Expect(t, 2, "such as 10%")
	a.hdf5lab("compare", ".", "nowhere").Expect(t, 2, "there is no lab in nowhere")
	a.hdf5lab("compare", ".", newLab(t, tiny).dir).Expect(t, 2, "no case in common")
}

func TestInstalledFiles(t *testing.T) {
	t.Parallel()
	prefix := filepath.Join(t.TempDir(), "a prefix")
	testbed.Run(t, testbed.Root(), "scripts/install", testbed.Bin, prefix).Expect(t, 0)
	testbed.Contains(t, testbed.Read(t, prefix, "share/man/man1/hdf5lab-compare.1"), "fail-over")
	testbed.Contains(t, testbed.Read(t, prefix, "share/doc/hdf5lab/THIRD-PARTY-NOTICES"),
		"Apache ECharts", "github.com/spf13/cobra@", "The Go Authors")
	const complete = "source share/bash-completion/completions/hdf5lab && complete -p hdf5lab && " +
		"bin/hdf5lab __complete run ph"
	testbed.Run(t, prefix, "bash", "-c", complete).Expect(t, 0, "phase4")

	l := programLab(t, "--", testProgram(t), "healthy")
	testbed.Run(t, l.dir, filepath.Join(prefix, "bin/hdf5lab"), "run", "baseline").Expect(t, 0, "is in HDF5")
	testbed.Contains(t, l.read("runs/000001-baseline/program.start"), prefix+"/lib/hdf5lab/preload-")
}
