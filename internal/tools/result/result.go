// Package result is what the benchmark reports about one case, and what follows from it.
// It is separate from iotest so that hdf5lab can read results without linking MPI.
package result

import (
	"hdf5lab/config"
)

// VerifyFailed starts the benchmark's message when a value read is not the one written.
const VerifyFailed = "verify failed"

// Description is the answer of hdf5_iotest --describe.
type Description struct {
	config.Library
	// MPILibrary is the path of libmpi, which tells which mpiexec belongs to it.
	MPILibrary    string `json:"mpi_library"`
	MPIVersion    string `json:"mpi_version"`
	BuildSettings string `json:"build_settings"`
}

// Result is one case as it really ran. Times are in seconds.
type Result struct {
	Case     int            `json:"case"`
	Identity string         `json:"identity"`
	Library  config.Library `json:"library"`

	// WallS spans both phases, pauses included, but not eviction or the making and checking of values.
	WallS     float64 `json:"wall_s"`
	FileBytes int64   `json:"file_bytes"`
	// Write and Read have the times of the slowest rank, and counts summed over all ranks.
	Write Phase `json:"write"`
	Read  Phase `json:"read"`

	FileSystem string `json:"file_system"`
	// Durable means that the write time ends with the data on storage.
	// Cold means that the reads found nothing in the page cache.
	Durable  bool `json:"durable"`
	Cold     bool `json:"cold"`
	Verified bool `json:"verified"`

	// Layer is the MPI-IO implementation, or "" if there is none or it cannot be told.
	Layer string `json:"layer,omitempty"`
	// Hints are those in force; nil where the MPI cannot tell.
	Hints map[string]string `json:"hints,omitempty"`
	// InForce has, by INI key, the value that HDF5 gave back for the open file and dataset.
	InForce map[string]string `json:"in_force,omitempty"`

	Ranks []Rank `json:"ranks"`
}

// A Rank is one process's share of a result.
type Rank struct {
	Host  string  `json:"host"`
	Idle  bool    `json:"idle,omitempty"`
	WallS float64 `json:"wall_s"`
	// Cached means that part of the file was in this rank's page cache when reading began.
	Cached bool  `json:"cached,omitempty"`
	Write  Phase `json:"write"`
	Read   Phase `json:"read"`
}

// A Phase is the writing or the reading of a case.
type Phase struct {
	// Seconds is the time of the whole phase without its pauses. The fields after PauseS are parts of it.
	Seconds   float64 `json:"seconds"`
	PauseS    float64 `json:"pause_s,omitempty"`
	FileS     float64 `json:"file_s"`
	OpenS     float64 `json:"open_s"`
	SelectS   float64 `json:"select_s"`
	TransferS float64 `json:"transfer_s"`
	CloseS    float64 `json:"close_s"`
	SyncS     float64 `json:"sync_s,omitempty"`

	Calls        int64 `json:"calls"`
	PayloadBytes int64 `json:"payload_bytes"`
	// System is nil where the kernel keeps no I/O counters.
	System *System `json:"system,omitempty"`

	// Of the Sampled transfers, SampledCollective ran collectively; Causes has HDF5's bits for why not.
	// Transfers are sampled only where collective was asked for.
	Sampled           int64  `json:"sampled,omitempty"`
	SampledCollective int64  `json:"sampled_collective,omitempty"`
	Causes            uint32 `json:"causes,omitempty"`

	// Latency element b counts the transfers of 2^b to 2^(b+1) ns.
	Latency []int64 `json:"latency,omitempty"`
	// StepS is the time of each step. With more than MaxSteps steps, each element covers an equal group of steps.
	StepS []float64 `json:"step_s,omitempty"`
}

// MaxSteps bounds StepS, so that memory does not grow with the steps.
const MaxSteps = 128

// System counts the read and write system calls of a process, and their bytes.
type System struct {
	Reads        int64 `json:"reads"`
	Writes       int64 `json:"writes"`
	ReadBytes    int64 `json:"read_bytes"`
	WrittenBytes int64 `json:"written_bytes"`
}

// Plus returns s + sign*other.
func (s System) Plus(sign int64, other System) System {
	return System{
		Reads:        s.Reads + sign*other.Reads,
		Writes:       s.Writes + sign*other.Writes,
		ReadBytes:    s.ReadBytes + sign*other.ReadBytes,
		WrittenBytes: s.WrittenBytes + sign*other.WrittenBytes,
	}
}

// Policy says in words what the times of a result include.
func Policy(durable, cold bool) string {
	write, read := "cached", "cached"
	if durable {
		write = "durable"
	}
	if cold {
		read = "cold"
	}
	return write + " write, " + read + " read"
}

// detailedRanks is the most ranks that each keep their own latency and step lists.
const detailedRanks = 256

// SetRanks stores the ranks and sums them up.
func (r *Result) SetRanks(ranks []Rank) {
	r.Ranks = ranks
	r.Write = merge(ranks, func(rank *Rank) *Phase { return &rank.Write })
	r.Read = merge(ranks, func(rank *Rank) *Phase { return &rank.Read })
	for i := range ranks {
		rank := &ranks[i]
		if !rank.Idle {
			r.WallS = max(r.WallS, rank.WallS)
		}
		if len(ranks) > detailedRanks {
			rank.Write.Latency, rank.Write.StepS = nil, nil
			rank.Read.Latency, rank.Read.StepS = nil, nil
		}
	}
}

// merge takes Seconds from the slowest rank with data, and its parts from the busiest: the others
// spend the difference waiting in the collective close. The times of an idle rank are never used, since it
// also waits while the others make and check values.
func merge(ranks []Rank, of func(*Rank) *Phase) Phase {
	var total Phase
	busiest := of(&ranks[0])
	for i := range ranks {
		p := of(&ranks[i])
		total.addCounts(p)
		if ranks[i].Idle {
			continue
		}
		total.Seconds = max(total.Seconds, p.Seconds)
		total.Latency = combine(total.Latency, p.Latency, func(a, b int64) int64 { return a + b })
		total.StepS = combine(total.StepS, p.StepS, func(a, b float64) float64 { return max(a, b) })
		if p.BusyS() > busiest.BusyS() {
			busiest = p
		}
	}
	total.PauseS = busiest.PauseS
	total.FileS = busiest.FileS
	total.OpenS = busiest.OpenS
	total.SelectS = busiest.SelectS
	total.TransferS = busiest.TransferS
	total.CloseS = busiest.CloseS
	total.SyncS = busiest.SyncS
	return total
}

// BusyS is the time spent on datasets.
func (p *Phase) BusyS() float64 { return p.OpenS + p.SelectS + p.TransferS + p.CloseS }

// WaitingS is the time that no other part accounts for, most of which is spent waiting for other ranks.
func (p *Phase) WaitingS() float64 { return max(0, p.Seconds-p.BusyS()-p.FileS-p.SyncS) }

func (p *Phase) addCounts(other *Phase) {
	p.Calls += other.Calls
	p.PayloadBytes += other.PayloadBytes
	p.Sampled += other.Sampled
	p.SampledCollective += other.SampledCollective
	p.Causes |= other.Causes
	if other.System != nil {
		sum := *other.System
		if p.System != nil {
			sum = sum.Plus(1, *p.System)
		}
		p.System = &sum
	}
}

func combine[T any](into, from []T, with func(a, b T) T) []T {
	into = append(into, make([]T, max(0, len(from)-len(into)))...)
	for i, v := range from {
		into[i] = with(into[i], v)
	}
	return into
}
