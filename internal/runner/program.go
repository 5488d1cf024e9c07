package runner

import (
	"context"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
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
func SurveyProgram(ctx context.Context, paths map[string]string, argv []string, dir string) (record.Site, error) {
	site := surveyTools(paths)
	site.Program = inspectProgram(argv, dir)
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

// inspectProgram hashes the executable, and the scripts and executables among its arguments.
// It leaves out other files, since they may be the program's output.
func inspectProgram(argv []string, dir string) (program record.Program) {
	name := argv[0]
	if strings.Contains(name, "/") {
		name = InLab(dir, name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return program
	}
	files := []string{path}
	for _, argument := range argv[1:] {
		if file := InLab(dir, argument); isScriptOrExecutable(file, filepath.Ext(argument)) {
			files = append(files, file)
		}
	}
	hash := sha256.New()
	for _, name := range files {
		if file, err := os.Open(name); err == nil {
			_, _ = io.Copy(hash, file) // after a read error, the part that was read identifies the file
			file.Close()
		}
	}
	return record.Program{Digest: fmt.Sprintf("%x", hash.Sum(nil)[:8]), Linking: linking(path)}
}

func isScriptOrExecutable(path, extension string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	isScript := slices.Contains([]string{".py", ".sh", ".jl", ".R"}, extension)
	return isScript || extension == "" && info.Mode()&0o100 != 0
}

func linking(path string) string {
	file, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // it was only read
	if file.Section(".interp") == nil {
		return record.FullyStatic
	}
	// Every HDF5 carries the text of its build settings, which stripping leaves in place.
	for _, name := range []string{".data", ".rodata"} {
		if section := file.Section(name); section != nil {
			data, _ := section.Data() // an unreadable section counts as empty
			if strings.Contains(string(data), "SUMMARY OF THE HDF5 CONFIGURATION") {
				return record.StaticHDF5
			}
		}
	}
	return ""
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
