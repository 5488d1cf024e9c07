package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
)

const starterHead = `# What to measure. Every section inherits [DEFAULT]; [baseline] is the reference.
# A comma list is a sweep, and sizes and times take units (4MiB, 500ms).
# "hdf5lab help settings" lists every key; "hdf5lab check" validates this file.

[DEFAULT]
`

const starterWorkload = `# Each step writes "arrays" arrays of doubles; ` +
	`each rank holds a tile of rows x columns of each.
steps = 4
arrays = 50
rows = 200
columns = 50
process-rows = 1
process-columns = %d
scaling = weak
`

// starterProcedure is in the order of the file. An imported file may have set any of these itself.
var starterProcedure = []struct{ key, text, comment string }{
	{"scratch", ".", "a directory on the file system to measure"},
	{"repeats", "6", "launches of each case; an interval needs 6"},
	{"sync", "true", "the write ends when the data is on storage"},
	{"cold-read", "true", "the read starts with an empty page cache"},
	{"verify", "true", "every value read is checked"},
}

const starterBatch = `
# For "hdf5lab submit", on a cluster with Slurm:
# account = my-project
# partition = debug
# nodes = 2
# time = 30m
`

const starterSections = starterBatch + `
[baseline]
# Settings that only the baseline has. Those that experiments should share belong in [DEFAULT].

[layouts]
dataset-rank = 2, 3, 4
layout = contiguous, chunked

# A section that no block of doit.md names is tested against the baseline in phase 3:
# [my-idea]
# mpi-io = collective

[search]
# goal = 2x                  ; or a time, a rate, or a share of the ceiling
# budget = 30m               ; or a number of runs
# layout = contiguous        ; one value fixes a knob, and a list gives its candidates

[vars]
# Values for doit.md: {{name}} in prose, $name in shell blocks.
application = a simulation that writes 2D arrays at every time step
`

// Starter returns a lab.ini whose workload is the built-in one on the given number of ranks.
func Starter(ranks int64) string {
	return starterHead + fmt.Sprintf(starterWorkload, ranks) + procedureLines(nil) + starterSections
}

// StarterFrom returns a lab.ini whose baseline is an hdf5-iotest file. Directories that the file
// names are taken from workDir, where hdf5-iotest would have been started.
func StarterFrom(imported Section, workDir string) (string, error) {
	c := imported.First()
	if c.OneCase > 0 {
		cases := imported.IotestCases()
		if c.OneCase > int64(len(cases)) {
			reason := fmt.Sprintf("one-case = %d, but the cases run from 1 to %d", c.OneCase, len(cases))
			return "", usertext.Problems{imported.ProblemOf(Refusal{[]string{"one-case"}, reason})}
		}
		c = cases[c.OneCase-1]
	}
	if c.Benchmark().Filtered() && !c.Names("layout") {
		c, _ = c.With("layout", "chunked")
	}
	if c.Benchmark().Filtered() && !c.Names("mpi-io") {
		c, _ = c.With("mpi-io", "collective")
	}
	if refusals := c.Refusals(Library{}); len(refusals) > 0 {
		return "", usertext.Problems{imported.ProblemOf(refusals[0])}
	}
	if dir := filepath.Dir(c.HDF5File); dir != "." {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(workDir, dir)
		}
		c, _ = c.With("scratch", dir)
	}
	c.HDF5File = filepath.Base(c.HDF5File)
	c.CSVFile = strings.TrimSuffix(filepath.Base(cmp.Or(c.CSVFile, "hdf5_iotest")), ".csv") + ".csv"

	var lines []string
	keys := slices.DeleteFunc(c.Keys(), func(key string) bool {
		return !c.Names(key) || key == "one-case" || key == "restart"
	})
	for _, key := range keys {
		lines = append(lines, c.Assignment(key)+"\n")
	}
	return starterHead + strings.Join(lines, "") + procedureLines(keys) + starterSections, nil
}

func procedureLines(alreadySet []string) string {
	text := "\n# How to measure.\n"
	for _, line := range starterProcedure {
		if !slices.Contains(alreadySet, line.key) {
			text += fmt.Sprintf("%-20s ; %s\n", line.key+" = "+line.text, line.comment)
		}
	}
	return text
}
