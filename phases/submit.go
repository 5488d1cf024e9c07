package phases

import (
	"cmp"
	"context"
	"os"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/tools"
)

// Submit makes the batch script that runs a target, and unless dryRun hands it to Slurm. It first refuses what the job
// would refuse.
func (l *Lab) Submit(ctx context.Context, target string, dryRun, yes bool) (model.Submission, error) {
	baseline := l.baseline()
	nodes := cmp.Or(baseline.Nodes, baseline.NodesOf(baseline.Ranks(), 1))
	_, err := l.notebook.Choose(target)
	for _, r := range checkNodes(baseline, baseline.Ranks(), nodes) {
		err = usertext.Join(err, l.config.Baseline.ProblemOf(r))
	}
	if err != nil {
		return model.Submission{}, err
	}
	self, err := os.Executable()
	argv := []string{self, "-C", l.dir, "run", target}
	if yes {
		argv = append(argv, "--yes")
	}
	s := model.Submission{Script: tools.BatchScript(baseline, nodes, argv)}
	if dryRun || err != nil {
		return s, err
	}
	// The benchmark may be built for the compute nodes alone. The survey then fails here, and the library stays
	// unknown.
	site, _ := l.survey(ctx)
	if err := l.preflight().checkSections(site.Library); err != nil {
		return s, err
	}
	s.Job, err = runner.Submit(ctx, l.dir, s.Script)
	s.Log = strings.Replace(tools.BatchLog, "%j", s.Job, 1)
	return s, err
}
