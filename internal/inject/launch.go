package inject

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/usertext"
)

// These files are in the directory that HDF5LAB_OBSERVE names: the summary of the trace there, and the digest program's
// list.
const ObservedFile, WrittenFile = "observed.jsonl", "written"

// Preloaded reports whether a knob reaches a program through the library, and not through the environment.
func Preloaded(key string) bool {
	setting, _ := config.Lookup(key) // an unknown key has no role
	_, pattern := config.CutPattern(key)
	return setting.Role == config.Knob && setting.AppliesTo() != "benchmark" &&
		(pattern != "" || !strings.Contains(key, "."))
}

// AnyInput, added to the knobs, has the library leave the chunks of a dataset alone if its filter may be lossy.
const AnyInput = "any-input=true"

// Knobs returns the value of HDF5LAB_KNOBS for the knobs that a case names.
func Knobs(c config.Case) string {
	var words []string
	for _, key := range c.Keys() {
		if Preloaded(key) && c.Names(key) && c.Text(key) != "default" {
			words = append(words, key+"="+c.Text(key))
		}
	}
	return strings.Join(words, " ")
}

// Loading returns the values to prepend to the dynamic loader's variables. LD_PRELOAD cannot hold a path with a space.
func (k Kit) Loading() map[string]string {
	if strings.Contains(string(k), " ") {
		return map[string]string{"LD_PRELOAD": libraryName, "LD_LIBRARY_PATH": string(k)}
	}
	return map[string]string{"LD_PRELOAD": k.Library()}
}

const noSample = "no-sample=true"

// Prepended returns the loader's variables with the library in front of what they hold, in env or in this process.
func (k Kit) Prepended(env map[string]string) map[string]string {
	all := k.Loading()
	for name, value := range all {
		all[name] = strings.TrimSuffix(value+":"+cmp.Or(env[name], os.Getenv(name)), ":")
	}
	return all
}

// Recording returns the variables under which a program leaves its trace in a directory.
func Recording(k Kit, dir string, withoutSample bool) map[string]string {
	env := k.Prepended(nil)
	env["HDF5LAB_OBSERVE"] = dir
	if withoutSample {
		env["HDF5LAB_KNOBS"] = strings.TrimSpace(os.Getenv("HDF5LAB_KNOBS") + " " + noSample)
	}
	return env
}

// A Launch is one observed start of a program.
type Launch struct {
	Kit       Kit
	Case      config.Case
	Directory string
	// Argv is the program with its arguments. Replays: it is the replayer, which may change no file outside scratch.
	Argv    []string
	Replays bool
	// Env is for the program alone. Files are variables too, whose values name files in the run's scratch directory.
	Env, Files map[string]string
}

// Script returns a shell script that each rank starts in the scratch directory, and that ends by executing the program.
// The arguments are written into the script, so that no launcher interprets one of them, such as a colon, itself.
func (l Launch) Script() string {
	lines := []string{"#!/bin/sh", `here=$(pwd)`, "cd " + usertext.ShellLine(l.Directory) + " || exit"}
	export := func(variables map[string]string, format string) {
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			lines = append(lines, fmt.Sprintf(format, name, usertext.ShellLine(variables[name])))
		}
	}
	export(l.Env, "export %s=%s")
	// Python orders its sets anew in each process, and xarray writes attributes in that order.
	lines = append(lines, `export PYTHONHASHSEED="${PYTHONHASHSEED:-0}"`)
	export(l.Files, `export %s="$here"/%s`)
	export(l.Kit.Loading(), `export %[1]s=%[2]s"${%[1]s:+:$%[1]s}"`)
	knobs := strings.TrimSpace(fmt.Sprintf("%s sync=%t cold-read=%t", Knobs(l.Case), l.Case.Sync, l.Case.ColdRead))
	if l.Replays {
		knobs += " confined=true " + noSample
	}
	lines = append(lines,
		`export HDF5LAB_OBSERVE="$here" HDF5LAB_KNOBS=`+usertext.ShellLine(knobs),
		"exec "+usertext.ShellLine(l.Argv...))
	return strings.Join(lines, "\n") + "\n"
}
