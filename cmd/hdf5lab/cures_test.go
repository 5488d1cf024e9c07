package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

func faulty(t *testing.T, args ...string) []string {
	return append([]string{testbed.H5py(t), fixture("native/testdata/faults.py")}, args...)
}

func rulesOf(findings []diagnose.Finding) (rules []string) {
	for _, f := range findings {
		rules = append(rules, f.Rule)
	}
	return rules
}

// The repacked input saves nearly all decompressions, so its gain does not depend on this machine's speed.
// Its 2 MiB fit into the default cache of HDF5 2, where there is nothing to gain.
func TestAnInputIsRepackedOnACopy(t *testing.T) {
	testbed.UseDebiansLibraries(t)
	l := lab{t, t.TempDir()}
	l.run(faulty(t, "make_days")...)
	before := l.read("my days.h5")
	l.record(faulty(t, "reads_series")...)
	l.ok("init", "lab", "--trace", traceDir)
	l.edit("lab/lab.ini", "repeats = 6", "repeats = 1\nbudget = 1")
	tuned := decode[model.Tuned](t, l.ok("-C", "lab", "tune", "--json"))
	i := slices.IndexFunc(tuned.Advice, func(a model.Advice) bool { return a.Kind == model.FileAdvice })
	if left, _ := filepath.Glob(l.dir + "/hdf5lab-[is]*"); i < 0 || left != nil || l.read("my days.h5") != before {
		t.Fatalf("%+v, and %v is left", tuned, left)
	}
	a := tuned.Advice[i]
	if a.Where[0] != lineOf(t, faulty(t)[1], "tas[:, 7") || a.RepackS <= 0 || a.RepaidAfter < 1 || *a.Low <= 1 {
		t.Errorf("%+v", a)
	}
	l.shell(a.How)
	if was, is := l.run(faulty(t, "reads_series")...), l.run(faulty(t, "reads_series",
		"repacked/my days.h5")...); was != is {
		t.Errorf("it read %s, and now %s", was, is)
	}
	testbed.Contains(t, l.run("h5dump", "-pH", "repacked/my days.h5"), "CHUNKED ( 48, ", "DEFLATE")
	testbed.Contains(t, l.read("lab/logbook.html"), "Changes that only you can make", "h5repack -l /tas:CHUNK=48x")
}

func TestCompressionIsShownAsTimeAgainstSize(t *testing.T) {
	t.Parallel()
	l := programLab(t, append([]string{"--"}, faulty(t, "compresses")...)...)
	l.edit("lab.ini", "budget = 8 ", "budget = 16 ")
	tuned := decode[model.Tuned](t, l.ok("tune", "--json", "--max-runs", "2"))
	if !strings.Contains(tuned.Settings["compression"], "gzip") || tuned.Output != "equal" {
		t.Errorf("%+v", tuned)
	}
	testbed.Contains(t, l.read("logbook.html"), "Time against size", "dataset_options", "compression=gzip-1")
}

func TestAKeyNamesItsDatasets(t *testing.T) {
	t.Parallel()
	program := faulty(t, "writes_several")
	l := programLab(t, append([]string{"--"}, program...)...)
	l.edit("lab.ini", "[baseline]", "[baseline]\nchunk./fields = 50x50\nchunk./fields/v = 20x100\nchunk./lossy = 9x9\n"+
		"layout./me?h = contiguous\ncompression./*/v = gzip-1\ncompression./lossy = gzip-1\nchunk-cache./fields/u = 3MiB")
	l.hdf5lab(append([]string{"exec", "--"}, program...)...).Expect(t, 0, "fields/u (50, 50) None False True",
		"fields/v (20, 100) gzip True False", "mesh None None False False", "lossy (10, 10) None False False")
	l.hdf5lab("try", "rewrite.join=true").Expect(t, 2, "only a replay can measure rewrite.join")
	l.record(program...)
	testbed.Contains(t, strings.Join(l.replay("chunk./nothing=4", "rewrite.flush-less=true").Warnings, " "),
		"chunk./nothing = 4: the program makes no call", "rewrite.flush-less = 100: the trace has nothing")
}

func TestAFileIsExplainedAlone(t *testing.T) {
	t.Parallel()
	l := lab{t, t.TempDir()}
	for _, maker := range []string{"make_faulty", "make_days"} {
		l.run(faulty(t, maker)...)
	}
	for file, want := range map[string]string{
		"faulty.h5": "tiny-chunks huge-chunks heavy-filter empty-chunks wasted-space old-format", "my days.h5": "slow-reads",
	} {
		d := decode[model.Diagnosis](t, l.ok("diagnose", file, "--json"))
		if got := strings.Join(rulesOf(d.Findings), " "); got != want {
			t.Fatalf("%s has %s, want %s", file, got, want)
		}
		for _, f := range d.Findings {
			_, command, _ := strings.Cut(f.Advice, "copy: ")
			copied := "repacked/" + file
			l.shell(command)
			l.run("h5diff", file, copied)
			// The copy may have another slow direction, but not the same.
			after := decode[model.Diagnosis](t, l.ok("diagnose", copied, "--json"))
			if slices.ContainsFunc(after.Findings, func(left diagnose.Finding) bool { return left.Evidence == f.Evidence }) {
				t.Errorf("%s does not cure %s", command, f.Rule)
			}
		}
	}
	l.run("flock", "--exclusive", "faulty.h5", "hdf5lab", "diagnose", "faulty.h5") // it takes no lock of its own
	l.write("cut.h5", l.read("faulty.h5")[:5000])
	l.hdf5lab("diagnose", "cut.h5").Expect(t, 2, "cut.h5: HDF5 cannot read it")
	l.ok("init")
	l.hdf5lab("import", "faulty.h5").Expect(t, 2, "a lab does not keep it")
}
