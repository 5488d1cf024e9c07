package printed

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		first, second, candidate string
		difference               string
		equalNumbers             int
	}{
		{"sum 1.5\n", "sum 1.5\n", "sum 1.5\n", "", 1},
		{"sum 1.5\n", "sum 1.5\n", "sum 1.6\n", `it prints "sum 1.6" in place of "sum 1.5"`, 0},
		{"sum 1.5\n", "sum 1.5\n", "sum nan\n", `it does not print "sum 1.5"`, 0},
		{"PASSED\n", "PASSED\n", "FAILED\n", `it does not print "PASSED"`, 0},
		{"done\n", "done\n", "a warning\ndone\n", "", 0},
		{"pid 7\n", "pid 8\n", "pid 9\n", "", 0},
		{"sum 3 in 0.5 s\n", "sum 3 in 0.6 s\n", "sum 4 in 0.1 s\n", `it prints "sum 4 in 0.1 s"`, 0},
		// Measurements can be the same twice, and are meant to change.
		{"sum 3 in 0.5 s\n", "sum 3 in 0.5 s\n", "sum 3 in 0.1 s\n", "", 1},
		{"took 1.0 s\n", "took 1.0 s\n", "took 300 ms\n", "", 0},
		{"Wall clock [s]: 2\nFile size [MiB]: 8\n", "Wall clock [s]: 2\nFile size [MiB]: 8\n",
			"Wall clock [s]: 1\nFile size [MiB]: 9\n", "", 0},
		{"chunks (400, 100)\n", "chunks (400, 100)\n", "chunks (400, 1)\n", "", 0},
		{"2026-01-02 10:11:12 e=5\n", "2026-01-02 10:11:12 e=5\n", "2026-01-03 10:11:13 e=5\n", "", 1},
		{"a 1\r\nb  2\r\n", "a 1\nb 2\n", "b 2\na 1", "", 2},
	} {
		difference, equal := Parse(c.candidate).Compare([]Text{Parse(c.first), Parse(c.second)})
		if !strings.HasPrefix(difference, c.difference) || (difference == "") != (c.difference == "") ||
			equal != c.equalNumbers {
			t.Errorf("%q after %q: %q, with %d equal numbers", c.candidate, c.first, difference, equal)
		}
	}
}

func TestOnlyAChangedResultCountsHoweverRanksInterleave(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		run := func(spoiltRank int) Text {
			var output strings.Builder
			for _, rank := range random.Perm(8) {
				energy := rank * rank
				if rank == spoiltRank {
					energy += 100
				}
				fmt.Fprintf(&output, "rank %d: energy %d, time %.1f\n", rank, energy, random.Float64())
			}
			return Parse(output.String())
		}
		references := []Text{run(-1), run(-1)}
		same, _ := run(-1).Compare(references)
		if spoilt, _ := run(random.IntN(8)).Compare(references); same != "" || spoilt == "" {
			t.Fatalf("seed %d: %q and %q", seed, same, spoilt)
		}
	}
}
