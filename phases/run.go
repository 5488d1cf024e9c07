package phases

import (
	"cmp"
	"context"
	"io"
	"slices"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/logbook/model"
)

// Progress is told of each launch. left is the number of launches that are known to remain, this one included.
type Progress interface {
	Starting(what string, left int)
	Finished(id, summary string, ok bool)
	Note(text string)
	// Lines gets the slow source lines as soon as the program's first run has ended.
	Lines(lines []diagnose.Line, outside string)
	// Attending is called when a real run of the user's program begins (true) and ends (false). It returns the writer
	// for the program's output.
	Attending(bool) io.Writer
}

// RunOptions say what Run does.
type RunOptions struct {
	// Target is all, a phase such as phase1, or a block.
	Target string
	// Again repeats the measurements that are already done.
	Again bool
	// MaxRuns caps the starts of the user's program; 0 for no cap.
	MaxRuns int
	// Yes allows more starts than were announced, and repeated real runs. Without Yes, Ask asks the user, unless it is
	// nil.
	Yes bool
	Ask func(what string) bool
	// NoSample keeps the user's data and source out of the lab.
	NoSample bool
	// Recover is the command that hands back the earlier copies in this lab, if hdf5lab is killed.
	Recover  []string
	Progress Progress
}

// Run makes the launches that the target still lacks, and returns the logbook and the target's blocks as they then
// stand. A launch that fails is a failed block, not an error. The logbook is nil only if nothing was started.
func (l *Lab) Run(ctx context.Context, options RunOptions) (*model.Logbook, []model.Block, error) {
	entries, err := l.notebook.Choose(options.Target)
	if err != nil {
		return nil, nil, err
	}
	m := measurement{lab: l, entries: entries, RunOptions: options}
	err = m.run(ctx)
	book := m.book
	if book == nil {
		return nil, nil, err
	}
	if err == nil && m.withheld != nil && !m.isCapped() {
		err = m.withheld.asError()
	}
	chosen := map[string]bool{}
	for _, name := range entries.Names() {
		chosen[name] = true
	}
	return book, slices.DeleteFunc(slices.Clone(book.Blocks), func(b model.Block) bool { return !chosen[b.Name] }), err
}

// DryRun returns what Run would launch.
func (l *Lab) DryRun(ctx context.Context, options RunOptions) (model.Plan, error) {
	entries, err := l.notebook.Choose(options.Target)
	if err != nil {
		return model.Plan{}, err
	}
	site, err := l.survey(ctx)
	if err != nil {
		return model.Plan{}, err
	}
	m := measurement{lab: l, entries: entries, RunOptions: options}
	return m.describe(site)
}

// Check validates the lab on this machine, and returns all that it needs, whatever has been run.
func (l *Lab) Check(ctx context.Context) (model.Plan, error) {
	site, err := l.survey(ctx)
	if err != nil {
		return model.Plan{}, usertext.Join(err)
	}
	// On a login node, the lab is checked for the job that submit would ask for.
	site.Job.Nodes = cmp.Or(site.Job.Nodes, l.baseline().Nodes)
	fresh := *l
	fresh.record = compare.NewRecord(l.subjects, nil)
	m := measurement{lab: &fresh, entries: l.notebook.Entries}
	plan, err := m.describe(site)
	return plan, usertext.Join(err)
}
