package standalone

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/tools"
)

const probeCommand = "nodes"

// probeScript runs on each node. Its arguments are the files that a run needs there.
const probeScript = `test -w probe.sh || { echo "$(uname -n) cannot write in the scratch directory" >&2; exit 1; }
for file; do
  test -r "$file" || { echo "$(uname -n) cannot read $file; keep it where all nodes can" >&2; exit 1; }
done
echo "node $(uname -n)"
`

// TryLaunch starts a small job as a lab's runs would start, with a rank on each node, and says what it saw. Where there
// is the benchmark, its ranks also write and read one file together.
func TryLaunch(ctx context.Context, lab config.Case, at subject.Place) (string, error) {
	nodes := max(1, at.Site.Job.Nodes)
	ranks := max(2, nodes)                                           // one rank would not show a launcher of another MPI
	scratch, _ := filepath.Abs(runner.InLab(at.LabDir, lab.Scratch)) // the lab was found from here
	keys := slices.DeleteFunc(lab.Keys(), func(key string) bool {
		return key != "launcher" && !strings.HasPrefix(key, "mca.") && !strings.HasPrefix(key, "env.")
	})
	c, err := config.Default().Like(lab, keys...).WithAll(map[string]string{
		"scratch": scratch, "timeout": "1m", "steps": "1", "arrays": "1", "rows": "8", "columns": "8", "verify": "true",
		"process-rows": strconv.FormatInt(ranks, 10), "ranks-per-node": strconv.FormatInt(ranks/nodes, 10),
	})
	if err != nil {
		return "", err
	}
	trial := store.Trial{Purpose: store.Purpose{Kind: evidence.EnvironmentKind}, Case: c, Inputs: map[string]string{}}
	if at.Site.Tools[tools.Benchmark] != "" {
		trial = subject.Of(c).Trial("", c, at, subject.Instrument{})
	}
	needed := cmp.Or(at.Site.Tools[tools.Benchmark], at.Site.Tools[tools.Preload], "probe.sh")
	probe := store.Command{Name: probeCommand, Ranks: ranks, Argv: []string{"sh", "probe.sh", needed}}
	trial.Label, trial.Inputs["probe.sh"] = "test launch", probeScript
	trial.Commands = append([]store.Command{probe}, trial.Commands...)
	var text string
	var hosts []string
	err = runOnce(ctx, trial, at.Site, func(bool) {}, func(r *evidence.Run) {
		for line := range strings.Lines(r.Excerpt(probeCommand+".out", 1<<20)) {
			if strings.HasPrefix(line, "node ") {
				hosts = append(hosts, line)
			}
		}
		text = fmt.Sprintf("%s started %s on %s", filepath.Base(r.Commands[0].Argv[0]), units.Plural(ranks, "rank"),
			units.Plural(nodes, "node"))
		if len(r.Commands) > 1 {
			text += "; they wrote and read one file"
		}
	})
	slices.Sort(hosts)
	if seen := len(slices.Compact(hosts)); err == nil && int64(seen) != nodes {
		return "", fmt.Errorf("the test launch reached %s, and the job has %d; set launcher", units.Plural(seen, "node"),
			nodes)
	}
	return text, err
}
