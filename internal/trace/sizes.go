package trace

import (
	"slices"

	"hdf5lab/internal/geom"
)

// DatasetSizes follows the current size of each dataset of one process. A Dataset has only its size at the opening.
type DatasetSizes map[Identity][]int64

// sizeKey is the handle for a dataset without a name, since its identity changes when it gets one.
func sizeKey(e Event) Identity {
	if d := e.Dataset(); d != nil && d.Path != "" {
		return d.Identity
	}
	return Identity(e.Handle)
}

// Follow must be given each event, in order.
func (all DatasetSizes) Follow(e Event) {
	switch {
	case e.Dataset() == nil:
	case e.Kind == Describes:
		all[sizeKey(e)] = e.Dataset().Dims
	case e.Kind == GivesName:
		if dims, wasUnnamed := all[Identity(e.Handle)]; wasUnnamed {
			delete(all, Identity(e.Handle))
			all[sizeKey(e)] = dims
		}
	case (e.Kind == Resizes || e.Kind == Extends) && !e.Failed():
		before, after := all.Of(e), slices.Clone(e.Dims)
		if e.Kind == Extends && len(before) == len(after) {
			for i := range after {
				after[i] = max(after[i], before[i])
			}
		}
		all[sizeKey(e)] = after
	}
}

// Of returns the size of the dataset that an event is on, or nil.
func (all DatasetSizes) Of(e Event) []int64 {
	if e.Dataset() == nil {
		return nil
	}
	return all[sizeKey(e)]
}

// Measure returns nil for a transfer without dimensions or elements.
func (all DatasetSizes) Measure(transfer Event) *geom.Measure {
	if m := transfer.Transfer.File.Measure(all.Of(transfer)); m.Rank > 0 && m.Selected > 0 {
		return &m
	}
	return nil
}

// Selected counts the elements of a transfer.
func (all DatasetSizes) Selected(transfer Event) int64 {
	return transfer.Transfer.File.Measure(all.Of(transfer)).Selected
}
