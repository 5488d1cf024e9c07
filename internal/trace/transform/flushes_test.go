package transform_test

import (
	"strings"
	"testing"

	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/transform"
)

func TestOnlyTheUsersOwnFlushesAreLeftOut(t *testing.T) {
	flushLess, _ := transform.Named("flush-less")
	for _, c := range []struct {
		cycle  string
		netCDF bool
		left   int
	}{
		{"H5Dwrite H5Fflush", true, 2},
		{"H5Acreate2 H5Dwrite H5Fflush", false, 2},
		{"H5Acreate2 H5Dwrite H5Fflush", true, 20},
		{"H5Fflush", true, 20},
		{"H5Acreate2 H5Fflush H5Dwrite H5Fflush", true, 22},
		{"H5Dwrite H5Dflush", false, 20},
		{"H5Fstart_swmr_write H5Dwrite H5Fflush", false, 20},
	} {
		object, left := &trace.Object{File: &trace.File{Path: "f"}}, 0
		events := func(visit func(trace.Event)) {
			for name := range strings.FieldsSeq(strings.Repeat(c.cycle+" ", 20)) {
				visit(trace.Event{Function: trace.FunctionNamed(name), Object: object})
			}
		}
		flushLess.Apply([]trace.Events{events}, transform.Options{Amount: 10, NetCDF: c.netCDF})[0](func(e trace.Event) {
			if e.Flushes() {
				left++
			}
		})
		if left != c.left {
			t.Errorf("%+v: %d are left", c, left)
		}
	}
}
