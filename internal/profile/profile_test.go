package profile

import (
	"slices"
	"testing"

	"hdf5lab/internal/tools/darshan"
)

const gib = 1 << 30

func TestACureNamesEveryLineThatItRelieves(t *testing.T) {
	before, after := &Profile{IOSeconds: 12}, &Profile{IOSeconds: 4}
	for _, d := range []struct {
		name, place           string
		wasS, isS, callsAfter float64
	}{{"/a", "s.c:1", 3, 1, 1}, {"/b", "s.c:2", 6, 1, 1}, {"/c", "s.c:3", 3, 2, 100}} {
		before.Datasets = append(before.Datasets, Dataset{Name: d.name, Read: Flow{Calls: 100, NS: d.wasS * 1e9}})
		after.Datasets = append(after.Datasets, Dataset{Name: d.name, Read: Flow{Calls: d.callsAfter, NS: d.isS * 1e9}})
		before.Sites = append(before.Sites,
			Site{Place: d.place, Dataset: d.name, Activity: Reading, NS: d.wasS * 1e9})
	}
	if got := before.RelievedLines(after); !slices.Equal(got, []string{"s.c:2", "s.c:1"}) {
		t.Error(got)
	}
}

func TestATargetHasATimeOnlyIfNoFileIsStriped(t *testing.T) {
	on := func(seconds float64, targets ...int64) File {
		return File{Write: Traffic{Bytes: gib, Seconds: seconds}, Stripes: darshan.Striping{OSTs: targets}}
	}
	files := []File{on(1, 4), on(2, 4), on(9, 7)}
	if load := targetLoad(files); !slices.Equal(load.Seconds, []float64{3, 9}) || load.Doubt != "" {
		t.Errorf("%+v", load)
	}
	load := targetLoad(append(files, on(1, 4, 7)))
	if load.Seconds != nil || load.Doubt == "" || !slices.Equal(load.Bytes, []float64{2.5 * gib, 1.5 * gib}) {
		t.Errorf("%+v", load)
	}
}
