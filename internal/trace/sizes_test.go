package trace_test

import (
	"slices"
	"testing"

	"hdf5lab/internal/geom"
	"hdf5lab/internal/testing/madeup"
	"hdf5lab/internal/trace"
)

func TestADatasetHasItsCurrentSize(t *testing.T) {
	p := madeup.NewProcess(0)
	file := p.Create("/out.h5")
	var want [][]int64
	expect := func(dataset int64, dims ...int64) {
		p.Transfer("H5Dwrite", dataset, geom.Selection{Kind: geom.WholeDataset})
		want = append(want, dims)
	}
	unnamed := func(dims ...int64) int64 {
		handle := 100 + dims[0]
		p.Call("H5Dcreate_anon", file, handle, madeup.Doubles, trace.Extent(dims, dims), trace.DefaultCreationList,
			trace.DefaultList)
		p.Call("dataset", handle, 0, trace.Describing(trace.Dataset{Dims: dims, Created: true, ElementBytes: 8})...)
		return handle
	}

	a := p.Dataset(file, trace.Dataset{Path: "/a", Dims: []int64{4, 4}, Created: true})
	again := p.Dataset(file, trace.Dataset{Path: "/a", Dims: []int64{4, 4}})
	p.Call("H5Dset_extent", a, 0, trace.Sizes([]int64{8, 2}))
	expect(again, 8, 2)
	p.Call("H5Dextend", a, 0, trace.Sizes([]int64{1, 6}))
	expect(a, 8, 6)
	p.Call("H5Dset_extent", a, -1, trace.Sizes([]int64{99, 99}))
	expect(a, 8, 6)

	first, second := unnamed(1), unnamed(2)
	p.Call("H5Dset_extent", first, 0, trace.Sizes([]int64{7}))
	expect(second, 2)
	p.Call("named", first, 0, trace.Name("/first"))
	expect(first, 7)

	var got [][]int64
	sizes := trace.DatasetSizes{}
	madeup.Store(t, p).Processes[0].Events(func(err error) { t.Fatal(err) })(func(e trace.Event) {
		if sizes.Follow(e); e.Transfer != nil {
			got = append(got, sizes.Of(e))
		}
	})
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the sizes are %v, want %v", got, want)
	}
}
