package config

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"hdf5lab/internal/base/usertext"
)

func mustLab(t *testing.T, text string) Lab {
	t.Helper()
	lab, err := ParseLab("lab.ini", text)
	if err != nil {
		t.Fatal(err)
	}
	return lab
}

func with(t *testing.T, settings string) Case {
	t.Helper()
	return mustLab(t, strings.Join(strings.Fields(settings), "\n")).Baseline.First()
}

func TestSectionsInheritAndListsMultiply(t *testing.T) {
	lab := mustLab(t, "[baseline]\nlayout = chunked\n"+
		"[Sweep]\ndataset-rank = 2, 3\nhint.cb_buffer_size = 4M, default\nmca.btl = \"self,vader\"\n"+
		"[DEFAULT]\nsteps = 010\n[vars]\nwho = a, b ; not this")
	section, _ := lab.Section("SWEEP")
	cases, _ := section.Cases()
	var got []string
	for _, c := range cases {
		got = append(got, fmt.Sprint(c.Steps, " ", c.Layout, " ", c.DatasetRank, c.Family("hint."), c.Environment()))
	}
	want := []string{
		"10 contiguous 2 map[cb_buffer_size:4194304] map[OMPI_MCA_btl:self,vader]",
		"10 contiguous 2 map[] map[OMPI_MCA_btl:self,vader]",
		"10 contiguous 3 map[cb_buffer_size:4194304] map[OMPI_MCA_btl:self,vader]",
		"10 contiguous 3 map[] map[OMPI_MCA_btl:self,vader]",
	}
	if diff := cmp.Diff(want, got); diff != "" || lab.Baseline.First().Layout != "chunked" || lab.Vars["who"] != "a, b" {
		t.Errorf("%s\nvars %v", diff, lab.Vars)
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	for line, want := range map[string]string{
		"alignment-increment = 1M": "1048576", "alignment-increment = 1 MB": "1000000", "ALIGNMENT-INCREMENT: 1.5kib": "1536",
		"delay = 500ms": "500ms", "delay = 500 MS": "500ms", "delay = 2": "2s", "delay = 1 min": "1m0s",
		"steps = 4 # four": "4", "steps\t=\t4\t; Let's say four": "4", "sync = Yes": "true", `layout = "Chunked"`: "chunked",
		"hdf5-file = my out.#.h5 ; note": "my out.#.h5", "scratch = /bob's dir ; it's his": "/bob's dir",
		"szip = H5_SZIP_NN_OPTION_MASK, 8": "H5_SZIP_NN_OPTION_MASK, 8", "chunk = 1 X 20": "1x20", "env.A = %(x)s": "%(x)s",
		`launcher = run -o "a ; b" -n {ranks} ; why`: `run -o "a ; b" -n {ranks}`, `scratch = "a ; b"`: "a ; b",
	} {
		section := mustLab(t, line).Baseline
		if key := section.OwnKeys()[0]; section.First().Text(key) != want {
			t.Errorf("%s: got %q, want %q", line, section.First().Text(key), want)
		}
	}
}

func TestEveryFaultIsReportedInOnePass(t *testing.T) {
	faults := [][2]string{
		{"My settings", "cannot read `My settings`"},
		{"stpes = 9", "unknown key `stpes`; did you mean `steps`?"},
		{"rows = 1,000", "one number or a sweep"},
		{"delay = 0,5s", "one number or a sweep"},
		{"arrays = -1", "arrays cannot be `-1`; give a whole number"},
		{"layout = chunkd", "did you mean `chunked`?"},
		{"columns = 2, 4", "the baseline is one case"},
		{"columns = 3", "already set on line 7"},
		{"cb_nodes = 2", "`hint.cb_nodes`"},
		{"hint.romio_cb_write = true", "enable, disable, automatic"},
		{"repeats = 3, 4", "cannot be swept"},
		{"hdf5-file = /scratch/a.h5", "`scratch`"},
		{"meta-block-size = 1.024", "give a size"},
		{"launcher = srun", "{ranks}"},
		{"[open", "cannot read"},
		{"[vars]", ""},
		{"my-name = x", "not a usable name"},
		{"[VARS]", "already stands on line 16"},
	}
	var text string
	for _, fault := range faults {
		text += fault[0] + "\n"
	}
	_, err := ParseLab("lab.ini", text)
	var problems usertext.Problems
	if !errors.As(err, &problems) || len(problems) != len(faults)-1 {
		t.Fatalf("got:\n%v", err)
	}
	for _, p := range problems {
		if want := faults[p.Line-1][1]; want == "" || !strings.Contains(p.Message, want) {
			t.Errorf("%v\nwant %q", p, want)
		}
	}
}

func TestAHugeSweepIsRefusedUnexpanded(t *testing.T) {
	text := "[huge]\n"
	for i := range 80 {
		text += fmt.Sprintf("env.V%d = a, b, c\n", i)
	}
	if _, err := mustLab(t, text).Experiments[0].Cases(); err == nil || !strings.Contains(err.Error(), "lab.ini:1:") {
		t.Errorf("got %v", err)
	}
}

func TestIdentityIgnoresWhatChangesNoMeasurement(t *testing.T) {
	for _, pair := range []struct {
		a, b string
		same bool
	}{
		{"steps=20", "repeats=9 timeout=1s hdf5-file=x.h5 tool.fio=/f", true},
		{"mpi-io=collective scaling=strong chunk=2x2", "steps=20", true},
		{"alignment-increment=1M", "alignment-increment=1048576", true},
		{"process-rows=2 mpi-io=collective", "process-rows=2", false},
		{"sync=1", "sync=0", false}, {"env.A=1", "env.A=2", false}, {"scratch=a", "scratch=b", false},
	} {
		if same := with(t, pair.a).Identity() == with(t, pair.b).Identity(); same != pair.same {
			t.Errorf("%q and %q: same is %v", pair.a, pair.b, same)
		}
	}
}

// Whatever a case holds, its INI text and its stored settings give the same case back.
func TestCasesSurviveBeingWrittenDown(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"a", " ", ",", ";", " ;", " #", `"`, "'", "=", "%(x)s", "é", "$HOME", `\`, "`"}
	awkward := func() string {
		text := "x"
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text + "y"
	}
	for range 500 {
		c, err := Default().WithAll(map[string]string{
			"env.TEXT": awkward(), "hint.any": awkward(), "hdf5-file": awkward(),
			"chunk-cache": fmt.Sprint(random.Int64N(5000) << random.IntN(20)),
			"delay":       time.Duration(random.Int64N(1e10)).String(), "gzip": fmt.Sprint(random.IntN(10)),
		})
		if err != nil {
			t.Fatal(err)
		}
		section, iniErr := ParseIotest("case.ini", c.INI())
		stored, storedErr := Default().WithAll(c.Settings())
		diff := cmp.Diff(c.Settings(), section.First().Settings()) + cmp.Diff(c.Settings(), stored.Settings())
		if diff != "" || iniErr != nil || storedErr != nil {
			t.Fatalf("%s\n%v %v\n%s", c.INI(), iniErr, storedErr, diff)
		}
	}
}

func TestIotestOrderAndFixedAxes(t *testing.T) {
	for text, want := range map[string]int{
		"steps=1": 48, "process-rows=2": 96, "process-rows=2\nalignment-increment=4K\nmeta-block-size=1M": 384,
		"layout=chunked": 24, "dataset-rank=2,4\nfill-chunks=true": 16,
		"layout=chunked\n[CUSTOM]\nlayout=contiguous, chunked": 48,
	} {
		section, err := ParseIotest("a.ini", text)
		if got := len(section.IotestCases()); err != nil || got != want {
			t.Errorf("%q: %d cases, want %d; %v", text, got, want, err)
		}
	}
	section, _ := ParseIotest("a.ini", "meta-block-size=1M")
	cases := section.IotestCases()
	if cases[1].LibverLow != "latest" || cases[1].MetaBlockSize != 2048 ||
		cases[2].MetaBlockSize != mib || cases[4].FillValues {
		identities := []string{cases[1].Identity(), cases[2].Identity(), cases[4].Identity()}
		t.Errorf("the inner loops are out of order: %q", identities)
	}
}

func TestStarterFromKeepsEveryKey(t *testing.T) {
	section, _ := ParseIotest("a.ini", "steps=7\nfill-chunks=false\nsync=false\nhdf5-file=data/a.h5\nrestart=1\n"+
		"[CUSTOM]\nsteps=8\ncsv-file=/x/b.csv")
	text, err := StarterFrom(section, "/job")
	if err != nil {
		t.Fatal(err)
	}
	c := mustLab(t, text).Baseline.First()
	if c.Steps != 8 || c.FillValues || c.Sync || !c.Verify ||
		c.Scratch != "/job/data" || c.HDF5File != "a.h5" || c.CSVFile != "b.csv" {
		t.Errorf("got:\n%s", text)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	old := Library{HDF5: "1.10.8", MPI: "MPICH 4", Features: []string{"gzip", "parallel-filters"}}
	for settings, want := range map[string]string{
		"scaling=strong process-rows=3":                  "multiple of 3",
		"process-rows=2 process-columns=3 file-groups=3": "equal rectangles",
		"idle-ranks=1":                                       "none of the 1 ranks",
		"layout=chunked chunk=200x200":                       "exceeds",
		"layout=chunked arrays=30000":                        "4 GiB",
		"libver-bound-low=v114":                              "does not know",
		"libver-bound-low=latest libver-bound-high=v18":      "is above",
		"userblock=100":                                      "power of two",
		"mca.io=ompio":                                       "for Open MPI",
		"steps=1000000000 arrays=1000000000 rows=1000000000": "1 EiB",
		"libver-bound-low=latest libver-bound-high=v110":     "",
		"layout=chunked gzip=1":                              "",
	} {
		refusals := with(t, settings).Refusals(old)
		refusedAsWanted := len(refusals) > 0 && strings.Contains(refusals[0].Reason, want)
		if want == "" && len(refusals) > 0 || want != "" && !refusedAsWanted {
			t.Errorf("%s: got %v, want %q", settings, refusals, want)
		}
	}
}

func FuzzParseLab(f *testing.F) {
	f.Add(Starter(2))
	f.Fuzz(func(t *testing.T, text string) {
		lab, _ := ParseLab("lab.ini", text)
		c := lab.Baseline.First()
		if len(c.Refusals(Library{})) == 0 && c.Benchmark().PayloadBytes() <= 0 {
			t.Errorf("an accepted case has a payload of %d", c.Benchmark().PayloadBytes())
		}
	})
}

// The sizes are those of files that HDF5 1.10.8 wrote.
func TestTheDiskEstimateCountsAlignmentHoles(t *testing.T) {
	for change, measured := range map[string]float64{
		"dataset-rank=2 alignment-increment=64KiB":                          30158560,
		"dataset-rank=2 alignment-increment=64KiB layout=chunked":           43265760,
		"dataset-rank=2 alignment-increment=64KiB alignment-threshold=8KiB": 13119200,
		"dataset-rank=4 alignment-increment=64KiB layout=chunked":           13774560,
		"dataset-rank=4 alignment-increment=64KiB":                          2793216,
		"dataset-rank=4 file-space=page page-size=8KiB layout=chunked":      3301376,
	} {
		c, err := Lab{}.Try(strings.Fields("steps=4 arrays=50 rows=30 columns=50 chunk=tile " + change))
		if ratio := c.Benchmark().DiskBytes() / measured; err != nil || ratio < 0.85 || ratio > 1.15 {
			t.Errorf("%s: %.0f bytes, want about %.0f; %v", change, c.Benchmark().DiskBytes(), measured, err)
		}
	}
}
