package trace_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/replay"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/transform"
)

const headBytes = 20

// formats has all that a release has written.
var formats = []uint32{1, 2}

func inEachFormat(t *testing.T, test func(t *testing.T, format uint32)) {
	for _, format := range formats {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) { test(t, format) })
	}
}

// records returns those of one rank of the stored trace, without the heads of its file and its part.
func records(t testing.TB, format uint32) []byte {
	file, err := os.Open(fmt.Sprintf("testdata/format-%d.tar.gz", format))
	testbed.Check(t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	testbed.Check(t, err)
	for archive := tar.NewReader(unpacked); ; {
		member, err := archive.Next()
		testbed.Check(t, err)
		if strings.HasSuffix(member.Name, trace.CallsEnding) {
			data, err := io.ReadAll(archive)
			testbed.Check(t, err)
			return data[headBytes:]
		}
	}
}

// inParts returns a file of calls with good checksums, so that the reader gets to the records.
func inParts(records []byte, format uint32, size int) []byte {
	file := binary.LittleEndian.AppendUint32([]byte(trace.Magic), format)
	for part := range slices.Chunk(records, size) {
		file = binary.LittleEndian.AppendUint32(file, uint32(len(part)))
		file = append(binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(part)), part...)
	}
	return file
}

func write(t testing.TB, dir string, file []byte) trace.Process {
	testbed.Check(t, trace.Header{Directory: "/srv/run"}.Write(dir))
	testbed.Check(t, os.WriteFile(filepath.Join(dir, "0-a.calls"), file, 0o666))
	return trace.Process{Stem: filepath.Join(dir, "0-a")}
}

// useFully does all that hdf5lab does with a trace short of replaying it. It may refuse, but must not panic, and no
// file of the replay may lie outside its scratch directory.
func useFully(t testing.TB, dir string, records []byte, format uint32) (accepted bool) {
	write(t, dir, inParts(records, format, 32<<10))
	plan, err := replay.Make(dir)
	if err != nil || plan.Check() != nil {
		return false
	}
	diagnose.Findings(profile.FromObservation(plan.Recorded, 1))
	around := filepath.Join(dir, "around")
	testbed.Check(t, os.MkdirAll(filepath.Join(around, "scratch"), 0o777))
	defer os.RemoveAll(around)
	changes := replay.Changes{Inputs: map[string]string{"/*": "2x2"}, Rewrites: map[string]string{}}
	changes.Slice = transform.SliceSize{NS: 1, Calls: 1}
	r := transform.All[uint64(plan.Recorded.Slowest().TotalS()*1e9)%uint64(len(transform.All))]
	changes.Rewrites[r.Name] = "1000"
	_ = plan.Write(filepath.Join(around, "scratch"), filepath.Join(around, "lasting"), changes) // a name may be impossible
	if entries, _ := os.ReadDir(around); slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return e.Name() != "scratch" && e.Name() != "lasting"
	}) {
		t.Fatalf("the plan made %v", entries)
	}
	return true
}

func FuzzRecords(f *testing.F) {
	for _, format := range formats {
		f.Add(records(f, format), format)
		f.Add(bytes.Replace(records(f, format), []byte("/srv/run/simulation"), []byte("/srv/run/../../../x"), 1), format)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte, format uint32) { useFully(t, dir, data, 1+(format-1)%trace.Format) })
}

func TestDamagedRecordsAreRefusedOrRead(t *testing.T) { inEachFormat(t, damageRecords) }

func damageRecords(t *testing.T, format uint32) {
	good, dir, accepted := records(t, format), t.TempDir(), 0
	const trials = 750
	for seed := range uint64(trials) {
		random, data := rand.New(rand.NewPCG(seed, 0)), slices.Clone(good)
		for range 1 + random.IntN(4) {
			data[len(data)-1-random.IntN(len(data)/(1+random.IntN(8)))] = byte(random.Uint32())
		}
		if useFully(t, dir, data, format) {
			accepted++
		}
	}
	if accepted == 0 || accepted == trials {
		t.Errorf("%d of %d were accepted", accepted, trials)
	}
}

func TestATraceThatIsCutAnywhereIsReadUpToItsLastWholePart(t *testing.T) {
	inEachFormat(t, cutAnywhere)
}

func cutAnywhere(t *testing.T, format uint32) {
	file, dir, calls := inParts(records(t, format), format, 100), t.TempDir(), 0
	for size := 0; size <= len(file); size += min(7, max(1, len(file)-size)) {
		now := 0
		facts, err := write(t, dir, file[:size]).Read(trace.Visitor{Event: func(*trace.Event) { now++ }})
		if err != nil || now < calls || facts.Exited != (size == len(file)) {
			t.Fatalf("%d bytes give %d calls after %d, exited is %t: %v", size, now, calls, facts.Exited, err)
		}
		calls = now
	}
	// A file, and ten times a dataset with its description, its write and its close.
	if want := 2 + 10*4; calls < want {
		t.Errorf("%d calls, want %d", calls, want)
	}
}

func TestANewerFileOfCallsIsRefused(t *testing.T) {
	file := inParts(records(t, trace.Format), trace.Format+1, 100)
	if _, err := write(t, t.TempDir(), file).Read(trace.Visitor{}); err == nil ||
		!strings.Contains(err.Error(), "upgrade") {
		t.Error(err)
	}
}
