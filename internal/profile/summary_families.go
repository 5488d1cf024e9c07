package profile

import (
	"cmp"
	"slices"

	"hdf5lab/internal/trace"
)

// A family is the datasets that are stored alike, and whose names differ only in digits. Many of them are a series, as
// /step1 to /step900 are, and are shown as one. A few may have nothing to do with each other, as /no, /no2 and /no3.

// maxShownApart is the most datasets of a family that are shown one by one. A larger family is a series.
const maxShownApart = 4

// maxFamilies bounds the families of one process, and maxDatasets those of all ranks together. The rest are shown as
// one.
const maxFamilies, maxDatasets, otherDatasets = 200, 1000, "other datasets"

// A group sums one process's calls on one dataset of a family, or on a whole series.
type group struct {
	Dataset
	writes, reads direction
	// series is the group into which this one was merged when its family became a series, or nil.
	series *group
}

// current is the group that counts the calls now.
func (g *group) current() *group {
	if g.series != nil {
		return g.series
	}
	return g
}

// writeCount is 0 for a nil group.
func (g *group) writeCount() float64 {
	if g == nil {
		return 0
	}
	return g.Write.Calls
}

// A family has one group if it is a series.
type family struct {
	groups   []*group
	isSeries bool
}

// groupFor finds or adds the group of a dataset, whose counts must be zero. One name too many turns the family into a
// series.
func (f *family) groupFor(d Dataset) *group {
	if i := slices.IndexFunc(f.groups, func(g *group) bool { return f.isSeries || g.Name == d.Name }); i >= 0 {
		return f.groups[i]
	}
	if len(f.groups) < maxShownApart {
		f.groups = append(f.groups, &group{Dataset: d})
		return f.groups[len(f.groups)-1]
	}
	series := f.groups[0]
	for _, g := range f.groups[1:] {
		series.add(g.Dataset, true)
		g.series = series
	}
	f.groups, f.isSeries = f.groups[:1], true
	return series
}

// A storedFamily is the sum of a family, as a summary stores it. IsApart: it is not a series. Members has its datasets
// then, if there are two or more.
type storedFamily struct {
	Dataset
	IsApart bool      `json:"is_apart,omitempty"`
	Members []Dataset `json:"members,omitempty"`
}

func (f *family) finish() storedFamily {
	sum := storedFamily{Dataset: f.groups[0].Dataset, IsApart: !f.isSeries}
	for i, g := range f.groups {
		if i > 0 {
			sum.add(g.Dataset, true)
		}
		if len(f.groups) > 1 {
			sum.Members = append(sum.Members, g.Dataset)
		}
	}
	return sum
}

// keyOf is the same for the datasets of one family.
func keyOf(d Dataset, name trace.Identity, chunk []int64) uint64 {
	key := hashMore(uint64(name), uint64(d.ElementBytes)<<8|uint64(len(d.Dims)))
	for _, extent := range chunk {
		key = hashMore(key, uint64(extent))
	}
	for _, trait := range []bool{d.Filtered, d.Lossy, d.StorageUnknown, d.Shared, d.Fills} {
		if key = mix(key); trait {
			key++
		}
	}
	return key
}

// families sums the families of all processes, by their keys.
type families map[uint64]*storedFamily

func (all families) add(f storedFamily) {
	if d := f.Dataset; all[f.Key] == nil && len(all) >= maxDatasets {
		f = storedFamily{Dataset: Dataset{
			Name: otherDatasets, Shared: d.Shared, Fills: d.Fills,
			Write: Flow{Calls: d.Write.Calls, Bytes: d.Write.Bytes},
			Read:  Flow{Calls: d.Read.Calls, Bytes: d.Read.Bytes},
		}}
	}
	members := f.Members
	if members == nil {
		members = []Dataset{f.Dataset}
	}
	known := all[f.Key]
	if known == nil {
		all[f.Key] = &storedFamily{f.Dataset, f.IsApart, slices.Clone(members)}
		return
	}
	known.add(f.Dataset, false)
	known.Name, known.IsApart = min(known.Name, f.Name), known.IsApart && f.IsApart
	for _, member := range members {
		if i := slices.IndexFunc(known.Members, func(d Dataset) bool { return d.Name == member.Name }); i >= 0 {
			known.Members[i].add(member, false)
		} else if known.IsApart = known.IsApart && len(known.Members) < maxShownApart; known.IsApart {
			known.Members = append(known.Members, member)
		}
	}
}

// finish returns the costliest first.
func (all families) finish() (datasets []Dataset) {
	for _, f := range all {
		if f.IsApart {
			datasets = append(datasets, f.Members...)
		} else {
			datasets = append(datasets, f.Dataset)
		}
	}
	slices.SortFunc(datasets, func(a, b Dataset) int {
		return cmp.Or(cmp.Compare(b.Write.NS+b.Read.NS, a.Write.NS+a.Read.NS), cmp.Compare(a.Key, b.Key),
			cmp.Compare(a.Name, b.Name))
	})
	return datasets
}
