package iotest

import (
	"fmt"
	"os"

	"hdf5lab/internal/tools/result"
)

// countSystem starts counting this process's read and write system calls. The function that it
// returns gives the count since then, or nil where the kernel keeps none.
func countSystem() func() *result.System {
	before, ownBytes, err := readCounters()
	return func() *result.System {
		after, _, laterErr := readCounters()
		if err != nil || laterErr != nil {
			return nil
		}
		return new(after.Plus(-1, before).Plus(-1, result.System{Reads: 1, ReadBytes: int64(ownBytes)}))
	}
}

// readCounters makes exactly one read, which the next reading will include.
func readCounters() (s result.System, ownBytes int, err error) {
	file, err := os.Open("/proc/self/io")
	if err != nil {
		return s, 0, err
	}
	defer file.Close()
	var text [512]byte
	ownBytes, err = file.Read(text[:])
	if err == nil {
		_, err = fmt.Sscanf(string(text[:ownBytes]), "rchar: %d\nwchar: %d\nsyscr: %d\nsyscw: %d",
			&s.ReadBytes, &s.WrittenBytes, &s.Reads, &s.Writes)
	}
	return s, ownBytes, err
}
