package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/cure"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

func awkwardInputs(args ...string) []string {
	return append([]string{testbed.Python, fixture("stored/testdata/inputs.py")}, args...)
}

func TestACommandForAFileKeepsItsDataOrIsHeldBack(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.run(awkwardInputs()...)
	for file, want := range map[string]string{
		"grows.h5": "repacked && h5repack", "references.mat": "repacked && h5repack", "checksum.h5": "/x:FLET",
		"other lzf.h5": "&& h5copy", "chunks.nc": "repacked && nccopy", "level.nc": "repacked && nccopy",
		"own-lzf.h5": "since /x is stored with LZF", "lossy.h5": "since h5repack would encode /x again",
		"virtual.h5": "since h5repack crashes", "external.h5": "since h5repack would cut /e",
		"compound.h5": "since h5repack would break the references in /table", "sparse.h5": "of /grid were ever written",
		"ordered.h5": "since h5repack would lose the order",
	} {
		f := decode[model.Diagnosis](t, l.ok("diagnose", file, "--json")).Findings[0]
		testbed.Contains(t, f.Advice, want)
		_, command, hasCommand := strings.Cut(f.Advice, "copy: ")
		if hasCommand == strings.Contains(f.Advice, "No command is given") {
			t.Errorf("%s: %s", file, f.Advice)
		}
		if copied := "repacked/" + file; hasCommand {
			l.shell(command)
			l.run(awkwardInputs(file, copied)...)
			after := decode[model.Diagnosis](t, l.ok("diagnose", copied, "--json"))
			if slices.Contains(rulesOf(after.Findings), f.Rule) {
				t.Errorf("%s does not cure %s", command, f.Rule)
			}
		}
	}
	testbed.Contains(t, l.ok("diagnose", "grows.h5", "--json").Stdout, "repacked-2/grows.h5")
}

func TestAReplayComparesTheRepackedCopyOrSaysWhyThereIsNone(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	l.run(awkwardInputs()...)
	record := func(file string) {
		testbed.Check(t, os.RemoveAll(filepath.Join(l.dir, traceDir)))
		l.record(awkwardInputs(file)...)
	}
	for _, file := range []string{"other lzf.h5", "chunks.nc", "references.mat", "grows.h5"} {
		record(file)
		if warnings := l.replay("input./x=1200x1").Warnings; len(warnings) > 0 {
			t.Errorf("%s: %s", file, warnings)
		}
	}
	l.hdf5lab("replay", traceDir, "input./x=contiguous").Expect(t, 1, "was not repacked, since /x can grow")

	// These stand for releases of h5repack with faults that are not known beforehand.
	tools, path := t.TempDir(), os.Getenv("PATH")
	for damage, want := range map[string]string{
		`f["x"][5, 5] = 0`:                      "grows.h5:/x differs",
		`d = f["x"][:]; del f["x"]; f["x"] = d`: "/x differs in how far it can grow",
	} {
		script := "#!/bin/sh\nPATH='" + path + "' h5repack \"$@\"\nfor last; do :; done\n" + testbed.Python +
			` -c 'import h5py, sys; f = h5py.File(sys.argv[1], "r+"); ` + damage + `; f.close()' "$last"`
		testbed.Check(t, os.Chmod(testbed.Write(t, tools, "h5repack", script), 0o755))
		testbed.Run(t, l.dir, "env", "PATH="+tools+":"+path, "hdf5lab", "replay", traceDir, "input./x=1200x1").
			Expect(t, 0, "is not known to equal it", want)
	}
	record("sparse.h5")
	l.hdf5lab("replay", traceDir, "input./x=1200x1").Expect(t, 1, "of /grid were ever written")
}

func TestFewerFlushesAreProposedOnlyForTheUsersOwn(t *testing.T) {
	t.Parallel()
	const fewer = "rewrite.flush-less=100"
	for habit, want := range map[string]string{
		"asks": fewer, "syncs": fewer, "defines": "rewrite.define-once", "flushes_datasets": "rewrite.flush-file",
		"writes_for_swmr": "one H5Fflush a cycle", "has_a_reader": "one H5Fflush a cycle",
		"uses_a_library": "not seen to ask", "opens_for_swmr": "one H5Fflush a cycle",
	} {
		l := lab{t, t.TempDir()}
		l.record(testbed.Python, fixture("diagnose/testdata/flushes.py"), habit)
		findings := decode[model.Diagnosis](t, l.ok("diagnose", traceDir, "--json")).Findings
		i := slices.Index(rulesOf(findings), "flushing")
		if i < 0 || !strings.Contains(findings[i].Evidence+findings[i].Advice+cure.Words(findings[i].Cures, ""), want) ||
			len(findings[i].Cures) > 0 != strings.HasPrefix(want, "rewrite.") ||
			strings.Contains(cure.Words(findings[i].Cures, ""), fewer) != (want == fewer) {
			t.Errorf("%s: %+v", habit, findings)
		}
	}
}
