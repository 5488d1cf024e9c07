package phases

import (
	"cmp"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/inject"
	"hdf5lab/internal/record"
	"hdf5lab/internal/tools"
)

const benchmarkKind = "benchmark"

var benchmarkNeeds = []string{tools.Benchmark, "mpiexec"}

// workload is the trial that runs one case.
func (v *view) workload(label string, c config.Case) record.Trial {
	if c.Command != "" {
		return v.ownProgram(label, inject.Launch{Case: c})
	}
	return v.benchmark(label, c)
}

// benchmark is the trial of hdf5_iotest.
func (v *view) benchmark(label string, c config.Case) record.Trial {
	const caseFile = "case.ini"
	c.CSVFile = cmp.Or(c.CSVFile, "hdf5_iotest.csv")
	trial := record.Trial{
		Purpose: record.Purpose{Kind: benchmarkKind}, Label: label, Case: c,
		Inputs: map[string]string{caseFile: c.INI()}, Keep: []string{resultFile, "*.[cC][sS][vV]"},
		DiskBytes: c.DiskBytes(), RankMemoryBytes: c.RankMemoryBytes(),
	}
	trial.Commands = append(v.striping(c), record.Command{
		Name: tools.Benchmark, Ranks: c.Ranks(), Env: c.Environment(),
		Argv: []string{v.program(tools.Benchmark), "--exact", "--details", resultFile, caseFile},
	})
	return trial
}

// striping returns the command that stripes the run's scratch directory, if the case asks for one.
func (v *view) striping(c config.Case) []record.Command {
	if args := tools.SetStripeArgs(c, "."); args != nil {
		return []record.Command{{Name: "lfs", Argv: append([]string{v.program("lfs")}, args...)}}
	}
	return nil
}

// timed wants a case run as often as its repeats say.
func (v *view) timed(label string, c config.Case) want {
	return want{v.workload(label, c), int(c.Repeats)}
}

func (v *view) baselineWant() want { return v.timed("baseline", v.baseline) }

// reduced returns a case with nothing but some of the baseline's settings, so that a change of the others does not make its runs stale.
func (v *view) reduced(keys ...string) config.Case {
	return config.Default().Like(v.baseline, append(keys, "timeout")...)
}

// describe names a case by some of its settings.
func describe(c config.Case, keys []string) string {
	var parts []string
	for _, key := range keys {
		parts = append(parts, key+"="+c.Readable(key))
	}
	return strings.Join(parts, " ")
}
