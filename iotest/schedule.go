package iotest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/usertext"
)

// A scheduled case keeps its number even if others are skipped or not chosen.
type scheduled struct {
	config.Case
	number int
	chosen bool
	// skipped is the reason why the case cannot run.
	skipped string
}

// labOnlyKeys are applied by hdf5lab, not by the benchmark. They are refused here, so that none is silently ignored.
var labOnlyKeys = []string{"stripe-count", "stripe-size", "scratch", "launcher", "repeats", "timeout"}

// schedule lists the cases, or every reason why the launch as a whole cannot run. All ranks get the same answer.
func (j *job) schedule(section config.Section, threaded bool) ([]scheduled, error) {
	given := section.First()
	cases := []config.Case{given}
	if !j.options.Exact {
		cases = section.IotestCases()
	}
	refusals := j.launchRefusals(section, len(cases), threaded)
	var all []scheduled
	var ofCases []config.Refusal
	for i, c := range cases {
		s := scheduled{Case: c, number: i + 1, chosen: given.OneCase == 0 || given.OneCase == int64(i+1)}
		if found := c.Refusals(j.library); len(found) > 0 {
			s.skipped = found[0].Reason
			if s.chosen && ofCases == nil {
				ofCases = found
			}
		}
		all = append(all, s)
	}
	if !slices.ContainsFunc(all, scheduled.runs) {
		refusals = append(refusals, ofCases...)
	}
	var problems usertext.Problems
	for _, refusal := range refusals {
		problems = append(problems, section.ProblemOf(refusal))
	}
	return all, problems.Err()
}

func (s scheduled) runs() bool { return s.chosen && s.skipped == "" }

func (j *job) launchRefusals(section config.Section, cases int, threaded bool) []config.Refusal {
	var refusals []config.Refusal
	refuse := func(broken bool, key, format string, args ...any) {
		if broken {
			refusals = append(refusals, config.Refusal{Keys: []string{key}, Reason: fmt.Sprintf(format, args...)})
		}
	}
	c := section.First()
	remedy := fmt.Sprintf("start it with `mpiexec -n %d`, or change the grid", c.Ranks())
	if j.world.Size == 1 {
		remedy += fmt.Sprintf(". If you did, that mpiexec does not belong to %s", j.library.MPI)
	}
	refuse(c.Ranks() != int64(j.world.Size), "process-columns",
		"the %dx%d grid needs %d ranks, and this job has %d; %s",
		c.ProcessRows, c.ProcessColumns, c.Ranks(), j.world.Size, remedy)
	refuse(c.OneCase > int64(cases), "one-case", "one-case = %d, but the cases run from 1 to %d", c.OneCase, cases)
	refuse(c.Restart && c.CSVFile == "", "restart", "restart needs csv-file, to see what is done")
	refuse(c.HDF5File == "", "hdf5-file", "hdf5-file is empty; give a file name")
	refuse(c.Subfiling && !threaded, "subfiling",
		"subfiling needs MPI_THREAD_MULTIPLE, which %s does not provide here", j.library.MPI)
	refuse(sameFile(c.HDF5File, c.CSVFile) || sameFile(c.HDF5File, j.options.INIFile), "hdf5-file",
		"hdf5-file = %s would overwrite the CSV or the INI file; give it a name of its own", c.HDF5File)
	refuse(sameFile(c.CSVFile, j.options.INIFile), "csv-file",
		"csv-file = %s would overwrite the INI file; give it a name of its own", c.CSVFile)
	for _, key := range labOnlyKeys {
		refuse(c.Names(key) && !j.options.Exact, key,
			"%s works only in a lab; remove it, or run `hdf5lab init --from %s`", key, j.options.INIFile)
	}
	for _, key := range section.SweptKeys() {
		refuse(j.options.Exact, key, "--exact runs one case, but %s has several values", key)
	}
	return refusals
}

func sameFile(a, b string) bool {
	a, errA := filepath.Abs(a)
	b, errB := filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// checkEnvironment fails on a rank that could not read the INI file before MPI started.
func checkEnvironment(c config.Case) error {
	for name, value := range c.Environment() {
		if os.Getenv(name) != value {
			return fmt.Errorf("%s did not reach every rank; put the INI file where all nodes can read it", name)
		}
	}
	return nil
}

// checkRoom refuses, on each node, a case that does not fit its disk or memory. All ranks must call it.
func (j *job) checkRoom(section config.Section, cases []scheduled) error {
	node := j.world.OnNode()
	defer node.Free()
	if node.Rank != 0 {
		return nil
	}
	given := section.First()
	path := localPath(given, given.HDF5File)
	if err := host.CheckWritable(filepath.Dir(path)); err != nil {
		return section.ProblemOf(config.Refusal{Keys: []string{"hdf5-file"}, Reason: err.Error()})
	}
	var disk, memory float64
	for _, s := range cases {
		if s.runs() {
			// hdf5-iotest's own files align to 16 MiB, and count on a file system that keeps the holes free.
			disk = max(disk, s.Like(config.Default(), "alignment-increment").Benchmark().DiskBytes())
			memory = max(memory, s.Benchmark().RankMemoryBytes()*float64(node.Size))
		}
	}
	if old, err := os.Stat(path); err == nil && old.IsDir() {
		return section.ProblemOf(config.Refusal{
			Keys: []string{"hdf5-file"}, Reason: path + " is a directory; give a file name",
		})
	} else if !errors.Is(err, os.ErrNotExist) && old != nil {
		disk -= float64(old.Size())
	}
	if err := host.CheckRoom(filepath.Dir(path), disk, memory); err != nil {
		return section.ProblemOf(config.Refusal{Keys: []string{"steps", "arrays"}, Reason: err.Error()})
	}
	return nil
}
