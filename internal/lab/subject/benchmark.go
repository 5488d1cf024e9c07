package subject

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"hdf5lab"
	"hdf5lab/config"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/tools"
)

// benchmark is hdf5_iotest.
type benchmark struct{}

const caseFile, resultFile = "case.ini", "result.json"

// DescribeCommand prints the libraries that the benchmark is linked with, in a run that describes them.
const DescribeCommand = "libraries"

func (benchmark) Kind() string { return "benchmark" }

func (benchmark) Traits(config.Case) Traits {
	return Traits{
		Scope: "benchmark", Medium: OnBenchmark, Tools: []string{tools.Benchmark, "mpiexec"}, Notebook: hdf5lab.Notebook,
		Search: tuner.Thorough,
	}
}

func (benchmark) Survey(ctx context.Context, _ config.Case, _ string, paths map[string]string) (store.Site, error) {
	return runner.Survey(ctx, paths)
}

func (benchmark) Obstacles(config.Case, Place) []config.Refusal { return nil }

func (b benchmark) Trial(label string, c config.Case, at Place, with Instrument) store.Trial {
	c = b.adapt(c, at.Site.Library, with)
	c.CSVFile = cmp.Or(c.CSVFile, "hdf5_iotest.csv")
	trial := store.Trial{
		Purpose: store.Purpose{Kind: cmp.Or(with.Kind, b.Kind())}, Label: label, Case: c,
		Inputs: map[string]string{caseFile: c.INI()}, Keep: []string{resultFile, "*.[cC][sS][vV]"},
		DiskBytes: c.Benchmark().DiskBytes(), RankMemoryBytes: c.Benchmark().RankMemoryBytes(),
	}
	ranks := store.Command{Name: tools.Benchmark, Ranks: c.Ranks(), Env: c.Environment()}
	ranks.Argv = []string{at.Tool(tools.Benchmark)}
	if p := with.Profiler; p != nil {
		if p.Sampler != "" {
			ranks.Argv = append(ranks.Argv, "--gperftools", p.Sampler)
		}
		ranks.Argv = append(ranks.Argv, "--profiled")
		maps.Copy(ranks.Env, p.Env)
		maps.Copy(ranks.Env, p.Files)
		trial.Keep = nil
	}
	ranks.Argv = append(ranks.Argv, "--exact", "--details", resultFile, caseFile)
	trial.Commands = append(at.Striping(c), ranks)
	if with.Inspect != nil {
		inspect := *with.Inspect
		inspect.Argv = append(slices.Clone(inspect.Argv), c.Benchmark().FileName(1, 0))
		trial.Commands = append(trial.Commands, inspect)
	}
	if with.Describe {
		argv := []string{at.Tool(tools.Benchmark), "--describe"}
		trial.Commands = append(trial.Commands, store.Command{Name: DescribeCommand, Argv: argv})
	}
	return trial
}

// adapt returns the case with the settings that an instrument needs.
func (benchmark) adapt(c config.Case, lib config.Library, with Instrument) config.Case {
	switch {
	case with.Describe:
		return describingCase(c)
	case with.Inspect != nil:
		quick, _ := c.WithAll(map[string]string{"sync": "false", "cold-read": "false", "verify": "false", "delay": "0"})
		quick.HDF5File = "baseline.h5"
		if c.Benchmark().Filtered() {
			quick.Verify = c.Verify // it chooses the data, and so the size of the file
		}
		return quick
	case with.Verify:
		if verified, _ := c.With("verify", "true"); len(verified.Refusals(lib)) == 0 {
			return verified
		}
	}
	return c
}

// describingCase keeps only the settings that the environment depends on, so that a change of the others does not make
// its run stale. It opens a file, since only that shows which MPI-IO layer takes it.
func describingCase(c config.Case) config.Case {
	keys := []string{"scratch", "launcher", "timeout"}
	for name := range c.Family("mca.") {
		keys = append(keys, "mca."+name)
	}
	tiny, _ := config.Default().Like(c, keys...).WithAll(
		map[string]string{"steps": "1", "arrays": "1", "single-process": "mpi-io-uni"})
	return tiny
}

// Striping returns the command that stripes the run's scratch directory, if the case asks for one.
func (p Place) Striping(c config.Case) []store.Command {
	args := tools.SetStripeArgs(c, p.Site.Layouts[c.Scratch], ".")
	if args == nil {
		return nil
	}
	return []store.Command{{Name: "lfs", Argv: append([]string{p.Tool("lfs")}, args...)}}
}

// Scaled keeps the tile under weak scaling, and the whole array under strong scaling.
func (benchmark) Scaled(base config.Case, scaling string, ranks int64) config.Case {
	c := base
	c.Scaling = scaling
	c.Rows, c.Columns = base.Benchmark().Tile()
	if scaling == "strong" {
		c.Rows, c.Columns = c.Rows*base.ProcessRows, c.Columns*base.ProcessColumns
	}
	c.ProcessRows, c.ProcessColumns = gridLike(base, ranks)
	c.IdleRanks = base.IdleRanks * ranks / base.Ranks()
	if base.FileGroups > 1 {
		c.FileGroups = max(1, ranks/base.Benchmark().FileRanks())
	}
	return c
}

// gridLike splits the arrays along the dimensions that a case splits, and by rows if it splits none.
func gridLike(c config.Case, ranks int64) (rows, columns int64) {
	switch {
	case ranks == c.Ranks():
		return c.ProcessRows, c.ProcessColumns
	case c.ProcessColumns == 1:
		return ranks, 1
	case c.ProcessRows == 1:
		return 1, ranks
	}
	for n := int64(1); n*n <= ranks; n++ {
		if ranks%n == 0 {
			rows = n
		}
	}
	return rows, ranks / rows
}

// Deploy leaves out the knobs that only the benchmark has, and those that are safe only for a program that was seen to
// allow them.
func (b benchmark) Deploy(c config.Case, _ []string) (config.Case, string) {
	var left []string
	for _, key := range c.Keys() {
		setting, _ := config.Lookup(key) // a case holds known keys only
		if c.Names(key) && setting.Role == config.Knob && (setting.AppliesTo() == b.Kind() || !safeForAnyProgram(key)) {
			left = append(left, key)
		}
	}
	if left == nil {
		return c, ""
	}
	return c.Like(config.Default(), left...), "These were measured on the benchmark, " +
		"and are not applied to a program that was never observed: " + strings.Join(left, ", ") + "."
}
