package phases

import (
	"cmp"
	"context"
	"os"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/runner"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/units"
	"hdf5lab/internal/usertext"
)

// Submit makes the batch script that runs a target, and unless dryRun hands it to Slurm. It refuses first what the job would refuse.
func (l *Lab) Submit(ctx context.Context, target string, dryRun bool) (outcome.Submission, error) {
	baseline := l.config.Baseline.First()
	nodes := cmp.Or(baseline.Nodes, baseline.NodesOf(baseline.Ranks(), 1))
	_, targetErr := choose(l.steps, target)
	if err := usertext.Join(targetErr, checkNodes(l.config.Baseline, baseline, baseline.Ranks(), nodes)); err != nil {
		return outcome.Submission{}, err
	}
	self, err := os.Executable()
	s := outcome.Submission{Script: tools.BatchScript(baseline, nodes, []string{self, "-C", l.dir, "run", target})}
	if dryRun || err != nil {
		return s, err
	}
	// The benchmark may be built for the compute nodes alone, and then says nothing of its libraries here.
	site, _ := l.survey(ctx)
	if err := checkSections(l.config, site.Library); err != nil {
		return s, err
	}
	s.Job, err = runner.Submit(ctx, l.dir, s.Script)
	s.Log = strings.Replace(tools.BatchLog, "%j", s.Job, 1)
	return s, err
}

func checkNodes(section config.Section, c config.Case, ranks, atHand int64) error {
	if needed := c.NodesOf(ranks, atHand); atHand > 0 && needed > atHand {
		return blame(section, "ranks-per-node", "%s at ranks-per-node = %d need %d nodes, and the job has %d; raise one of the two, or lower the ranks",
			units.Plural(ranks, "rank"), c.RanksPerNode, needed, atHand)
	}
	return nil
}
