package profile

import (
	"strings"
	"testing"

	"hdf5lab/internal/trace"
)

func TestWhatATraceLacksIsNamed(t *testing.T) {
	for name, c := range map[string]struct {
		recorded []trace.RankRange
		members  string
		ranks    []int
		want     string
	}{
		"a member of a file": {nil, "0 1 4 ", []int{0, 3}, "the calls of ranks 1 to 2 are missing"},
		"a pack":             {[]trace.RankRange{{Last: 70, Processes: 1}}, "", []int{0, 1, 3}, "ranks 2, 4 to 70 are"},
		"a worker":           {[]trace.RankRange{{Processes: 3}}, "", []int{0, 0}, "some processes of rank 0 are missing"},
		"ranks without HDF5": {[]trace.RankRange{{Processes: 1}}, "", []int{0}, ""},
		"no list of ranks":   {nil, "", []int{0, 1, 2}, "nothing of rank 3: either"},
		"unknown launcher":   {[]trace.RankRange{{Processes: 4}}, "0 1 4 ", []int{0, 0, 0, 0}, ""},
	} {
		finder := newGapFinder()
		for _, rank := range c.ranks {
			one := newSummariser(rank)
			one.facts.WorldSize, one.ranksOf[c.members] = 4, 0
			finder.add(one)
		}
		got := strings.Join(finder.finish(trace.Header{Ranks: c.recorded}).Warnings(), " ")
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}
