package runner

import (
	"context"
	"io"
	"os"
	"os/exec"
	"syscall"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/native"
	"hdf5lab/internal/tools"
)

// NativeBinaries returns the preload library, which it builds on first use.
func NativeBinaries(ctx context.Context) (native.Binaries, error) { return native.Find(Compiler(ctx)) }

// Compiler returns the function with which package native starts the compiler.
func Compiler(ctx context.Context) func(argv ...string) error {
	return func(argv ...string) error {
		_, err := output(exec.CommandContext(ctx, argv[0], argv[1:]...)) // on a crowded login node it may take minutes
		return err
	}
}

// SurveyProgram is Survey for the user's own program, which starts in dir. Its MPI is taken to be that of mpiexec.
func SurveyProgram(
	ctx context.Context, paths map[string]string, argv []string, stdin, dir string,
) (store.Site, error) {
	return surveyFor(ctx, paths, inspectProgram(argv, stdin, dir))
}

// SurveyReplay is SurveyProgram for a replay. The file of its trace's header stands for the program.
func SurveyReplay(ctx context.Context, paths map[string]string, header string) (store.Site, error) {
	return surveyFor(ctx, paths, store.Program{Digest: digestOf(header, io.Discard)})
}

// SurveyEnvironment is SurveyProgram for any program. With an error, the site lacks only the preload library.
func SurveyEnvironment(ctx context.Context, paths map[string]string) (store.Site, error) {
	return surveyFor(ctx, paths, store.Program{})
}

// SurveyRecording finds only what is needed to start a program once, since every rank of a job may call it.
func SurveyRecording(ctx context.Context, argv []string, launches bool) (site store.Site, err error) {
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return site, usertext.Errorf("%s was not found, or is not executable; a program in this directory needs ./ in front",
			usertext.Quote(argv[0]))
	}
	program := store.Program{Linking: linking(path)}
	if launches {
		return surveyFor(ctx, nil, program)
	}
	binaries, err := NativeBinaries(ctx)
	return store.Site{Program: program, Tools: map[string]string{tools.Preload: string(binaries)}}, err
}

func surveyFor(ctx context.Context, paths map[string]string, program store.Program) (store.Site, error) {
	site := surveyTools(paths)
	site.Program = program
	if mpiexec := site.Tools["mpiexec"]; mpiexec != "" {
		text, _ := Output(ctx, mpiexec, "--version") // if this fails, the MPI stays unknown
		site.Library.MPI = tools.MPIOfLauncher(text)
	}
	surveyJob(ctx, &site, paths["mpiexec"] != "")
	binaries, err := NativeBinaries(ctx)
	site.Tools[tools.Preload] = string(binaries)
	return site, err
}

// Exec replaces this process by a command, under the launcher if it has ranks. It returns only if that fails.
func Exec(command store.Command, c config.Case, site store.Site) error {
	command = launch(command, c, site)
	path, err := exec.LookPath(command.Argv[0])
	for name, value := range command.Env {
		if err == nil {
			err = os.Setenv(name, value)
		}
	}
	if err != nil {
		return err
	}
	return syscall.Exec(path, command.Argv, os.Environ())
}
