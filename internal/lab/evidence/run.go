// Package evidence turns recorded runs into metrics and samples. All of it is derived on every load, so a mended parser
// mends old labs. It plans no run and gives no verdict.
package evidence

import (
	"errors"
	"fmt"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/replay"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/tools/result"
)

// The metrics of a run, as the export names them.
const (
	WallS        = "wall_s"
	WriteS       = "write_s"
	ReadS        = "read_s"
	TotalS       = "total_s"
	PayloadBytes = "payload_bytes"
	ReadBytes    = "read_bytes"
	FileBytes    = "file_bytes"
	// A replay has the program's recorded time in HDF5, the time of the program's whole run, and the share of the time
	// in HDF5 that it has replayed.
	RecordedS     = "recorded_s"
	ProgramS      = "program_s"
	ReplayedShare = "replayed_share"
	// A replay on a repacked input has the time that the repacking took, and the sizes before and after it.
	RepackS, InputBytes, RepackedBytes = "repack_s", "input_bytes", "repacked_bytes"
	// These two count what was seen to run, not what was asked for.
	RankCount = "rank_count"
	NodeCount = "node_count"
)

// ExcerptBytes is how much of a command's output a block shows.
const ExcerptBytes = 24 << 10

// A Run is a recorded run with what its output says.
type Run struct {
	*store.Run
	// Metrics are in bytes and seconds. One that was not measured is absent.
	Metrics map[string]float64
	Policy  Policy
	// Stored is the bytes that the storage had to take and to deliver.
	Stored struct{ Written, Read float64 }
	// Library is what the run was seen to use, where the site does not say.
	Library config.Library
	// Remark qualifies a run that counts although something went wrong in it.
	Remark string
	// Recorded: it has kept its trace.
	Recorded bool
	// Replay is nil unless the run is the replay of a trace.
	Replay *replay.Outcome
	// Observation is set for a timing of the subject that ended well.
	Observation Observation
	// Profile is never nil. It gives an error for a run that has no profile.
	Profile func() (*profile.Profile, error)

	findings []diagnose.Finding
}

// A Policy says what the times of a run include. The zero value is that of a run without times.
type Policy struct {
	Timed bool
	// Durable: the write time ends with the data on storage. Cold: the reads found nothing in the page cache.
	Durable, Cold bool
	// WholeRun: no I/O call was seen, so the total time is that of the whole run.
	WholeRun bool
}

func (p Policy) String() string {
	switch {
	case !p.Timed:
		return ""
	case p.WholeRun:
		return "the whole run"
	}
	return result.Policy(p.Durable, p.Cold)
}

// A Reader fills in a run that ended well. An error makes it a failed run.
type Reader func(*Run) error

// Derive reads one run. The recorded run is not changed.
func Derive(recorded *store.Run, read Reader) *Run {
	own := *recorded
	r := &Run{Run: &own, Metrics: map[string]float64{}, Profile: noProfile}
	if r.Status != store.OK {
		return r
	}
	if len(r.Exits) > 0 {
		r.Metrics[WallS] = r.ElapsedS()
	}
	if err := read(r); err != nil {
		own.Status, own.Message = store.Failed, "its output cannot be used: "+err.Error()
		return &Run{Run: &own, Metrics: map[string]float64{}, Profile: noProfile}
	}
	ofSubject := r.Profile
	r.Profile = func() (*profile.Profile, error) {
		p, err := ofSubject()
		if p != nil {
			p.Remote = r.Mount.IsRemote()
		}
		return p, err
	}
	return r
}

func noProfile() (*profile.Profile, error) { return nil, errors.New("the run has no profile") }

// OK reports whether the run ended well and could be read.
func (r *Run) OK() bool { return r.Status == store.OK }

// AskedPolicy is the policy that the run's settings ask for, as far as its file system can have it.
func (r *Run) AskedPolicy() Policy {
	return Policy{Timed: true, Durable: r.Case.Sync && !r.Mount.InMemory(), Cold: r.Case.ColdRead && r.Mount.CanEvict()}
}

// SetTransfers sets the metrics of the directions that were measured.
func (r *Run) SetTransfers(m tools.Measurement) {
	if m.Write != nil {
		r.Metrics[WriteS], r.Metrics[PayloadBytes] = m.Write.Seconds, m.Write.Bytes
	}
	if m.Read != nil {
		r.Metrics[ReadS], r.Metrics[ReadBytes] = m.Read.Seconds, m.Read.Bytes
	}
	if m.Write != nil && m.Read != nil {
		r.Metrics[TotalS] = m.Write.Seconds + m.Read.Seconds
	}
	r.Policy = r.AskedPolicy()
}

// SetPlacement takes the host of each rank that was seen.
func (r *Run) SetPlacement(hosts []string) {
	distinct := map[string]bool{}
	for _, host := range hosts {
		distinct[host] = true
	}
	r.Metrics[RankCount], r.Metrics[NodeCount] = float64(len(hosts)), float64(len(distinct))
}

// Findings returns what the rules see in the run's own profile.
func (r *Run) Findings() []diagnose.Finding {
	if r.findings == nil {
		if p, err := r.Profile(); err == nil {
			r.findings = diagnose.Findings(p)
		}
	}
	return r.findings
}

// Summary says in a few words how the run went.
func (r *Run) Summary() string {
	seconds := func(metric string) string { return units.Seconds(r.Metrics[metric]) }
	switch {
	case !r.OK():
		return r.failureCause()
	case r.Observation != nil:
		return r.Observation.Summary()
	case r.Metrics[WriteS] > 0 && r.Metrics[ReadS] > 0:
		return fmt.Sprintf("write %s, read %s", seconds(WriteS), seconds(ReadS))
	}
	return "took " + units.Seconds(r.ElapsedS())
}

// Moved words the bytes of one side.
func (r *Run) Moved(side Side) string {
	var parts []string
	if side != Read && r.Bytes(Write) > 0 {
		parts = append(parts, units.Bytes(r.Bytes(Write))+" written")
	}
	if side != Write && r.Bytes(Read) > 0 {
		parts = append(parts, units.Bytes(r.Bytes(Read))+" read")
	}
	if parts == nil {
		return "no data that was seen"
	}
	return strings.Join(parts, " and ")
}
