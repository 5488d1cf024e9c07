package patch

import (
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

//go:embed python/__main__.py python/patcher/*.py python/helpers/*.py
var python embed.FS

// The names that Prepare uses in its directory.
const factsFile, patcherDir, interpreterLink = "facts.json", "patcher", "interpreter"

// Command runs the patcher in the directory of Prepare. It uses the user's own interpreter, which knows the syntax of
// their files, but without their modules and environment variables. For a compiled program it does nothing.
var Command = []string{
	"sh", "-c", `[ ! -L "$0" ] || exec "$(readlink "$0")" -I -S -B "$@"`,
	interpreterLink, patcherDir, factsFile, ProposalsFile,
}

// Prepare writes the files that Command needs. For a compiled program it makes the proposals itself; canBuild says
// whether the lab has a command that builds the program.
func Prepare(dir string, f Facts, canBuild bool) error {
	if f.Interpreter == "" {
		data, _ := json.Marshal(proposeCompiled(f, canBuild)) // it has only texts
		return os.WriteFile(filepath.Join(dir, ProposalsFile), data, 0o666)
	}
	for key := range f.Settings {
		if strings.HasPrefix(key, "rewrite.") {
			delete(f.Settings, key)
		}
	}
	facts, err := json.Marshal(f)
	patcher, _ := fs.Sub(python, "python") // it is embedded
	return errors.Join(err, os.CopyFS(filepath.Join(dir, patcherDir), patcher),
		os.WriteFile(filepath.Join(dir, factsFile), facts, 0o666),
		os.Symlink(f.Interpreter, filepath.Join(dir, interpreterLink)))
}

// Finish completes the ProposalsFile that Command has left in dir.
func Finish(dir, programDir string) error {
	path := filepath.Join(dir, ProposalsFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	proposals, err := Parse(data)
	if err != nil {
		return err
	}
	return proposals.Store(programDir, path)
}
