package geom_test

import (
	"math/rand/v2"
	"testing"

	"hdf5lab/internal/geom"
)

var dims, chunk = []int64{12, 12}, []int64{3, 5}

func randomSelection(random *rand.Rand) geom.Selection {
	s := geom.Selection{Kind: geom.Regular, Dims: dims}
	for range dims {
		start, block, count := random.Int64N(3), 1+random.Int64N(2), 1+random.Int64N(3)
		if random.IntN(3) == 0 {
			start, block, count = 0, 12, 1
		}
		s.Start, s.Stride = append(s.Start, start), append(s.Stride, block+random.Int64N(2))
		s.Count, s.Block = append(s.Count, count), append(s.Block, block)
	}
	return s
}

func has(s geom.Selection, at [2]int64) bool {
	for i, position := range at {
		from := position - s.Start[i]
		if block := min(from/s.Stride[i], s.Count[i]-1); from < 0 || from-block*s.Stride[i] >= s.Block[i] {
			return false
		}
	}
	return true
}

// The expected values come from looking at each element.
func TestMeasuresAgreeWithCounting(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		s, other := randomSelection(random), randomSelection(random)
		m, otherMeasure := s.Measure(dims), other.Measure(dims)
		var selected, shared, run int64
		shortestRun, chunks := dims[0]*dims[1], map[[2]int64]bool{}
		for i := range dims[0]*dims[1] + 1 {
			at := [2]int64{i / dims[1], i % dims[1]}
			if has(m.In(dims), at) {
				chunks[[2]int64{at[0] / chunk[0], at[1] / chunk[1]}] = true
				if has(otherMeasure.In(dims), at) {
					shared++
				}
			}
			if has(s, at) {
				selected, run = selected+1, run+1
			} else if run > 0 {
				shortestRun, run = min(shortestRun, run), 0
			}
		}
		touched := m.Chunks(chunk)
		got := [...]int64{m.Selected, m.Shared(&otherMeasure.Box), touched.Elements(), s.PieceElements(&m, dims)}
		if want := [...]int64{selected, shared, int64(len(chunks)), shortestRun}; got != want {
			t.Fatalf("seed %d, %+v: got %v, want %v", seed, s, got, want)
		}
	}
}

func TestOnlyABoxThatContinuesAnotherFollowsIt(t *testing.T) {
	row := geom.BoxAt([]int64{2, 0}, []int64{1, 8})
	for _, c := range []struct {
		start, size []int64
		want        bool
	}{
		{[]int64{3, 0}, []int64{5, 8}, true}, {[]int64{2, 8}, []int64{1, 1}, true}, {[]int64{4, 0}, []int64{1, 8}, false},
		{[]int64{3, 0}, []int64{1, 7}, false}, {[]int64{1, 0}, []int64{1, 8}, false}, {[]int64{3}, []int64{1}, false},
	} {
		if next := geom.BoxAt(c.start, c.size); next.Follows(&row) != c.want {
			t.Errorf("%+v", c)
		}
	}
}
