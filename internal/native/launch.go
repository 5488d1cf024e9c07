package native

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hdf5lab/config"
)

// WrittenFile lists the HDF5 files that a run has written, for the digest program.
const WrittenFile = "written"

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
func (k Binaries) Loading() map[string]string {
	if strings.Contains(string(k), " ") {
		return map[string]string{"LD_PRELOAD": libraryName, "LD_LIBRARY_PATH": string(k)}
	}
	return map[string]string{"LD_PRELOAD": k.Library()}
}

const noSample = "no-sample=true"

// Prepended returns the loader's variables with the library in front of what they hold, in env or in this process.
func (k Binaries) Prepended(env map[string]string) map[string]string {
	all := k.Loading()
	for name, value := range all {
		all[name] = strings.TrimSuffix(value+":"+cmp.Or(env[name], os.Getenv(name)), ":")
	}
	return all
}

var setsPreload = regexp.MustCompile(`^((--export=(.*,)?)?LD_PRELOAD=)`)

// KeptIn adds the library to each LD_PRELOAD that env or a launcher sets in a command, which would otherwise drop it.
// Darshan is usually loaded in that way.
func (k Binaries) KeptIn(argv []string) []string {
	argv = slices.Clone(argv)
	starter, _, _ := strings.Cut(filepath.Base(argv[0]), ".")
	if !slices.Contains([]string{"env", "mpiexec", "mpirun", "srun"}, starter) {
		return argv
	}
	for i, word := range argv {
		if start := setsPreload.FindString(word); start != "" {
			argv[i] = start + k.Loading()["LD_PRELOAD"] + ":" + word[len(start):]
		}
	}
	return argv
}

// Recording returns the variables under which a program leaves its trace in a directory.
func Recording(k Binaries, dir string, withoutSample bool) map[string]string {
	env := k.Prepended(nil)
	env["HDF5LAB_OBSERVE"] = dir
	if withoutSample {
		env["HDF5LAB_KNOBS"] = strings.TrimSpace(os.Getenv("HDF5LAB_KNOBS") + " " + noSample)
	}
	return env
}

// A Launch is one start of a program.
type Launch struct {
	Binaries  Binaries
	Case      config.Case
	Directory string
	// Argv is the program with its arguments.
	Argv []string
	// NoSample keeps its data out of the trace. Unrecorded: it leaves no trace, and runs as it does plainly or under exec.
	NoSample, Unrecorded bool
	// Env is for the program alone. Files are variables too, whose values name files in the run's scratch directory.
	Env, Files map[string]string
}

// StartFile returns the text from which the Starter starts the program in each rank. csrc/start describes it.
func (l Launch) StartFile() string {
	var text strings.Builder
	escaper := strings.NewReplacer(`\`, `\\`, "\n", `\n`)
	add := func(word, rest string) { text.WriteString(word + " " + escaper.Replace(rest) + "\n") }
	addAll := func(word string, variables map[string]string) {
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			add(word, name+"="+variables[name])
		}
	}
	add("directory", l.Directory)
	addAll("set", l.Env)
	// Python orders its sets again in each process, and xarray writes attributes in that order.
	add("default", "PYTHONHASHSEED=0")
	addAll("here", l.Files)
	knobs := Knobs(l.Case)
	if !l.Unrecorded {
		add("here", "HDF5LAB_OBSERVE=")
		knobs += fmt.Sprintf(" sync=%t cold-read=%t", l.Case.Sync, l.Case.ColdRead)
	}
	if l.NoSample && !l.Unrecorded {
		knobs += " " + noSample
	}
	if knobs != "" {
		addAll("prepend", l.Binaries.Loading())
		add("set", "HDF5LAB_KNOBS="+strings.TrimSpace(knobs))
	}
	for _, argument := range l.Argv {
		add("argument", argument)
	}
	return text.String()
}
