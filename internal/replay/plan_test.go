package replay

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/testing/madeup"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/trace"
)

func planOf(t *testing.T, processes ...*madeup.Process) *Plan {
	t.Helper()
	stored := madeup.Store(t, processes...)
	testbed.Check(t, os.WriteFile(stored.Processes[0].Stem+trace.SampleEnding, nil, 0o666))
	p, err := Make(stored.Dir)
	testbed.Check(t, err)
	return p
}

var whole = geom.Selection{Kind: geom.WholeDataset}

func TestEachFileIsAnOutputAnInputOrACopy(t *testing.T) {
	const readWrite = 1
	p := madeup.NewProcess(0)
	p.Call("H5Fclose", p.Create("/made"), 0)
	p.Open("/made", 0)
	p.Open("/read", 0)
	p.Open("/only-opened", readWrite)
	p.Transfer("H5Dwrite", p.Dataset(p.Open("/changed", readWrite), trace.Dataset{Path: "/x", Dims: []int64{1}}), whole)
	plan := planOf(t, p)
	for path, want := range map[string]FileKind{
		"/made": OutputFile, "/read": InputFile, "/only-opened": InputFile, "/changed": CopiedInput,
	} {
		if got := plan.files[path].kind; got != want {
			t.Errorf("%s is of kind %d, want %d", path, got, want)
		}
	}
}

func TestOnlyLibrariesThatOpenAFileAreLoadedAndEachKeepsItsCalls(t *testing.T) {
	p := madeup.NewProcess(0)
	p.Libraries = nil
	for number, name := range []string{"idle", "second", "first"} {
		p.Libraries = append(p.Libraries, trace.Library{Number: number, Version: "2.2.0", Path: "/" + name + "/libhdf5.so"})
	}
	for _, p.Library = range []int{2, 1} {
		p.Create(fmt.Sprint("/out", p.Library))
	}
	plan := planOf(t, p)
	var text planText
	plan.software.listIn(&text)
	const want = "library /first/libhdf5.so 2.2.0 false library /second/libhdf5.so 2.2.0 false "
	if got := strings.ReplaceAll(string(text), "\x00", " "); !strings.HasPrefix(got, want+"python") {
		t.Errorf("got %q, want %q", got, want)
	}
	if places := plan.processes[0].libraryPlaces[:3]; !slices.Equal(places, []int{noLibrary, 1, 0}) {
		t.Errorf("the libraries are at %v", places)
	}
}

func TestAProcessWaitsForTheOneThatWroteItsFile(t *testing.T) {
	writer, reader, other := madeup.NewProcess(0), madeup.NewProcess(1), madeup.NewProcess(2)
	writer.Call("H5Fclose", writer.Create("/out"), 0)
	reader.NowNS = writer.NowNS + 1
	reader.Open("/out", 0)
	other.NowNS = reader.NowNS
	other.Create("/own")
	if turns := planOf(t, writer, reader, other).turns; !slices.Equal(turns, []turn{{call{1, 1}, call{0, 2}}}) {
		t.Errorf("the turns are %v", turns)
	}
}

func TestAFileIsRemovedOnlyAfterItsReaderHasEnded(t *testing.T) {
	writer, reader := madeup.NewProcess(0), madeup.NewProcess(1)
	writer.Call("H5Fclose", writer.Create("/out"), 0)
	reader.NowNS = writer.NowNS + 1
	reader.Call("H5Fclose", reader.Open("/out", 0), 0)
	writer.Call("rename", 0, 0, trace.Name("/out"), trace.Name("")).StartNS = reader.Events[1].EndNS() + 1
	want := []turn{{call{1, 1}, call{0, 2}}, {call{0, 3}, call{1, 2}}}
	if turns := planOf(t, writer, reader).turns; !slices.Equal(turns, want) {
		t.Errorf("the turns are %v", turns)
	}
}

func TestAWriteGetsItsOwnSampleOrTheNearestRelatives(t *testing.T) {
	write := func(p *madeup.Process, file int64, name string, samples ...trace.Sample) {
		d := p.Dataset(file, trace.Dataset{Path: name, Dims: []int64{1000}, Chunk: []int64{1000}, Filtered: true})
		for _, sample := range samples {
			p.Transfer("H5Dwrite", d, whole).Transfer.Sample = sample
		}
	}
	first, second := madeup.NewProcess(0), madeup.NewProcess(1)
	first.Members, second.Members = "0 1 2 ", "0 1 2 "
	file := first.Create("/out")
	write(first, file, "/no2", trace.Sample{Bytes: 10}, trace.Sample{Bytes: 20})
	write(first, file, "/no3", trace.Sample{Offset: 100, Bytes: 30})
	file = second.Create("/out")
	write(second, file, "/no2", trace.Sample{})
	write(second, file, "/no4", trace.Sample{})
	plan := planOf(t, first, second)
	var got []trace.Sample
	for _, own := range plan.processes {
		own.Events(func(err error) { t.Fatal(err) })(func(e trace.Event) {
			if e.Transfer != nil {
				got = append(got, plan.samples.of(&e, plan.samples.fileNumber(own.Process)))
			}
		})
	}
	no2, no3 := trace.Sample{File: 1, Bytes: 20}, trace.Sample{File: 1, Offset: 100, Bytes: 30}
	if want := []trace.Sample{no2, no2, no3, no2, no3}; !slices.Equal(got, want) || len(plan.doubts) > 0 {
		t.Errorf("got %v, want %v; the doubts are %v", got, want, plan.doubts)
	}
	write(second, file, "/ozone", trace.Sample{})
	if doubts := planOf(t, first, second).doubts; len(doubts) != 1 || doubts[0].Code != NoSample {
		t.Errorf("a dataset with no sample in its family gives the doubts %v", doubts)
	}
}

func TestRanksThatHaveNoMPICannotBroadcast(t *testing.T) {
	for library, wantIdle := range map[string]bool{"": true, "/opt/lib/libmpi.so.12": false} {
		var ranks []*madeup.Process
		for rank := range 2 {
			p := madeup.NewProcess(rank)
			dataset := p.Dataset(p.Open("/in", 0), trace.Dataset{Path: "/x", Dims: []int64{10}})
			p.Site, p.MPILibrary = madeup.Line(7, nil), library
			p.Transfer("H5Dread", dataset, whole)
			ranks = append(ranks, p)
		}
		changed, err := planOf(t, ranks...).rewritten(t.TempDir(), map[string]string{"broadcast": "true"})
		testbed.Check(t, err)
		if isIdle := len(changed.idle) > 0; isIdle != wantIdle || changed.software.libraries[0].needsMPI ||
			changed.software.mpiLibrary() != library || !isIdle && !slices.Equal(changed.places, []string{"job.py:7"}) {
			t.Errorf("with %q: %+v, and the library %+v", library, changed, changed.software.libraries[0])
		}
	}
}

func TestCausesAreNamedBeforeTheirConsequences(t *testing.T) {
	got := Unreplayed("unreplayed-in-consequence 2 H5Dclose gone\nunreplayed 1 H5Dopen2 why\nunreplayed 2 H5Dopen2 why\n")
	if want := []string{"H5Dopen2 (3 calls): why", "H5Dclose (2 calls): gone"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
