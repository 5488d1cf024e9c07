package subject

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/tools/result"
)

// BenchmarkResult reads the benchmark's full result of a run. It is not kept in memory, since it grows with the ranks.
func BenchmarkResult(r *evidence.Run) (*result.Result, error) {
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

func benchmarkErrors(r *evidence.Run) string {
	return r.Excerpt(tools.Benchmark+".err", evidence.ExcerptBytes)
}

func (benchmark) Read(r *evidence.Run) error {
	full, err := BenchmarkResult(r)
	if errors.Is(err, os.ErrNotExist) {
		// A launcher may report success although its ranks gave up.
		return errors.New(cmp.Or(evidence.Cause("", benchmarkErrors(r)), resultFile+" is missing"))
	} else if err != nil {
		return err
	}
	r.SetTransfers(tools.Measurement{
		Write: &tools.Transfer{Bytes: float64(full.Write.PayloadBytes), Seconds: full.Write.Seconds},
		Read:  &tools.Transfer{Bytes: float64(full.Read.PayloadBytes), Seconds: full.Read.Seconds},
	})
	r.Metrics[evidence.WallS] = full.WallS
	r.Metrics[evidence.FileBytes] = float64(full.FileBytes)
	r.Policy = evidence.Policy{Timed: true, Durable: full.Durable, Cold: full.Cold && r.Mount.CanEvict()}
	// However often the ranks read the data, the storage has to deliver it only once.
	r.Stored.Written = atMost(float64(full.Write.PayloadBytes), float64(full.FileBytes))
	r.Stored.Read = r.Stored.Written
	r.SetPlacement(benchmarkHosts(full))
	o := benchmarkObservation{r}
	r.Observation, r.Profile = o, o.profile
	return nil
}

// atMost lowers the payload to what compression or a cache left of it. A limit of 0 was not measured.
func atMost(payload, limit float64) float64 {
	if limit > 0 {
		return min(payload, limit)
	}
	return payload
}

func benchmarkHosts(full *result.Result) (hosts []string) {
	for _, rank := range full.Ranks {
		hosts = append(hosts, rank.Host)
	}
	return hosts
}

// ChangedData looks for the benchmark's own mark, since launchers do not pass a rank's exit status on.
func (benchmark) ChangedData(r *evidence.Run) bool {
	return strings.Contains(benchmarkErrors(r), result.VerifyFailed)
}

type benchmarkObservation struct{ run *evidence.Run }

func (o benchmarkObservation) profile() (*profile.Profile, error) {
	full, err := BenchmarkResult(o.run)
	if err != nil {
		return nil, err
	}
	return profile.FromBenchmark(full, o.run.Case, o.run.Site.Layouts[o.run.Case.Scratch]), nil
}

func (o benchmarkObservation) Summary() string {
	return fmt.Sprintf("write %s, read %s",
		units.Seconds(o.run.Seconds(evidence.Write)), units.Seconds(o.run.Seconds(evidence.Read)))
}

func (o benchmarkObservation) Effects(keys []string) (effects []result.Effect) {
	if len(keys) == 0 {
		return nil
	}
	full, err := BenchmarkResult(o.run)
	if err != nil {
		return nil // the file was readable when the run was loaded
	}
	for _, key := range keys {
		effects = append(effects, full.Effect(o.run.Case, key))
	}
	return effects
}

var driverNames = map[string]string{"mpi-io-uni": "MPI-IO", "posix": "POSIX"}

func (o benchmarkObservation) Conditions() []evidence.Condition {
	full, err := BenchmarkResult(o.run)
	if err != nil {
		return nil // the file was readable when the run was loaded
	}
	driver, chunk := full.InForce["single-process"], "none"
	if shape := o.run.Case.Benchmark().ChunkShape(); shape != nil {
		chunk = units.Extents(shape)
	}
	return []evidence.Condition{
		{Name: "the file driver", Value: cmp.Or(driverNames[driver], driver), Key: "single-process"},
		{Name: "the MPI-IO layer", Value: full.Layer, Key: "mca.io"},
		{Name: "the mode of the writes", Value: transferMode(full.Write), Key: "mpi-io"},
		{Name: "the mode of the reads", Value: transferMode(full.Read), Key: "mpi-io"},
		{Name: "the chunk shape", Value: chunk, Key: "chunk"},
		{Name: "the allocation time", Value: full.InForce["allocation-time"], Key: "allocation-time"},
	}
}

// transferMode is how transfers really ran, whatever was asked for.
func transferMode(p result.Phase) string {
	switch p.SampledCollective {
	case 0:
		return "independent"
	case p.Sampled:
		return "collective"
	}
	return "partly collective"
}

func (o benchmarkObservation) Hazard(to config.Case) *evidence.Hazard {
	return firstHazard(o.run.Case, to, func(row knob, _ string) string {
		if row.benchmarkHazard == nil {
			return ""
		}
		return row.benchmarkHazard(to)
	})
}

// Pointless is always false: the settings table knows when a knob has no effect on the benchmark.
func (benchmarkObservation) Pointless(config.Case) bool { return false }

// Compare has nothing to do: the benchmark checks its own data in the warm-up, and fails if that is wrong.
func (benchmarkObservation) Compare(evidence.Runs) evidence.OutputComparison {
	return evidence.OutputComparison{State: evidence.Equal}
}

// Footprint is empty, since the benchmark writes in scratch alone.
func (benchmarkObservation) Footprint(store.Site) evidence.Footprint { return evidence.Footprint{} }

// MPIIOLayer names the MPI-IO implementation that a describing run met, or returns "" if it opened no file.
func MPIIOLayer(r *evidence.Run) string {
	full, err := BenchmarkResult(r)
	if err != nil {
		return ""
	}
	return cmp.Or(full.Layer, CannotTell)
}

// CannotTell stands for a fact that the MPI has no call to ask for.
const CannotTell = "this MPI cannot tell"

func (benchmarkObservation) Adoption() evidence.Adoption { return evidence.Adoption{} }
