package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// FioJobFile is in the directory where fio starts.
const FioJobFile = "job.fio"

// FioBlockBytes is the size of fio's requests.
const FioBlockBytes = 1 << 20

// FioPasses returns the sections of the job file that write, that prepare a cold read, and that read.
// The second list may be empty.
func FioPasses(coldRead bool) [3][]string {
	var prepare []string
	if coldRead {
		prepare = []string{uncountedJob + "-flush", uncountedJob + "-evict"}
	}
	return [3][]string{{"write"}, prepare, {"read"}}
}

// FioJob returns a job file in which each of several writers streams a file of its own through
// the page cache and reads it back, under the same cache policy as the workload.
// FIO_NODE gives each node its own file names.
func FioJob(writers, bytesEach int64, sync, coldRead bool) string {
	endFsync := 0
	if sync {
		endFsync = 1
	}
	job := fmt.Sprintf("[global]\nioengine=psync\nbs=%d\nsize=%d\nnumjobs=%d\nfilename_format=fio${FIO_NODE}.$jobnum\n"+
		"fallocate=none\ncreate_on_open=1\ninvalidate=0\ngroup_reporting\n\n"+
		"[write]\nrw=write\nend_fsync=%d\n", FioBlockBytes, bytesEach, writers, endFsync)
	if coldRead {
		// fio counts eviction as part of the job that asks for it, and dirty pages cannot be evicted.
		// So two jobs that are not counted flush the files and then drop them from the cache.
		job += "\n[" + uncountedJob + "-flush]\nstonewall\nrw=write\nbs=4096\nio_size=4096\nend_fsync=1\n" +
			"\n[" + uncountedJob + "-evict]\nstonewall\nrw=read\nbs=4096\nio_size=4096\nfadvise_hint=random\ninvalidate=1\n"
	}
	return job + "\n[read]\nstonewall\nrw=read\n"
}

const uncountedJob = "uncounted"

type fioDirection struct {
	Bytes        float64 `json:"io_bytes"`
	Milliseconds float64 `json:"runtime"`
}

// ParseFio reads one or more of fio's JSON reports, each of which may follow lines of notes.
// It assumes that the jobs of one direction ran at the same time.
func ParseFio(output []byte) (m Measurement, err error) {
	for first := true; first || bytes.ContainsRune(output, '{'); first = false {
		var report struct {
			Version string `json:"fio version"`
			Jobs    []struct {
				Name        string `json:"jobname"`
				Error       int
				Write, Read fioDirection
			}
		}
		output = output[max(0, bytes.IndexByte(output, '{')):]
		decoder := json.NewDecoder(bytes.NewReader(output))
		if err := decoder.Decode(&report); err != nil {
			return Measurement{}, fmt.Errorf("fio printed no readable JSON: %w", err)
		}
		output = output[decoder.InputOffset():]
		m.Version = report.Version
		for _, job := range report.Jobs {
			if job.Error != 0 {
				return m, fmt.Errorf("fio's job %s ended with error %d", job.Name, job.Error)
			}
			if !strings.HasPrefix(job.Name, uncountedJob) {
				m.Write, m.Read = job.Write.joined(m.Write), job.Read.joined(m.Read)
			}
		}
	}
	if m.Write == nil && m.Read == nil {
		return m, fmt.Errorf("fio reported no transfer")
	}
	return m, nil
}

func (d fioDirection) joined(others *Transfer) *Transfer {
	if d.Bytes <= 0 || d.Milliseconds <= 0 {
		return others
	}
	total := Transfer{d.Bytes, d.Milliseconds / 1000}
	if others != nil {
		total = Transfer{total.Bytes + others.Bytes, max(total.Seconds, others.Seconds)}
	}
	return &total
}
