package compare

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
)

func verdict(c Comparison) string {
	switch {
	case c.Difference != "":
		return "different: " + c.Difference
	case c.Doubt != "":
		return "doubt: " + c.Doubt
	case c.HasResults:
		return "equal"
	}
	return "no results"
}

func TestCompare(t *testing.T) {
	serial := func(output string) Text {
		text := Parse(output)
		text.Seconds, text.Serial = 1, true
		return text
	}
	// A second run that is "" prints what the first does.
	for _, c := range []struct{ first, second, candidate, want string }{
		{"sum 1.5", "", "sum 1.5", "equal"},
		{"sum 1.5", "", "sum 1.6", `different: it prints "sum 1.6" in place of "sum 1.5"`},
		{"20 columns\nmean wind speed 3.25", "", "20 columns\nmean wind speed 999", "different"},
		{"wind 3.25 m/s", "", "wind 999 m/s", "different"},
		{"error 0.123456", "", "error 0.123457", "different"},
		{"sum 1.5", "", "sum nan", `different: it does not print "sum 1.5"`},
		{"time 1.5\nn 1", "", "n 1", `different: it does not print "time 1.5"`},
		{"PASSED", "", "FAILED", `different: it does not print "PASSED"`},
		{"ok\nok", "", "ok", `different: it prints 1 lines like "ok" in place of 2`},
		{"n 1", "", "mismatch\nn 1", `different: it also prints "mismatch"`},
		{"a 2: 5\na 3: 7", "", "a 2: 7\na 3: 5", `different: it prints "a 2: 7" in place of "a 2: 5"`},
		{"5\n7", "", "7\n5", "doubt"},
		{"pid 7", "pid 8", "pid 9", "no results"},
		{"in /tmp/ab\nn 1", "in /tmp/cd\nn 1", "in /tmp/ef\nn 1", "equal"},
		{"5\n70", "5\n80", "6\n90", "doubt"},
		{"sum 3 in 0.5 s", "sum 3 in 0.6 s", "sum 4 in 0.1 s", `different: it prints "sum 4 in 0.1 s"`},
		{"sum 3 in 0.5 s", "sum 3 in 0.6 s", "sum 3 in 100 ms", "equal"},
		// Measurements can be the same twice, and are meant to change.
		{"sum 3 in 0.5 s", "", "sum 3 in 0.1 s", "doubt"},
		{"Laufzeit 0.5", "", "Laufzeit 0.1", "doubt"},
		{"Wall [s]: 2\nFile [MiB]: 8", "", "Wall [s]: 3\nFile [MiB]: 9", "doubt"},
		{"2026-01-02 10:11:12 e=5", "", "2026-01-03 10:11:13 e=5", "doubt"},
		{"a 1\r\nb  2\r\n", "a 1\nb 2\n", "b 2\na 1", "equal"},
	} {
		got := verdict(serial(c.candidate).Compare([]Text{serial(c.first), serial(cmp.Or(c.second, c.first))}))
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%q after %q: %s; want %s", c.candidate, c.first, got, c.want)
		}
	}
}

func TestWhatIsNotReadOfALongOutputIsNotEqual(t *testing.T) {
	for _, c := range []struct {
		bytes              int
		start, end, wanted string
	}{
		{2 << 20, "sum 5", "sum 5", "equal"}, {2 << 20, "sum 6", "sum 5", "doubt"},
		{6 << 20, "sum 5", "sum 5", "doubt"}, {6 << 20, "sum 5", "sum 6", "different"},
	} {
		middle := strings.Repeat("\na step\n", c.bytes/8)
		reference, err := Read(strings.NewReader("sum 5" + middle + "sum 5"))
		own, streamErr := Read(io.MultiReader(strings.NewReader(c.start + middle + c.end)))
		if got := verdict(own.Compare([]Text{reference})); !strings.HasPrefix(got, c.wanted) ||
			cmp.Or(err, streamErr) != nil {
			t.Errorf("%+v: %s, %v", c, got, cmp.Or(err, streamErr))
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
			text := Parse(output.String())
			text.Seconds = 1
			return text
		}
		references := []Text{run(-1), run(-1)}
		same, spoilt := verdict(run(-1).Compare(references)), verdict(run(random.IntN(8)).Compare(references))
		if same != "equal" || !strings.HasPrefix(spoilt, "different") {
			t.Fatalf("seed %d: %q and %q", seed, same, spoilt)
		}
	}
}

// A script may print a whole array on one line. Every second number varies, so both kinds of place are visited.
func TestMemoryGrowsNoFasterThanALine(t *testing.T) {
	allocated := func(pairs int) uint64 {
		printed := func(run int) Text { return Parse(strings.Repeat(fmt.Sprintf("7 %d ", run), pairs)) }
		own, references := printed(1), []Text{printed(2), printed(3)}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := verdict(own.Compare(references))
		runtime.ReadMemStats(&after)
		if got != "equal" {
			t.Error(got)
		}
		return after.TotalAlloc - before.TotalAlloc
	}
	if short, long := allocated(1000), allocated(10000); long > 20*short {
		t.Errorf("a line takes %d bytes to compare, and one of ten times its length %d", short, long)
	}
}
