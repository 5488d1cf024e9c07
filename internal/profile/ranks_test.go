package profile

import "testing"

func TestTheTimeOfARankWithSeveralProcesses(t *testing.T) {
	busy := func(pid, parent int, start, end, seconds float64) span {
		return span{cost{seconds: [activities]float64{seconds}}, pid, parent, start, end}
	}
	for name, c := range map[string]struct {
		spans []span
		want  float64
	}{
		"steps of a script":        {[]span{busy(2, 1, 0, 2, 1), busy(3, 1, 2, 5, 2)}, 3},
		"workers":                  {[]span{busy(2, 1, 0, 4, 3), busy(3, 1, 1, 4, 2)}, 3},
		"a parent that waits":      {[]span{busy(2, 1, 0, 9, 1), busy(3, 2, 1, 4, 2), busy(4, 2, 1, 4, 3)}, 4},
		"a parent that works":      {[]span{busy(2, 1, 0, 4, 4), busy(3, 2, 0, 4, 4)}, 4},
		"a report without a clock": {[]span{busy(0, 0, 0, 0, 1), busy(0, 0, 0, 0, 2)}, 3},
	} {
		if got := longestPath(c.spans).total(); got != c.want {
			t.Errorf("%s: %v s, want %v", name, got, c.want)
		}
	}
}

func TestRanksAgreeWithinTheirCommunicators(t *testing.T) {
	for name, c := range map[string]struct {
		size   int
		hashes []uint64
		want   bool
	}{
		"two files": {2, []uint64{7, 7, 8, 8}, true}, "a rank apart": {2, []uint64{7, 7, 8, 9}, false},
		"a rank is missing": {4, []uint64{7, 7, 7}, false}, "size unknown": {0, []uint64{7, 7, 8, 8}, false},
	} {
		var ranks []Rank
		for _, hash := range c.hashes {
			ranks = append(ranks, Rank{sequences: map[int]sequence{c.size: {Calls: hash}}})
		}
		if ranksAgree(ranks, func(s sequence) uint64 { return s.Calls }) != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}

func TestCachesAreCountedOverTheProcessesSideBySide(t *testing.T) {
	worker := func(host string, first, last float64, leavesOpen bool) process {
		return process{Host: host, FirstNS: first, LastNS: last, LeavesOpen: leavesOpen, Habits: Habits{MostOpen: 2}}
	}
	for name, c := range map[string]struct {
		processes []process
		want      float64
	}{
		"a pool":            {[]process{worker("a", 1, 5, false), worker("a", 2, 4, false), worker("a", 3, 6, false)}, 6},
		"steps of a script": {[]process{worker("a", 1, 2, false), worker("a", 3, 4, false)}, 2},
		"an idle worker":    {[]process{worker("a", 1, 2, true), worker("a", 3, 4, true)}, 4},
		"two nodes":         {[]process{worker("a", 1, 2, false), worker("b", 1, 2, false)}, 2},
	} {
		sum := newTally()
		for _, p := range c.processes {
			sum.add(&p)
		}
		if got := sum.finish().MostOpenOnNode; got != c.want {
			t.Errorf("%s: %v caches, want %v", name, got, c.want)
		}
	}
}
