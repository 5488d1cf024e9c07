package runner

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"hdf5lab/config"
	"hdf5lab/internal/record"
)

// launch returns the command as it is started: under the launcher, if it has ranks.
func launch(command record.Command, c config.Case, site record.Site) record.Command {
	if command.Ranks == 0 {
		return command
	}
	argv := launcher(c, site, command.Ranks)
	// env(1) reaches the ranks under every launcher, and keeps a preloaded library out of the launcher itself.
	if len(command.Env) > 0 {
		argv = append(append(argv, "env"), assignments(command.Env)...)
	}
	command.Argv, command.Env = append(argv, command.Argv...), nil
	if site.Library.IsOpenMPI() && os.Geteuid() == 0 {
		command.Env = map[string]string{"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
	}
	return command
}

func launcher(c config.Case, site record.Site, ranks int64) []string {
	count := strconv.FormatInt(ranks, 10)
	if c.Launcher != "auto" {
		words := c.LauncherArgv()
		for i := range words {
			words[i] = strings.ReplaceAll(words[i], "{ranks}", count)
		}
		return words
	}
	argv := []string{cmp.Or(site.Tools["mpiexec"], "mpiexec"), "-n", count}
	if site.Library.IsOpenMPI() && ranks > site.Slots {
		argv = append(argv, "--oversubscribe")
	}
	return argv
}

func assignments(env map[string]string) []string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		words = append(words, name+"="+env[name])
	}
	return words
}

// CommandLine returns a command as a shell would take it.
func CommandLine(command record.Command) string {
	if len(command.Env) == 0 {
		return shellquote.Join(command.Argv...)
	}
	return shellquote.Join(slices.Concat([]string{"env"}, assignments(command.Env), command.Argv)...)
}

// script is command.sh, with which a person repeats the run.
func script(commands []record.Command, inputs map[string]string) string {
	lines := []string{"#!/bin/sh", "# Repeats this run. Start it in an empty directory on the file system to measure."}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		lines = append(lines, `cp "$(dirname "$0")"/`+shellquote.Join(name)+" .")
	}
	for _, command := range commands {
		switch {
		case command.Dir == "":
			lines = append(lines, CommandLine(command))
		case filepath.IsAbs(command.Dir):
			lines = append(lines, "(cd "+shellquote.Join(command.Dir)+" && "+CommandLine(command)+")")
		default:
			lines = append(lines, `(cd "$(dirname "$0")"/../../`+shellquote.Join(command.Dir)+" && "+CommandLine(command)+")")
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
