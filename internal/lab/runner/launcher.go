package runner

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/tools"
)

// launch returns the command as it is started: under the launcher, if it has ranks.
func launch(command store.Command, c config.Case, site store.Site) store.Command {
	if command.Ranks == 0 {
		return command
	}
	argv := launcher(c, site, command.Ranks)
	// env(1) sets the variables in the ranks under every launcher, and keeps a preloaded library out of the launcher.
	if len(command.Env) > 0 {
		argv = append(append(argv, "env"), assignments(command.Env)...)
	}
	command.Argv = append(argv, command.Argv...)
	command.Env = nil
	switch {
	case site.Job.Srun != nil:
		command.Env = map[string]string{overlapVariable: "1"}
	case site.Library.IsOpenMPI() && os.Geteuid() == 0:
		command.Env = map[string]string{"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
	case tools.IsIntelMPI(site.Library.MPI) && site.Job.Nodes > 0:
		command.Env = map[string]string{"I_MPI_JOB_RESPECT_PROCESS_PLACEMENT": "0"} // or it may ignore -ppn
	}
	return command
}

func launcher(c config.Case, site store.Site, ranks int64) []string {
	nodes := c.NodesOf(ranks, site.Job.Nodes)
	perNode := min(ranks, cmp.Or(c.RanksPerNode, (ranks+nodes-1)/nodes))
	crowded := ranks > nodes*site.Cores
	var words []string
	switch placed := c.RanksPerNode > 0 || nodes > 1; {
	case c.Launcher != "auto":
		words = config.Words(c.Launcher)
	case site.Job.Srun != nil:
		words = slices.Concat(site.Job.Srun,
			[]string{"--nodes={nodes}", "--ntasks={ranks}", "--kill-on-bad-exit=1", "--export=ALL"},
			when(c.RanksPerNode > 0, "--ntasks-per-node={ranks-per-node}"), when(crowded, "--overcommit"))
	case site.Library.IsOpenMPI():
		words = slices.Concat(mpiexec(site),
			when(placed, "--map-by", "ppr:{ranks-per-node}:node"), when(crowded, "--oversubscribe"))
	default:
		words = slices.Concat(mpiexec(site), when(placed, "-ppn", "{ranks-per-node}"))
	}
	fill := strings.NewReplacer(
		"{ranks}", fmt.Sprint(ranks), "{nodes}", fmt.Sprint(nodes), "{ranks-per-node}", fmt.Sprint(perNode))
	for i := range words {
		words[i] = fill.Replace(words[i])
	}
	return words
}

func mpiexec(site store.Site) []string {
	return []string{cmp.Or(site.Tools["mpiexec"], "mpiexec"), "-n", "{ranks}"}
}

func when(condition bool, words ...string) []string {
	if condition {
		return words
	}
	return nil
}

func assignments(env map[string]string) []string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		words = append(words, name+"="+env[name])
	}
	return words
}

// CommandLine returns a command as a shell would take it.
func CommandLine(command store.Command) string {
	if len(command.Env) == 0 {
		return usertext.ShellLine(command.Argv...)
	}
	return usertext.ShellLine(slices.Concat([]string{"env"}, assignments(command.Env), command.Argv)...)
}

// script returns the text of command.sh, with which a person can repeat the run.
func script(commands []store.Command, trial store.Trial) string {
	if trial.ByHand != nil {
		return strings.Join(append([]string{"#!/bin/sh"}, trial.ByHand...), "\n") + "\n"
	}
	lines := []string{"#!/bin/sh", "# Repeats this run. Start it in an empty directory on the file system to measure."}
	if trial.Costly {
		lines = append(lines, "# Started by hand, the run is real: your program changes your files, and no copy is kept.")
	}
	if trial.Guard.Replaced != nil {
		lines = append(lines, "# This run was of a patched copy. To repeat it, apply the lab's patch first.")
	}
	for _, name := range slices.Sorted(maps.Keys(trial.Inputs)) {
		lines = append(lines, `cp "$(dirname "$0")"/`+usertext.ShellLine(name)+" .")
	}
	for _, command := range commands {
		line := CommandLine(command)
		if command.Dir != "" {
			line = "(cd " + fromRun(command.Dir) + " && " + line + ")"
		}
		if command.Stdin != "" {
			line += " < " + fromRun(command.Stdin)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n") + "\n"
}

// ReplayByHand returns the lines of command.sh that replay a trace with some changes, in the current directory.
func ReplayByHand(trace string, changes []string) []string {
	self, _ := os.Executable() // without it, the one on PATH serves
	return []string{
		"# Replays the whole trace with this run's settings. Start it on the file system to measure.",
		"exec " + usertext.ShellLine(cmp.Or(self, "hdf5lab"), "replay") + " " + fromRun(trace) + " " +
			usertext.ShellLine(append(changes, "scratch=.")...),
	}
}

// fromRun returns a path of lab.ini as a word of command.sh, which lies two levels below the lab.
func fromRun(path string) string {
	if filepath.IsAbs(path) {
		return usertext.ShellLine(path)
	}
	return `"$(dirname "$0")"/../../` + usertext.ShellLine(path)
}
