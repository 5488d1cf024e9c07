package roundtrip

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A call is a line of `hdf5lab dump`, without its times.
type call struct {
	thread                            thread
	function, file, object, arguments string
	place                             string
}

type thread struct{ rank, process, number string }

// String has what a replay has to repeat. Its files are in another directory.
func (c call) String() string {
	return strings.Join([]string{c.function, filepath.Base(c.file), c.object, c.arguments}, "  ")
}

var transferFunctions = regexp.MustCompile(`^H5D(read|write)`)

func (c call) isTransfer() bool { return transferFunctions.MatchString(c.function) }

func (r trip) calls(trace string) []call {
	calls := parseDump(r.t, r.start("hdf5lab", "dump", r.path(trace)).Stdout)
	if len(calls) == 0 {
		r.t.Fatalf("%s has no calls", trace)
	}
	return calls
}

// parseDump keeps the calls that succeeded. It leaves out H5close, which HDF5 also calls by itself at the exit.
func parseDump(t *testing.T, dump string) (calls []call) {
	for line := range strings.Lines(dump) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		f := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(f) != 11 || f[9] != "ok" && f[9] != "failed" {
			t.Fatalf("cannot read this line of the dump: %q", line)
		}
		if f[9] == "ok" && f[5] != "H5close" {
			calls = append(calls, call{thread{f[0], f[1], f[2]}, f[5], f[6], f[7], f[8], f[10]})
		}
	}
	return calls
}

// A sequence is the calls of one thread. Its first element names the rank, and no other number, since processes and
// threads may start in another order.
type sequence []string

func sequencesOf(calls []call) []sequence {
	byThread := map[thread]sequence{}
	for _, c := range calls {
		if byThread[c.thread] == nil {
			byThread[c.thread] = sequence{"a thread of rank " + c.thread.rank}
		}
		byThread[c.thread] = append(byThread[c.thread], c.String())
	}
	return slices.SortedFunc(maps.Values(byThread), slices.Compare)
}

// differenceOfCalls is empty if each recorded thread has a replayed one of its rank with equal calls, and no other
// is left.
func differenceOfCalls(recorded, replayed []call) string {
	var unmatched []sequence
	want, got := sequencesOf(recorded), sequencesOf(replayed)
	counts := fmt.Sprintf("the calls differ; the program has %d threads, and the replay %d\n", len(want), len(got))
	for _, w := range want {
		if i := slices.IndexFunc(got, func(g sequence) bool { return slices.Equal(g, w) }); i >= 0 {
			got = slices.Delete(got, i, i+1)
		} else {
			unmatched = append(unmatched, w)
		}
	}
	if len(unmatched) == 0 && len(got) == 0 {
		return ""
	}
	var first, closest sequence
	if len(unmatched) > 0 {
		first = unmatched[0]
	}
	if len(got) > 0 {
		closest = slices.MaxFunc(got, func(a, b sequence) int { return commonLength(first, a) - commonLength(first, b) })
	}
	return counts + firstDifference("recorded", first, "replayed", closest)
}

func commonLength(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// firstDifference shows the lines around the first one in which two lists differ.
func firstDifference(nameA string, a []string, nameB string, b []string) string {
	const context = 4
	var text strings.Builder
	at := commonLength(a, b)
	show := func(name string, lines []string, from, to int) {
		for i := max(from, 0); i < min(to, len(lines)); i++ {
			fmt.Fprintf(&text, "%-9s %5d  %.400s\n", name, i, lines[i])
		}
	}
	show("both", a, at-context, at)
	show(nameA, a, at, at+context)
	show(nameB, b, at, at+context)
	return text.String() + fmt.Sprintf("%s has %d lines, and %s has %d", nameA, len(a), nameB, len(b))
}

// checkPlaces requires that each process's main thread makes its transfers in the case's own file. In every case, that
// thread is the first to call HDF5.
func (r trip) checkPlaces(calls []call) {
	ownLine := regexp.MustCompile(`(^|/)` + regexp.QuoteMeta(filepath.Base(r.source)) + `:[1-9]\d*$`)
	mainThreads := map[[2]string]thread{}
	for _, c := range calls {
		process := [2]string{c.thread.rank, c.thread.process}
		if _, isKnown := mainThreads[process]; !isKnown {
			mainThreads[process] = c.thread
		}
		if c.isTransfer() && c.thread == mainThreads[process] && !ownLine.MatchString(c.place) {
			r.t.Errorf("the place of %s is %q, which is no line of %s", c, c.place, filepath.Base(r.source))
			return
		}
	}
}

// checkExpectedTransfers compares the trace with what the program printed: a function, a dataset and a place a line.
func (r trip) checkExpectedTransfers(calls []call, printed string) {
	var recorded []string
	for _, c := range calls {
		if c.isTransfer() {
			recorded = append(recorded, c.function+" "+c.object+" "+filepath.Base(c.place))
		}
	}
	if expected := strings.Split(strings.TrimSpace(printed), "\n"); !slices.Equal(expected, recorded) {
		r.t.Errorf("the trace lacks what the program expects of itself\n%s",
			firstDifference("expected", expected, "recorded", recorded))
	}
}

func TestDifferenceOfCalls(t *testing.T) {
	// Each word is a call: its rank, process, thread and arguments, a character each.
	calls := func(dir, words string) []call {
		dump := "# a header\n"
		for _, w := range strings.Fields(words) {
			dump += fmt.Sprintf("%c\t%c\t%c\t0\t0\tH5Dread\t%s/a.h5\t/x\t%c\tok\ta.c:1\n", w[0], w[1], w[2], dir, w[3])
		}
		return parseDump(t, dump)
	}
	for replayed, isEqual := range map[string]bool{
		"000a 000b 001c 002c 100d":      true,
		"100d 010c 000c 011a 011b":      true,
		"000b 000a 001c 002c 100d":      false, // another order
		"000a 000b 001c 100d":           false, // one of two equal threads
		"000a 000b 001c 001c 100d":      false, // two threads in one
		"100a 100b 001c 002c 000d":      false, // another rank
		"000a 000b 001c 002c 100e":      false, // other arguments
		"000a 000b 001c 002c 100d 101d": false, // one more thread
	} {
		difference := differenceOfCalls(calls("/here", "000a 000b 001c 002c 100d"), calls("/there", replayed))
		if (difference == "") != isEqual {
			t.Errorf("%s: the difference is %q", replayed, difference)
		}
	}
}
