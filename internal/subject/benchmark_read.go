package subject

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/evidence"
	"hdf5lab/internal/result"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/units"
)

// readResult reads the benchmark's full account of a run. It is never kept, since it grows with the ranks.
func readResult(r *evidence.Run) (*result.Result, error) {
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
	full, err := readResult(r)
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
	r.Policy = evidence.Policy{Timed: true, Durable: full.Durable, Cold: full.Cold}
	// However often the ranks read the data, the storage has to deliver it only once.
	r.Stored.Written = float64(full.Write.PayloadBytes)
	r.Stored.Read = r.Stored.Written
	r.SetPlacement(benchmarkHosts(full))
	o := benchmarkObservation{r}
	r.Observation, r.Profile = o, o.profile
	return nil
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

func (o benchmarkObservation) profile() (*diagnose.Profile, error) {
	full, err := readResult(o.run)
	if err != nil {
		return nil, err
	}
	return diagnose.FromBenchmark(full, o.run.Case), nil
}

func (o benchmarkObservation) Summary() string {
	return fmt.Sprintf("write %s, read %s",
		units.Seconds(o.run.Seconds(evidence.Write)), units.Seconds(o.run.Seconds(evidence.Read)))
}

func (o benchmarkObservation) Effects(keys []string) (effects []result.Effect) {
	if len(keys) == 0 {
		return nil
	}
	full, err := readResult(o.run)
	if err != nil {
		return nil // it could be read when the run was
	}
	for _, key := range keys {
		effects = append(effects, full.Effect(o.run.Case, key))
	}
	return effects
}

func (o benchmarkObservation) Hazard(to config.Case) string {
	return firstHazard(o.run.Case, to, func(row knob, _ string) string {
		if row.benchmarkHazard == nil {
			return ""
		}
		return row.benchmarkHazard(to)
	})
}

// Pointless is left to the settings table, which knows when a knob is idle in the benchmark.
func (benchmarkObservation) Pointless(config.Case) bool { return false }

// Compare has nothing to do: the benchmark checks its own data in the warm-up.
func (benchmarkObservation) Compare(evidence.Observation) evidence.OutputComparison {
	return evidence.OutputComparison{State: evidence.NotCompared}
}

// MPIIOLayer names the MPI-IO implementation that a describing run met, or returns "" if it opened no file.
func MPIIOLayer(r *evidence.Run) string {
	full, err := readResult(r)
	if err != nil {
		return ""
	}
	return cmp.Or(full.Layer, cannotTell)
}

const cannotTell = "this MPI cannot tell"
