package native_test

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/safety/compare"
	"hdf5lab/internal/testing/testbed"
)

// withSettings starts a program as exec does, with nothing recorded.
func withSettings(t *testing.T, dir, knobs string, argv ...string) testbed.Exit {
	t.Helper()
	binaries, err := runner.NativeBinaries(t.Context())
	testbed.Check(t, err)
	env := []string{"env", "HDF5LAB_KNOBS=" + knobs}
	for name, value := range binaries.Prepended(nil) {
		env = append(env, name+"="+value)
	}
	return testbed.Run(t, dir, append(env, argv...)...)
}

func TestWholeChunksAreRightOrRefused(t *testing.T) {
	t.Parallel()
	script, _ := filepath.Abs("testdata/direct_chunks.py")
	dir, want := t.TempDir(), ""
	for way := range strings.FieldsSeq("reopened linked referenced renamed copied forked spawned later unheeding " +
		"unheeding-gzip same-size reads") {
		want += way + " refused\n"
	}
	want += "asks right\nasks-gzip right\nasks-reads right\nunchanged right\n"
	if syscall.Setxattr(dir, "user.probe", []byte{1}, 0) == nil {
		want += "unchanged-later right\n"
	} else {
		want += "unchanged-later refused\n"
	}
	exit := withSettings(t, dir, "chunk=100x100", testbed.H5py(t), script).
		Expect(t, 0, "H5Dwrite_chunk is refused for /d, since the settings changed its chunks")
	if exit.Stdout != want {
		t.Errorf("got\n%swant\n%s", exit.Stdout, want)
	}
	for knobs, want := range map[string]string{
		"compression=shuffle+gzip-1": "unheeding-gzip refused\nlinked right\n",
		"compression=gzip-1":         "unheeding-gzip right\nlinked right\n",
		"chunk./d=100x100":           "unheeding-gzip refused\nlinked refused\n",
		"layout=contiguous":          "unheeding-gzip right\nlinked refused\n",
	} {
		withSettings(t, t.TempDir(), knobs, testbed.H5py(t), script, "unheeding-gzip,linked").Expect(t, 0, want)
	}
}

func TestTheDigestFollowsWhatPointsElsewhere(t *testing.T) {
	t.Parallel()
	program := testbed.CompileC(t, "testdata/references.c")
	run := func(knobs, spoilt string) compare.Digest { return observe(t, 0, knobs, program, spoilt).digest(t) }
	plain := run("", "")
	if differs := difference(run("alignment-increment=4096 libver-bound-low=latest", ""), plain); differs != "" {
		t.Error(differs)
	}
	kinds, names := []string{"object", "region"}, []string{"sign", "soft", "external", "virtual"}
	if release := testbed.Site.Library.HDF5; !strings.HasPrefix(release, "1.10.") && release != "1.12.0" {
		kinds = append(kinds, "new-object", "new-region", "new-attr")
	}
	for _, kind := range kinds {
		names = append(names, kind, kind+"-compound", kind+"-array", kind+"-vlen", kind+"-attribute")
	}
	for _, name := range names {
		if m := run("", name).Compare(plain); m.Kind != compare.OtherValues || !strings.HasSuffix(m.Object, name) {
			t.Errorf("%s: %s", name, m)
		}
	}
	if m := run("", "dangling").Compare(run("", "dangling")); m.String() != "out.h5:/dangling cannot be read" {
		t.Errorf("a reference to nothing: %s", m)
	}
}

func TestNoLockOfTheLibraryHangsAProgram(t *testing.T) {
	t.Parallel()
	program := testbed.CompileC(t, "testdata/threads.c", "-pthread", "-rdynamic", "-ldl")
	observe(t, 0, "", program, "fork")
	observe(t, 0, "", program, testbed.CompileC(t, "testdata/threads.c", "-DPLUGIN", "-shared", "-fPIC"))
	if o := observe(t, 0, "", program); o.Calls[profile.Opening] == 0 {
		t.Errorf("the calls before the signal are lost: %+v", o.Observation)
	}
}

func TestAThreadWithoutTheGILNeverWaitsForIt(t *testing.T) {
	t.Parallel()
	script, _ := filepath.Abs("testdata/threads.py")
	extension := testbed.CompileC(t, "testdata/turns.c", "-shared", "-fPIC")
	observe(t, 0, "", testbed.H5py(t), script, extension, "waits")
	o := observe(t, 0, "", testbed.H5py(t), script, extension, "idles")
	if !slices.ContainsFunc(o.Sites, func(s profile.Site) bool { return strings.HasSuffix(s.Place, "threads.py:22") }) {
		t.Errorf("the line is lost: %+v", o.Sites)
	}
}

func TestAToolWithoutMPILoadsHDF5WithoutTheHooksOfUCX(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	library := testbed.CompilePlainC(t, testbed.Write(t, dir, "ucx.c", `#include <stdio.h>
#include <stdlib.h>
__attribute__((constructor)) static void start(void) { fprintf(stderr, "events: %s\n", getenv("UCX_MEM_EVENTS")); }
`), "-shared", "-fPIC")
	binaries, err := runner.NativeBinaries(t.Context())
	testbed.Check(t, err)
	testbed.Run(t, dir, "env", "-u", "UCX_MEM_EVENTS", binaries.Describer(), "--lists", library).Expect(t, 1, "events: no")
}
