package transform_test

import (
	"slices"
	"testing"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/testing/madeup"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/transform"
)

// copiedChunks has the elements of each chunk that is copied, from a dataset of 25 elements to one that starts with 10.
// The program's function runs between its read and its write.
func copiedChunks(t *testing.T, between func(p *madeup.Process, source, target int64)) (elements []int64) {
	p, whole := madeup.NewProcess(0), geom.Selection{Kind: geom.WholeDataset}
	stored := trace.Dataset{Path: "/a", Dims: []int64{25}, Chunk: []int64{10}, Filtered: true, Gzip: 4}
	source := p.Dataset(p.Open("/in.h5", 1), stored)
	stored.Dims, stored.Created = []int64{10}, true
	target := p.Dataset(p.Create("/out.h5"), stored)
	p.Transfer("H5Dread", source, whole)
	between(p, source, target)
	p.Transfer("H5Dwrite", target, whole).Transfer.Pages = trace.EchoedPages

	copyChunks, _ := transform.Named("copy-chunks")
	events := madeup.Store(t, p).Processes[0].Events(func(err error) { t.Fatal(err) })
	copyChunks.Apply([]trace.Events{events}, transform.Options{})[0](func(e trace.Event) {
		if e.Name == "H5Dwrite_chunk" {
			elements = append(elements, e.Transfer.File.Measure(nil).Selected)
		}
	})
	return elements
}

func TestAGrownDatasetGetsAllOfItsChunks(t *testing.T) {
	for _, resize := range []string{"H5Dset_extent", "H5Dextend"} {
		got := copiedChunks(t, func(p *madeup.Process, _, target int64) {
			p.Call(resize, target, 0, trace.Sizes([]int64{25}))
		})
		if want := []int64{10, 10, 5}; !slices.Equal(got, want) {
			t.Errorf("after %s, the copied chunks have %v elements, want %v", resize, got, want)
		}
	}
}

func TestNoChunksAreCopiedFromADatasetThatHasShrunkSinceItWasRead(t *testing.T) {
	got := copiedChunks(t, func(p *madeup.Process, source, target int64) {
		p.Call("H5Dset_extent", source, 0, trace.Sizes([]int64{0}))
		p.Call("H5Dset_extent", target, 0, trace.Sizes([]int64{25}))
	})
	if got != nil {
		t.Errorf("chunks of %v elements are copied", got)
	}
}
