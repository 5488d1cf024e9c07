package subject

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"hdf5lab"
	"hdf5lab/config"
	"hdf5lab/internal/advice"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/native"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/trace"
)

// program is the user's own program, under the preload library.
type program struct{}

// The commands of a program's run, and the file that it is started from.
const (
	programCommand = "program"
	digestCommand  = "digest"
	checkCommand   = "check"
	programScript  = "program.start"
)

// unrecordedParam marks a run that has left no trace on purpose.
const unrecordedParam = "unrecorded"

func (program) Kind() string { return "program" }

func (program) Traits(c config.Case) Traits {
	t := Traits{
		Scope: "program", Medium: OnProgram, Notebook: hdf5lab.ProgramNotebook, RunsProgram: true, Search: tuner.Frugal,
	}
	if c.ProgramRanks > 0 {
		t.Tools = []string{"mpiexec"}
	}
	t.ExecLine = execLine(c, usertext.ShellLine(c.Program().Argv()...))
	if c.Program().Stdin() != "" {
		t.ExecLine += " < " + usertext.ShellLine(c.Program().Stdin())
	}
	return t
}

func execLine(c config.Case, command string) string {
	if c.ProgramRanks > 0 {
		return fmt.Sprintf("hdf5lab exec -n %d -- %s", c.ProgramRanks, command)
	}
	return "hdf5lab exec -- " + command
}

func (program) Survey(ctx context.Context, c config.Case, dir string, paths map[string]string) (store.Site, error) {
	return runner.SurveyProgram(ctx, paths, c.Program().Argv(), c.Program().Stdin(), runner.InLab(dir, c.Directory))
}

func (program) Obstacles(c config.Case, at Place) []config.Refusal {
	if info, err := os.Stat(runner.InLab(at.LabDir, c.Directory)); err != nil || !info.IsDir() {
		return []config.Refusal{{Keys: []string{"directory"}, Reason: fmt.Sprintf(
			"directory = %s does not exist; name the one that the program starts in, relative to the lab", c.Directory)}}
	}
	if word := c.Program().ShellOperator(); word != "" {
		return []config.Refusal{{Keys: []string{"command"}, Reason: "no shell runs the command, so " + usertext.Quote(word) +
			" would be an argument; put the line in a script, or the word in quotes. Only one < FILE is understood"}}
	}
	if _, err := os.Stat(runner.InLab(at.LabDir, stdinOf(c))); err != nil && c.Prepare == "" {
		return []config.Refusal{{Keys: []string{"command"}, Reason: "its input " + usertext.Quote(c.Program().Stdin()) +
			" does not exist; name a file relative to the program's directory"}}
	}
	// The line of prepare may build the executable.
	if at.Site.Program.Digest == "" && c.Prepare == "" {
		return []config.Refusal{{Keys: []string{"command"}, Reason: usertext.Quote(c.Program().Argv()[0]) +
			" was not found, or is not executable; a program in its own directory needs ./ in front"}}
	}
	return nil
}

// stdinOf is the program's standard input, relative to the lab, or "".
func stdinOf(c config.Case) string {
	if c.Program().Stdin() == "" {
		return ""
	}
	return runner.InLab(c.Directory, c.Program().Stdin())
}

// onFirstFile runs its arguments on the first file that was written. In the list, each name ends with a zero byte.
const onFirstFile = `file=$(tr '\0' '\n' < ` + native.WrittenFile + ` | sed -n 1p); ` +
	`[ ! -f "$file" ] || exec "$@" "$file"`

func (p program) Trial(label string, c config.Case, at Place, with Instrument) store.Trial {
	t := store.Trial{Purpose: store.Purpose{Kind: cmp.Or(with.Kind, p.Kind())}, Label: label, Case: c}
	if with.Describe {
		// Its libraries are known only once it has run, and the benchmark's need not be the same.
		t.Case = describingCase(c)
		return t
	}
	t.Costly, t.Recording, t.NoSample = true, recordingFiles, at.NoSample
	t.Guard = store.Guard{
		Command: programCommand, Directory: c.Directory, Arguments: c.Program().Argv()[1:], Launches: c.ProgramRanks > 0,
	}
	launch := newLaunch(c, at, with.Profiler)
	// Each command sees the files as the program does.
	guarded := func(argv ...string) []string { return append([]string{launch.Binaries.Starter()}, argv...) }
	addShell := func(name, line string, always bool) {
		if line != "" {
			argv := guarded("-C", launch.Directory, "--", "sh", "-c", line)
			t.Commands = append(t.Commands, store.Command{Name: name, Argv: argv, Always: always})
		}
	}
	if with.Patch != nil {
		t.Guard.Replaced = with.Patch.Contents()
	}
	if with.Builds {
		addShell("build", c.Build, false)
	}
	addShell("prepare", c.Prepare, false)
	launch.Unrecorded = with.UnrecordedLike != nil
	addObserved(&t, launch, stdinOf(c))
	if like := with.UnrecordedLike; like != nil {
		t.Params, t.Observed = map[string]string{unrecordedParam: "true"}, ""
		t.Prepare = func(scratch, _ string) error {
			list, _ := like.Read(librariesFile) // without it, the digest program takes the system's HDF5
			return linkLibraries(scratch, string(list))
		}
	}
	// The digest program takes no file lock, since that would make the user's other programs fail to open the output.
	digestEnv := map[string]string{}
	maps.Copy(digestEnv, c.Family("env."))
	digestEnv["HDF5_USE_FILE_LOCKING"] = "FALSE"
	digest := append(guarded("--", launch.Binaries.Digest(), native.WrittenFile), comparedParts(c)...)
	t.Commands = append(t.Commands, store.Command{Name: digestCommand, Env: digestEnv, Argv: digest, Optional: true})
	if with.Kind != "" {
		t.Keep, t.Recording = nil, nil
	}
	// The inspection comes while the output is still there.
	if with.Inspect != nil {
		argv := append(guarded("--", "sh", "-c", onFirstFile, "sh"), with.Inspect.Argv...)
		t.Commands = append(t.Commands, store.Command{Name: with.Inspect.Name, Argv: argv})
	}
	addShell(checkCommand, c.Check, false)
	addShell("cleanup", c.Cleanup, true)
	return t
}

// addObserved adds the command that starts a program under the library, and the summing up of its trace.
func addObserved(t *store.Trial, launch native.Launch, stdin string) {
	c := t.Case
	t.Inputs = map[string]string{}
	t.Keep = []string{profile.ObservedFile, evidence.PlacesFile, trace.ExcerptsFile, librariesFile}
	if hints := advice.HintsFile(c); hints != "" {
		t.Inputs["hints"], launch.Files["ROMIO_HINTS"] = hints, "hints"
		inherit := []string{"sh", "-c", advice.InheritHints("hints")}
		t.Commands = append(t.Commands, store.Command{Name: "hints", Env: c.Family("env."), Argv: inherit})
	}
	t.Inputs[programScript] = launch.StartFile()
	t.Commands = append(t.Commands, store.Command{
		Name: programCommand, Ranks: c.ProgramRanks, Env: c.Environment(), Stdin: stdin,
		Argv: []string{launch.Binaries.Starter(), "-f", programScript},
	})
	t.Observed = programCommand
	t.Collect = func(scratch string, started time.Time, exit store.Exit) error {
		directory, _ := filepath.EvalSymlinks(launch.Directory) // without it, no path is shortened
		header := trace.Header{
			Command: launch.Argv, Directory: directory, Started: started.UTC(), Seconds: exit.Seconds - exit.CopyingS,
			Settings: settingsOf(c),
		}
		if c.Trace == "" {
			header.Rates = host.MeasureRates(scratch)
		}
		return collect(scratch, header, launch.NoSample)
	}
}

// Replayed keeps the command in the case. That tells the replay that its fix will be checked on the program.
func (program) Replayed(c config.Case, r *evidence.Run) (config.Case, bool) {
	c, _ = c.With("trace", filepath.Join(store.DirName, r.ID)) // any path will do
	return c, r.Recorded
}

func newLaunch(c config.Case, at Place, profiler *Profiler) native.Launch {
	launch := native.Launch{
		Binaries: native.Binaries(at.Tool(tools.Preload)), Case: c, Argv: c.Program().Argv(),
		Directory: runner.InLab(at.LabDir, c.Directory),
		Env:       map[string]string{}, Files: map[string]string{}, NoSample: at.NoSample,
	}
	if hints := c.Family("hint."); len(hints) > 0 {
		// Only the program's run tells whether its MPI is Cray's, and the others ignore the variable.
		inherited := cmp.Or(c.Family("env.")[tools.CrayHintsVariable], at.Site.Variables[tools.CrayHintsVariable])
		launch.Env[tools.CrayHintsVariable] = tools.CrayHints(inherited, hints)
	}
	if profiler != nil {
		maps.Copy(launch.Env, profiler.Env)
		maps.Copy(launch.Files, profiler.Files)
		if c.ProgramRanks == 0 {
			maps.Copy(launch.Env, profiler.WithoutMPI)
		}
	}
	return launch
}

func comparesData(c config.Case) bool { return c.Check == "" || c.Compare != "" }

// comparedParts are the patterns for the digest program.
func comparedParts(c config.Case) []string {
	if !comparesData(c) {
		return []string{"!/"} // the sizes of the files are still wanted
	}
	patterns, _ := shellquote.Split(c.Compare) // checked when it was set
	return slices.DeleteFunc(patterns, func(pattern string) bool { return pattern == leaveOutPrints })
}

// leaveOutPrints is the pattern that keeps what the program prints, and its other files, from being compared.
const leaveOutPrints = "!stdout"

// comparesPrints reports whether printed output is compared. It is not if compare excludes it, or names the parts that
// matter.
func comparesPrints(c config.Case) bool {
	patterns, _ := shellquote.Split(c.Compare) // checked when it was set
	return comparesData(c) && !slices.ContainsFunc(patterns, func(pattern string) bool {
		return pattern == leaveOutPrints || !strings.HasPrefix(pattern, "!")
	})
}

func (program) Deploy(c config.Case, argv []string) (config.Case, string) {
	if tuned := c.Program().Argv()[0]; filepath.Base(tuned) != filepath.Base(argv[0]) {
		return c, fmt.Sprintf("The settings were found safe for %s, not for %s.", tuned, argv[0])
	}
	return c, ""
}
