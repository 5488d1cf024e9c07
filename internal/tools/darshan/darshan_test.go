package darshan

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/testing/testbed"
)

func read(t testing.TB, data []byte) *Log {
	t.Helper()
	log, err := Read(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// two-ranks.totals has the sums of what darshan-parser prints for the log.
func TestTotalsEqualThoseOfDarshansOwnParser(t *testing.T) {
	for _, name := range []string{"two-ranks.darshan", "two-ranks-bzip2.darshan"} {
		log := read(t, []byte(testbed.Read(t, "testdata", name)))
		totals := log.Totals()
		compared := 0
		for line := range strings.Lines(testbed.Read(t, "testdata/two-ranks.totals")) {
			counter, want, _ := strings.Cut(strings.TrimSpace(line), " ")
			if got, summed := totals[counter]; summed {
				compared++
				if fmt.Sprintf("%.0f", got) != want {
					t.Errorf("%s: %s is %.0f, want %s", name, counter, got, want)
				}
			}
		}
		traced := totals["POSIX_READS"] + totals["POSIX_WRITES"]
		if compared < 50 || log.Ranks != 2 || float64(log.Traced) != traced {
			t.Errorf("%s: compared %d counters; %d ranks; traced %d of %.0f", name, compared, log.Ranks, log.Traced, traced)
		}
	}
}

func TestPublicLogs(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(testbed.Read(t, testbed.Sample(t, "darshan/totals.tsv"))), "\n")
	counters := strings.Split(rows[0], "\t")
	for _, row := range rows[1:] {
		cells := strings.Split(row, "\t")
		log := read(t, []byte(testbed.Read(t, testbed.Sample(t, "darshan/"+cells[0]))))
		totals := log.Totals()
		totals["nprocs"] = float64(log.Ranks)
		for i := 1; i < len(cells); i++ {
			if got := fmt.Sprintf("%.0f", totals[counters[i]]); got != cells[i] {
				t.Errorf("%s: %s is %s, want %s", cells[0], counters[i], got, cells[i])
			}
		}
	}
}

// uncompressedLog has four ranks, one H5F record of version 3 with 7 opens, and a module that the reader does not know.
func uncompressedLog(format string, order binary.AppendByteOrder) []byte {
	words := func(values ...uint64) (data []byte) {
		for _, v := range values {
			data = order.AppendUint64(data, v)
		}
		return data
	}
	job := words(0, 100, 109, 4, 1)
	name := append(words(42), "a.h5\x00"...)
	switch format {
	case "3.41":
		job = words(0, 100, 0, 110, 0, 4, 1)
	case "3.00":
		name = append(order.AppendUint32(words(42), 4), "a.h5"...)
	}
	job = append(append(job, make([]byte, 1024)...), "./simulate"...)
	form := layouts[format]
	data := slices.Concat([]byte(format), make([]byte, 4), words(magic), []byte{2}, make([]byte, form.size-17), job)
	place := func(at int, region []byte) {
		copy(data[at:], words(uint64(len(data)), uint64(len(region))))
		data = append(data, region...)
	}
	const h5f, unknown = 3, 15
	place(form.names, name)
	place(form.names+16+16*h5f, words(42, 1, 7, 0, 1, 0, 0, 0, 0, 0))
	copy(data[form.names+16+16*form.slots+4*h5f:], order.AppendUint32(nil, 3))
	place(form.names+16+16*unknown, words(1, 2, 3))
	return data
}

func TestEveryFormatInBothByteOrders(t *testing.T) {
	for format := range layouts {
		for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
			log := read(t, uncompressedLog(format, order))
			got := []any{log.Ranks, log.RunS, log.Command, log.Names[42], log.Totals()["H5F_OPENS"], len(log.Skipped)}
			if want := []any{int64(4), 10.0, "./simulate", "a.h5", 7.0, 1}; !reflect.DeepEqual(got, want) {
				t.Errorf("%s %s: got %v, want %v", format, order, got, want)
			}
		}
	}
}

func TestACutLogIsAnError(t *testing.T) {
	whole := []byte(testbed.Read(t, "testdata/two-ranks.darshan"))
	for size := 0; size < len(whole); size += 1 + size/50 {
		if _, err := Read(bytes.NewReader(whole[:size]), int64(size)); err == nil {
			t.Errorf("%d of %d bytes were taken for a whole log", size, len(whole))
		}
	}
}

// Past the header, zlib's checksums cover every byte that matters.
func TestADamagedLogNeverGivesOtherNumbers(t *testing.T) {
	whole := []byte(testbed.Read(t, "testdata/two-ranks.darshan"))
	random := rand.New(rand.NewPCG(1, 2))
	want := read(t, whole).Totals()
	header := layouts["3.41"].size
	for range 300 {
		data := slices.Clone(whole)
		at := header + random.IntN(len(whole)-header)
		data[at] ^= 1 << random.IntN(8)
		if log, err := Read(bytes.NewReader(data), int64(len(data))); err == nil && !reflect.DeepEqual(log.Totals(), want) {
			t.Errorf("a flipped bit in byte %d changed the totals", at)
		}
	}
}

func FuzzRead(f *testing.F) {
	for format := range layouts {
		f.Add(uncompressedLog(format, binary.LittleEndian))
	}
	f.Add([]byte(testbed.Read(f, "testdata/two-ranks.darshan")))
	f.Fuzz(func(t *testing.T, data []byte) {
		log, err := Read(bytes.NewReader(data), int64(len(data)))
		if err == nil && (log.Ranks < 1 || log.Totals()["POSIX_READS"] < 0) {
			t.Errorf("an impossible log was accepted: %+v", log)
		}
	})
}
