package profile

import (
	"slices"
	"testing"

	"hdf5lab/internal/tools/darshan"
)

const gib = 1 << 30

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
