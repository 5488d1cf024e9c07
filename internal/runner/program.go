package runner

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"syscall"

	"hdf5lab/config"
	"hdf5lab/internal/inject"
	"hdf5lab/internal/record"
	"hdf5lab/internal/tools"
)

// Kit returns the preload library, which it builds on first use.
func Kit(ctx context.Context) (inject.Kit, error) { return inject.Find(Compiler(ctx)) }

// Compiler returns the function with which package inject starts the compiler.
func Compiler(ctx context.Context) func(argv ...string) error {
	return func(argv ...string) error {
		_, err := Output(ctx, argv...)
		return err
	}
}

var mpiexecVersion = regexp.MustCompile(`(OpenRTE|Open MPI|HYDRA)\D*(\d[\w.]*)`)

// SurveyProgram is Survey for the user's own program, which starts in dir. Its MPI is taken to be that of mpiexec.
func SurveyProgram(
	ctx context.Context, paths map[string]string, argv []string, stdin, dir string,
) (record.Site, error) {
	site := surveyTools(paths)
	site.Program = inspectProgram(argv, stdin, dir)
	if mpiexec := site.Tools["mpiexec"]; mpiexec != "" {
		text, _ := Output(ctx, mpiexec, "--version") // if this fails, the MPI stays unknown
		if m := mpiexecVersion.FindStringSubmatch(text); m != nil {
			name := "Open MPI "
			if m[1] == "HYDRA" {
				name = "MPICH "
			}
			site.Library.MPI = name + m[2]
		}
	}
	surveyJob(ctx, &site, paths["mpiexec"] != "")
	kit, err := Kit(ctx)
	site.Tools[tools.Preload] = string(kit)
	return site, err
}

// Become replaces this process by a command, under the launcher if it has ranks. It returns only if that fails.
func Become(command record.Command, c config.Case, site record.Site) error {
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
