package trace_test

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/trace"
)

func entryOf(rank int, part []byte) []byte {
	order := binary.LittleEndian
	entry := order.AppendUint64(order.AppendUint32([]byte("H5LP"), uint32(rank)), uint64(1000+rank))
	return append(order.AppendUint32(order.AppendUint32(entry, uint32(len(part))), crc32.ChecksumIEEE(part)), part...)
}

func callsOf(t *testing.T, p trace.Process) (names []string, exited bool) {
	facts, err := p.Read(trace.Visitor{Event: func(e *trace.Event) { names = append(names, e.Name+e.ObjectName) }})
	testbed.Check(t, err)
	return names, facts.Exited
}

// However the ranks of a node take turns, each reads as it would from a file of its own. An entry that a kill has cut
// short loses only the calls from there on.
func TestAPackReadsLikeSeparateFiles(t *testing.T) {
	const ranks = 5
	all, dir := records(t, trace.Format), t.TempDir()
	want, _ := callsOf(t, write(t, t.TempDir(), inParts(all, trace.Format, 100)))
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		var entries [][]byte
		rest := slices.Repeat([][]byte{all}, ranks)
		for slices.ContainsFunc(rest, func(b []byte) bool { return len(b) > 0 }) {
			rank := random.IntN(ranks)
			if size := min(len(rest[rank]), 1+random.IntN(300)); size > 0 {
				entries, rest[rank] = append(entries, entryOf(trace.OwnFileRanks+rank, rest[rank][:size])), rest[rank][size:]
			}
		}
		isTorn := seed%2 == 1
		if torn := len(entries)/2 + random.IntN(len(entries)/2); isTorn {
			entries[torn] = entries[torn][:1+random.IntN(len(entries[torn])-1)]
		}
		testbed.Check(t, os.WriteFile(filepath.Join(dir, "node-a.pack"), slices.Concat(entries...), 0o666))
		processes, err := trace.Processes(dir)
		testbed.Check(t, err)
		whole := 0
		for _, p := range processes {
			got, exited := callsOf(t, p)
			if len(got) > len(want) || !slices.Equal(got, want[:len(got)]) || exited && len(got) < len(want) {
				t.Fatalf("seed %d, rank %d: %q", seed, p.Rank, got)
			}
			if exited {
				whole++
			}
		}
		if isTorn == (whole == ranks) {
			t.Errorf("seed %d: %d of %d ranks are whole", seed, whole, ranks)
		}
	}
}
