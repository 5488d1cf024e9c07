package phases

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/kballard/go-shellquote"

	"hdf5lab/config"
	"hdf5lab/internal/handover"
	"hdf5lab/internal/inject"
	"hdf5lab/internal/record"
	"hdf5lab/internal/runner"
)

// unprovenElsewhere are the knobs that are safe only for a program that was seen to allow them.
var unprovenElsewhere = []string{"fill-values", "mpi-io", "collective-metadata-read", "layout", "chunk"}

// Exec replaces this process by a program under the lab's confirmed settings, through the launcher if ranks is above 0.
// It records nothing, tells note what the user should know, and returns only if the program cannot start.
func (l *Lab) Exec(ctx context.Context, argv []string, ranks int64, note func(string)) error {
	v := l.view(l.evidence.newestSite())
	c := v.baseline
	if winner := v.winner(); winner != nil {
		c = winner.to
	} else {
		note("This lab has no confirmed change, so the program runs under the baseline's settings.")
	}
	if c.Command == "" {
		left := without(c.Keys(), func(key string) bool {
			setting, _ := config.Lookup(key) // a case holds known keys only
			return !c.Names(key) || setting.Role != config.Knob || setting.AppliesTo() != "benchmark" && !slices.Contains(unprovenElsewhere, key)
		})
		if c = c.Like(config.Default(), left...); len(left) > 0 {
			note("These were measured on the benchmark, and are not applied to a program that was never observed: " + strings.Join(left, ", ") + ".")
		}
	} else if tuned := c.Argv()[0]; filepath.Base(tuned) != filepath.Base(argv[0]) {
		note(fmt.Sprintf("The settings were found safe for %s, not for %s.", tuned, argv[0]))
	}
	env, err := productionEnvironment(ctx, c)
	if err != nil {
		return err
	}
	var site record.Site
	if ranks > 0 {
		if site, err = runner.SurveyProgram(ctx, l.toolPaths(), argv, "."); err != nil {
			return err
		}
	}
	return runner.Become(record.Command{Argv: argv, Env: env, Ranks: ranks}, v.baseline, site)
}

// productionEnvironment applies a case with no observing, and preloads nothing if the environment alone can do it.
func productionEnvironment(ctx context.Context, c config.Case) (map[string]string, error) {
	env := c.Environment()
	if knobs := inject.Knobs(c); knobs != "" {
		kit, err := runner.Kit(ctx)
		if err != nil {
			return nil, err
		}
		env["HDF5LAB_KNOBS"] = knobs
		for name, value := range kit.Loading() {
			env[name] = strings.TrimSuffix(value+":"+cmp.Or(env[name], os.Getenv(name)), ":")
		}
	}
	hints := handover.HintsFile(c)
	if hints == "" {
		return env, nil
	}
	inherited, _ := os.ReadFile(cmp.Or(os.Getenv("ROMIO_HINTS"), "/etc/romio-hints")) // most systems have none
	text := append([]byte(hints), inherited...)
	cache, err := inject.CacheDir()
	if err != nil {
		return nil, err
	}
	env["ROMIO_HINTS"] = filepath.Join(cache, fmt.Sprintf("hints-%.8x", sha256.Sum256(text)))
	if _, err := os.Stat(env["ROMIO_HINTS"]); err == nil {
		return env, nil
	}
	return env, renameio.WriteFile(env["ROMIO_HINTS"], text, 0o666, renameio.WithTempDir(cache))
}

// execLine is the command that runs a lab's program under its confirmed settings.
func execLine(c config.Case) string {
	ranks := only(c.ProgramRanks > 0, fmt.Sprintf(" -n %d", c.ProgramRanks))
	return "hdf5lab exec" + ranks + " -- " + shellquote.Join(c.Argv()...)
}
