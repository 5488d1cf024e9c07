package phases

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/inject"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/result"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/units"
)

// The metrics of a run, as the export names them.
const (
	wallS        = "wall_s"
	writeS       = "write_s"
	readS        = "read_s"
	totalS       = "total_s"
	payloadBytes = "payload_bytes"
	readBytes    = "read_bytes"
	fileBytes    = "file_bytes"
	// These two count what was seen to run, not what was asked for.
	rankCount = "rank_count"
	nodeCount = "node_count"
)

// A run is a recorded run with what its output says. That is derived on every load, so a mended parser mends old labs.
type run struct {
	*record.Run
	metrics map[string]float64
	// policy says whether the times are cached or durable, for a run that has times.
	policy string
	// library is what a program was seen to use.
	library config.Library
	// remark qualifies a run that counts although something went wrong in it.
	remark string
	// profiled keeps the run's profile once it has been asked for.
	profiled *diagnose.Profile
	// found and observed are kept likewise.
	observed *inject.Observation
	found    []outcome.Finding
}

// readers fill in a run that ended well, by its kind. An error makes it a failed run.
var readers = map[string]func(*run) error{
	benchmarkKind: readBenchmark,
	programKind:   readProgram,
	fioKind:       readFio,
	iorKind:       readIOR,
	h5perfKind:    readH5perf,
	darshanKind:   func(r *run) error { _, err := r.profile(); return err },
	recorderKind:  readRecorder,
}

func derive(recorded *record.Run) *run {
	own := *recorded
	r := &run{Run: &own, metrics: map[string]float64{}}
	if len(r.Exits) > 0 && r.Status == record.OK {
		r.metrics[wallS] = r.ElapsedS()
	}
	if read := readers[r.Kind]; read != nil && r.Status == record.OK {
		if err := read(r); err != nil {
			r.Status, r.Message, r.metrics = record.Failed, "its output cannot be used: "+err.Error(), map[string]float64{}
		}
	}
	return r
}

const resultFile = "result.json"

// result reads the benchmark's full account. It is not kept: it grows with the ranks.
func (r *run) result() (*result.Result, error) {
	data, err := r.Read(resultFile)
	if err != nil {
		return nil, err
	}
	var full result.Result
	if err := json.Unmarshal(data, &full); err != nil {
		return nil, fmt.Errorf("%s: %w", resultFile, err)
	}
	if full.Write.Seconds <= 0 || full.Read.Seconds <= 0 || len(full.Ranks) == 0 {
		return nil, errors.New(resultFile + " holds no times")
	}
	return &full, nil
}

func readBenchmark(r *run) error {
	full, err := r.result()
	if errors.Is(err, os.ErrNotExist) {
		// A launcher may report success although its ranks gave up.
		return errors.New(cmp.Or(cause("", r.Excerpt(tools.Benchmark+".err", excerptBytes)), resultFile+" is missing"))
	} else if err != nil {
		return err
	}
	r.setTransfers(tools.Measurement{
		Write: &tools.Transfer{Bytes: float64(full.Write.PayloadBytes), Seconds: full.Write.Seconds},
		Read:  &tools.Transfer{Bytes: float64(full.Read.PayloadBytes), Seconds: full.Read.Seconds},
	})
	r.metrics[wallS], r.metrics[fileBytes], r.policy = full.WallS, float64(full.FileBytes), result.Policy(full.Durable, full.Cold)
	r.setPlacement(len(full.Ranks), func(rank int) string { return full.Ranks[rank].Host })
	return nil
}

func (r *run) setPlacement(ranks int, hostOf func(rank int) string) {
	hosts := map[string]bool{}
	for rank := range ranks {
		hosts[hostOf(rank)] = true
	}
	r.metrics[rankCount], r.metrics[nodeCount] = float64(ranks), float64(len(hosts))
}

// nodes is the number that the run was placed on. A program may use HDF5 on only some of them.
func (r *run) nodes() int64 {
	if seen := int64(r.metrics[nodeCount]); seen > 0 && int64(r.metrics[rankCount]) == r.Case.Ranks() {
		return seen
	}
	return r.Case.NodesOf(r.Case.Ranks(), r.Site.Job.Nodes)
}

// crowding says that ranks had to share cores, or returns "".
func (r *run) crowding() string {
	cores := r.Site.Cores * r.nodes()
	return only(r.Case.Ranks() > cores, fmt.Sprintf("Oversubscribed: %d ranks shared %s, so the times include waiting for a processor.", r.Case.Ranks(), units.Plural(cores, "core")))
}

func (r *run) setTransfers(m tools.Measurement) {
	if m.Write != nil {
		r.metrics[writeS], r.metrics[payloadBytes] = m.Write.Seconds, m.Write.Bytes
	}
	if m.Read != nil {
		r.metrics[readS], r.metrics[readBytes] = m.Read.Seconds, m.Read.Bytes
	}
	if m.Write != nil && m.Read != nil {
		r.metrics[totalS] = m.Write.Seconds + m.Read.Seconds
	}
	r.policy = result.Policy(r.Case.Sync && !r.Mount.InMemory(), r.Case.ColdRead && !r.Mount.InMemory())
}

// evidence is all runs of a lab, oldest first, with indexes.
type evidence struct {
	runs   []*run
	byKey  map[string][]*run
	blocks map[string]bool
	// contests are in the order in which they began.
	contests []*contest
	bySeries map[string][]*contest
}

func newEvidence(recorded []*record.Run) *evidence {
	e := &evidence{byKey: map[string][]*run{}, blocks: map[string]bool{}, bySeries: map[string][]*contest{}}
	for _, r := range recorded {
		e.add(r)
	}
	return e
}

func (e *evidence) add(recorded *record.Run) *run {
	r, key := derive(recorded), record.Key(recorded.Purpose, recorded.Case)
	e.runs, e.byKey[key] = append(e.runs, r), append(e.byKey[key], r)
	e.blocks[r.Block] = e.blocks[r.Block] || r.Status == record.OK
	if r.Series.Role != "" && r.Status != record.Interrupted {
		e.addToContest(r)
	}
	return r
}

// measured leaves out the imports, which say nothing of the machine that they were imported on.
func (e *evidence) measured() []*run {
	return without(e.runs, func(r *run) bool { return r.Kind == importKind })
}

// newestSite is the one that reports use, so that they read the same on any machine.
func (e *evidence) newestSite() record.Site {
	if measured := e.measured(); len(measured) > 0 {
		return measured[len(measured)-1].Site
	}
	return record.Site{}
}

func ids(runs []*run) []string {
	return distinct(runs, func(r *run) string { return r.ID })
}

// distinct returns the different answers that the runs give, sorted.
func distinct(runs []*run, of func(*run) string) []string {
	seen := map[string]bool{}
	for _, r := range runs {
		seen[of(r)] = true
	}
	delete(seen, "")
	return slices.Sorted(maps.Keys(seen))
}
