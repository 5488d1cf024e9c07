package phases

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"hdf5lab/config"
	"hdf5lab/internal/advice"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/wording"
	"hdf5lab/internal/native"
	"hdf5lab/internal/tools"
)

// Exec replaces this process by a program under the lab's confirmed settings, through the launcher if ranks is above 0.
// Without force, it holds back the settings that are not safe for every input. It records nothing, tells note what the
// user should know, and returns only if the program cannot start.
func (l *Lab) Exec(ctx context.Context, argv []string, ranks int64, force bool, note func(string)) error {
	s := search.Of(l.view())
	deployment := s.Deploy(argv, force)
	for _, text := range wording.Deployment(s, deployment) {
		note(text)
	}
	env, err := productionEnvironment(ctx, deployment.Case)
	if err != nil {
		return err
	}
	if !force && env["HDF5LAB_KNOBS"] != "" {
		env["HDF5LAB_KNOBS"] += " " + native.AnyInput
	}
	var site store.Site
	if ranks > 0 {
		if site, err = runner.SurveyProgram(ctx, l.toolPaths(), argv, "", "."); err != nil {
			return err
		}
	}
	return runner.Exec(store.Command{Argv: argv, Env: env, Ranks: ranks}, l.baseline(), site)
}

// productionEnvironment returns the variables that apply a case's settings without recording. It preloads the library
// only for settings that variables alone cannot apply.
func productionEnvironment(ctx context.Context, c config.Case) (env map[string]string, err error) {
	env = c.Environment()
	if knobs := native.Knobs(c); knobs != "" {
		binaries, err := runner.NativeBinaries(ctx)
		if err != nil {
			return nil, err
		}
		env["HDF5LAB_KNOBS"] = knobs
		maps.Copy(env, binaries.Prepended(env))
	}
	if hints := advice.HintsFile(c); hints != "" {
		inherited := cmp.Or(env[tools.CrayHintsVariable], os.Getenv(tools.CrayHintsVariable))
		env[tools.CrayHintsVariable] = tools.CrayHints(inherited, c.Family("hint."))
		env["ROMIO_HINTS"], err = writeHints(hints, cmp.Or(env["ROMIO_HINTS"], os.Getenv("ROMIO_HINTS")))
	}
	return env, err
}

// writeHints returns the path of a file that has these hints, followed by those that ROMIO would otherwise have read:
// from the named file, or else from /etc/romio-hints.
func writeHints(hints, named string) (string, error) {
	const limit = 1 << 20
	inherited, err := usertext.Read(named, limit)
	if err != nil {
		inherited, _ = usertext.Read("/etc/romio-hints", limit) // most systems have none
	}
	text := []byte(hints + inherited)
	cache, err := native.CacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, fmt.Sprintf("hints-%.8x", sha256.Sum256(text)))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, renameio.WriteFile(path, text, 0o666, renameio.WithTempDir(cache))
}
