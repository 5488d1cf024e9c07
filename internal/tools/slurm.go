package tools

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
)

var cpuGroup = regexp.MustCompile(`(\d+)(?:\(x(\d+)\))?`)

// ParseCPUsPerNode reads SLURM_JOB_CPUS_PER_NODE, such as 72(x2),36.
func ParseCPUsPerNode(text string) (nodes, cpus int64) {
	for _, group := range cpuGroup.FindAllStringSubmatch(text, -1) {
		each, _ := strconv.ParseInt(group[1], 10, 64)
		count, _ := strconv.ParseInt(group[2], 10, 64) // none means one node
		nodes += max(1, count)
		cpus += max(1, count) * each
	}
	return nodes, cpus
}

// SrunFor returns the start of the srun command for an MPI, given what srun --mpi=list prints.
// It returns nil if Slurm has no plugin for that MPI, whose ranks would then each start as a job of their own.
func SrunFor(mpi, pluginList string) []string {
	plugin := "pmi2"
	switch {
	case mpi == "" || IsCrayMPI(mpi):
		return []string{"srun"} // the site's default
	case IsIntelMPI(mpi):
		return nil // under srun it needs a PMI library that only the site can name
	case strings.HasPrefix(mpi, "Open MPI"):
		plugin = "pmix"
	}
	if !slices.Contains(strings.Fields(pluginList), plugin) {
		return nil
	}
	return []string{"srun", "--mpi=" + plugin}
}

// BatchLog is the file in the lab that gets a job's output; Slurm puts the job's number for %j.
const BatchLog = "slurm-%j.out"

var memoryOption = regexp.MustCompile(`^--mem(-per-[a-z]+)?(=|$)`)

// BatchScript returns a script that runs one command. It asks for whole nodes, since other jobs on them
// would disturb the measurement.
func BatchScript(c config.Case, nodes int64, argv []string) string {
	options := []string{
		"--job-name=hdf5lab", "--output=" + BatchLog, fmt.Sprint("--nodes=", nodes), "--exclusive",
		fmt.Sprint("--time=", int64(math.Ceil(c.Time.Minutes()))),
	}
	if c.Account != "" {
		options = append(options, "--account="+c.Account)
	}
	if c.Partition != "" {
		options = append(options, "--partition="+c.Partition)
	}
	// --exclusive gives all of a node's processors, but only the partition's default of its memory.
	if !slices.ContainsFunc(config.Words(c.Sbatch), memoryOption.MatchString) {
		options = append(options, "--mem=0")
	}
	script := "#!/bin/sh\n"
	for _, option := range append(options, config.Words(c.Sbatch)...) {
		script += "#SBATCH " + directive(option) + "\n"
	}
	return script + "exec " + usertext.ShellLine(argv...) + "\n"
}

// directive quotes an option for sbatch. Unlike a shell, sbatch treats a backslash as an escape inside any
// quotes, and an unquoted # as the start of a comment anywhere in a word.
func directive(option string) string {
	if !strings.ContainsAny(option, " \t\"'\\#") {
		return option
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(option) + `"`
}
