package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

// storedLab copies the lab that a release stored in a format. Those labs are never changed.
func storedLab(t *testing.T, format string) lab {
	l := lab{t, t.TempDir()}
	archive := filepath.Join(testbed.Root(), "cmd/hdf5lab/testdata", format+".tar.gz")
	testbed.Run(t, l.dir, "tar", "-xzf", archive).Expect(t, 0)
	return l
}

// The first release made format-1, and the second, which has traces and replays, made format-1-traced.
func TestStoredLabsOpenWhole(t *testing.T) {
	t.Parallel()
	for _, archive := range []string{"format-1", "format-1-traced", "format-2"} {
		t.Run(archive, func(t *testing.T) { expectWhole(t, storedLab(t, archive)) })
	}
}

func TestTheTraceInALabOfFormat1IsDiagnosedAndReplayed(t *testing.T) {
	t.Parallel()
	const trace = "program/runs/000001-search"
	l := storedLab(t, "format-1-traced")
	l.hdf5lab("diagnose", trace).Expect(t, 0, "chunk-cache", "write_rows.py:7")
	if replayed := decode[model.Replayed](t, l.ok("replay", trace, "scratch=.", "--json")); !replayed.SameWork {
		t.Errorf("%+v", replayed)
	}
}

// expectWhole sets two labs against the export and the status that their own release gave.
func expectWhole(t *testing.T, top lab) {
	for _, name := range []string{"benchmark", "program"} {
		l := lab{t, filepath.Join(top.dir, name)}
		stored, now := decode[[]model.Run](t, testbed.Exit{Stdout: top.read(name + ".export.json")}), l.runs()
		if len(now) != len(stored) || len(stored) == 0 {
			t.Fatalf("%s has %d runs, and had %d", name, len(now), len(stored))
		}
		for i, was := range stored {
			for key, text := range was.Settings {
				if now[i].Settings[key] != text {
					t.Errorf("%s: %s is %q, and was %q", was.ID, key, now[i].Settings[key], text)
				}
			}
			for key, value := range was.Metrics {
				if now[i].Metrics[key] != value || now[i].Status != was.Status {
					t.Errorf("%s is %s with %s = %v, and was %s with %v",
						was.ID, now[i].Status, key, now[i].Metrics[key], was.Status, value)
				}
			}
		}
		was, states := decode[model.Logbook](t, testbed.Exit{Stdout: top.read(name + ".status.json")}), l.states()
		for _, b := range was.Blocks {
			if states[b.Name] != b.State {
				t.Errorf("%s: %s is %s, and was %s", name, b.Name, states[b.Name], b.State)
			}
		}
		// Earlier releases led with the speed-up of the I/O.
		_, fix, _ := strings.Cut(was.Headline, "× faster")
		l.hdf5lab("report").Expect(t, 0, cmp.Or(strings.TrimSuffix(fix, "."), was.Headline))
	}
}

func TestDamagedRunsAreSkipped(t *testing.T) {
	t.Parallel()
	l := newLab(t, strings.Replace(tiny, "repeats = 1", "repeats = 4", 1), "baseline")
	l.ok("run", "all")
	l.write("runs/000001-baseline/start.json", l.read("runs/000001-baseline/start.json")[:99])
	l.write("runs/000002-baseline/end.json", "\x00\x00")
	l.write("runs/000003-baseline/result.json", "{")
	l.hdf5lab("report").Expect(t, 0, "000001-baseline is damaged", "000002-baseline is damaged")
	l.expectGoodRuns(1)
	l.ok("run", "all")
	l.expectGoodRuns(4)
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	l := faultLab(t, "")
	l.ok("run", "all")
	l.edit("runs/000002-baseline/start.json", `"format": 2`, `"format": 99`)
	listing := func() string {
		return testbed.Run(t, l.dir, "find", ".", "-printf", "%p %s %T@\n").Expect(t, 0).Stdout
	}
	for _, ini := range []string{tiny, tiny + "a-future-key = 1\n"} {
		l.write("lab.ini", ini)
		before := listing()
		for _, command := range []string{
			"run all", "status", "report", "export", "tune", "try layout=chunked", "compare . .", "submit all --dry-run",
		} {
			l.hdf5lab(strings.Fields(command)...).Expect(t, 2, "is in format 99", "upgrade hdf5lab")
		}
		if listing() != before {
			t.Error("the lab was changed")
		}
	}
}

func TestLabSurvivesGitAndAMove(t *testing.T) {
	t.Parallel()
	l := faultLab(t, "")
	l.ok("run", "all")
	clone := lab{t, filepath.Join(t.TempDir(), "the clone")}
	const commitAndClone = `git init -q; git add -A; ` +
		`git -c user.name=test -c user.email=test@example.invalid commit -qm lab; git clone -q . "$0"; rm -rf "$PWD"`
	testbed.Run(t, l.dir, "sh", "-ec", commitAndClone, clone.dir).Expect(t, 0)
	page := clone.read("logbook.html")
	clone.ok("report")
	if clone.read("logbook.html") != page {
		t.Error("the page differs in the clone")
	}
	clone.ok("run", "all")
	clone.expectGoodRuns(2)
}

func TestReadingALabExecutesNothing(t *testing.T) {
	t.Parallel()
	l := newLab(t, tiny, "baseline")
	l.ok("run", "all")
	trap := testbed.Write(t, l.dir, "trap", "#!/bin/sh\ntouch '"+l.dir+"/sprung'\n")
	l.write("lab.ini", tiny+"tool.hdf5_iotest = trap\ntool.mpiexec = trap\nlauncher = ./trap {ranks}\n")
	l.write("doit.md", l.read("doit.md")+"```hdf5lab sh\n'"+trap+"'\n```\n")
	commands := []string{"status", "report", "report --redact", "export", "compare . .", "submit all --dry-run"}
	for _, command := range commands {
		l.ok(strings.Fields(command)...)
	}
	if _, err := os.Stat(filepath.Join(l.dir, "sprung")); err == nil {
		t.Error("something of the lab's was executed")
	}
	l.hdf5lab("run", "all")
	l.read("sprung") // the trap does work
}

func TestRedactedPage(t *testing.T) {
	t.Parallel()
	l := lab{t, filepath.Join(t.TempDir(), "a secret project")}
	host, _ := os.Hostname()
	l.write("lab.ini", tiny+"account = acct77\nscratch = "+l.dir+"\n")
	l.write("doit.md", "# On "+host+"\n## Phase 1 of "+host+"\nSee `/private/notes`.\n"+
		"```hdf5lab environment\n```\n```hdf5lab baseline\n```\n"+
		"```hdf5lab sh\npwd; echo \"by $(id -un) on $(uname -n)\"\n```\n")
	l.ok("run", "all")
	l.ok("report", "--redact", "-o", "out.html")
	l.hdf5lab("report", "-o", "lab.ini").Expect(t, 2, "ends in .html")
	for name, wanted := range map[string]bool{"logbook.html": true, "out.html": false} {
		page := openPage(t, filepath.Join(l.dir, name))
		page.expectChartsDrawn(3)
		page.expect(`all("a[href^='#']").filter((a) => !document.getElementById(a.hash.slice(1))).length`, "0")
		text := page.eval(`(all("script:not([type]), style, footer").forEach((e) => e.remove()), ` +
			`document.documentElement.outerHTML)`)
		for _, secret := range []string{
			"On " + host, "<td>" + host, "by " + testbed.Site.User,
			"secret project", "/private", "/usr/", testbed.Bin, "acct77",
		} {
			if strings.Contains(text, secret) != wanted {
				t.Errorf("%s: holding %q is not %v", name, secret, wanted)
			}
		}
	}
}

func TestRecordingGoesOnBesideAnotherPreloadedProfiler(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.write("profiler.c", `#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
int H5Fclose(long file) {
  puts("profiled");
  return ((int (*)(long))dlsym(RTLD_NEXT, "H5Fclose"))(file);
}`)
	l.write("job.c", `#include <hdf5.h>
int main(void) { return H5Fclose(H5Fcreate("o.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)); }`)
	preload := "LD_PRELOAD=" + testbed.CompilePlainC(t, filepath.Join(l.dir, "profiler.c"), "-shared", "-fPIC", "-ldl")
	job := testbed.CompileC(t, filepath.Join(l.dir, "job.c"))
	for dir, argv := range map[string][]string{
		"around": {"env", preload, "hdf5lab", "record", "-o", "around", "--", job},
		"inside": {"hdf5lab", "record", "-o", "inside", "--", "env", preload, job},
	} {
		if printed, calls := l.run(
			argv...), l.ok(
			"dump",
			dir,
		).Stdout; printed != "profiled\n" ||
			strings.Count(calls, "H5Fclose") != 1 {
			t.Errorf("%s: the profiler has printed %q, and the trace is\n%s", dir, printed, calls)
		}
	}
}
