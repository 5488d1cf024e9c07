package phases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/blocks"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
)

// Progress hears of each launch. Left counts those that are known to be left, this one included.
type Progress interface {
	Starting(what string, left int)
	Finished(id, summary string, ok bool)
	Note(text string)
	// Attending is told when a real run of the user's program begins and ends. It returns where what that prints is shown.
	Attending(bool) io.Writer
}

// RunOptions say what Run does.
type RunOptions struct {
	// Target is all, a phase such as phase1, or a block.
	Target string
	// Again measures what is done as well.
	Again bool
	// MaxRuns caps the starts of the user's program; 0 for no cap.
	MaxRuns int
	// Yes allows more starts than were announced, and real repeats. Ask gets the user's answer to that, if it is set.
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
	book, _, err := l.measure(ctx, request{entries: entries, RunOptions: options})
	if book == nil {
		return nil, nil, err
	}
	if err == nil && l.withheld != "" && !l.isCapped(options) {
		err = errors.New("stopped. " + l.withheld)
	}
	chosen := map[string]bool{}
	for _, name := range entries.Names() {
		chosen[name] = true
	}
	return book, slices.DeleteFunc(slices.Clone(book.Blocks), func(b model.Block) bool { return !chosen[b.Name] }), err
}

// isCapped reports that the newest command has made all the starts that --max-runs allows.
func (l *Lab) isCapped(options RunOptions) bool {
	return options.MaxRuns > 0 && l.programRuns >= options.MaxRuns
}

// A request is what a command wants measured.
type request struct {
	entries blocks.Entries
	RunOptions
	// arguments are the KEY=VALUE words that the user typed, if any.
	arguments []string
	// onlyTunes: without a search, nothing of it is worth running.
	onlyTunes bool
}

// prepare returns the view for measuring on a site with its first plan, once that is known to be possible.
func (l *Lab) prepare(site store.Site, r request) (*experiment.View, []store.Trial, error) {
	// What the user has kept out of the first run stays out of the later ones.
	first := experiment.StartsOf(l.viewFrom(site)).First
	startsOver := r.onlyTunes && r.Again
	l.noSample = r.NoSample || first != nil && first.NoSample && !startsOver
	v := l.viewFrom(site)
	v.Command = experiment.Command{
		FirstNew: l.store.NextNumber(), Again: r.Again, MaxRuns: r.MaxRuns, Tunes: r.onlyTunes, Consents: r.Yes,
	}
	if r.onlyTunes && !v.BaselineSample().Measured() {
		if why := search.Of(v).NoFallback(); why != nil {
			return nil, nil, errors.New(wording.NoFallback(why))
		}
	}
	trials := r.entries.Plan(v)
	return v, trials, l.preflight(v, trials, r.arguments)
}

// measure runs the one loop, and returns the lab as it then stands. The logbook is nil if the loop did not start.
func (l *Lab) measure(ctx context.Context, r request) (*model.Logbook, *experiment.View, error) {
	ctx, unlock, err := l.lock(ctx, r.Progress.Note)
	if err != nil {
		return nil, nil, err
	}
	defer unlock()
	site, err := l.survey(ctx)
	if err != nil {
		return nil, nil, err
	}
	v, _, err := l.prepare(site, r)
	if err != nil {
		return nil, nil, err
	}
	announcer := &announcer{view: v, entries: r.entries, RunOptions: r.RunOptions}
	note := func(text string) {
		if text != "" {
			r.Progress.Note(text)
		}
	}
	err = runner.Runner{
		Store: l.store, Site: site, Note: note, Attending: r.Progress.Attending, Recover: r.Recover,
		Plan: func() []store.Trial { return announcer.admit(r.entries.Plan(v)) },
		Starting: func(left []store.Trial) {
			if left[0].Costly {
				announcer.started++
			}
			r.Progress.Starting(nameOf(left[0]), len(left))
		},
		Finished: func(recorded *store.Run) {
			run := l.record.Add(recorded)
			r.Progress.Finished(run.ID, run.Summary(), run.OK())
			announcer.timeReplays(run)
		},
	}.Loop(ctx)
	if l.programRuns, l.withheld = announcer.started, announcer.withheld; l.isCapped(r.RunOptions) {
		note(l.withheld)
	}
	after := l.viewFrom(site)
	after.MaxRuns = r.MaxRuns
	book, assessErr := l.logbook(after)
	if book != nil && r.onlyTunes && announcer.neededRuns > 0 {
		book.Next = fmt.Sprint("hdf5lab tune --max-runs ", announcer.neededRuns)
	}
	after.FirstNew = v.FirstNew // the answer, unlike the logbook, is about this command
	return book, after, errors.Join(err, assessErr)
}

func nameOf(t store.Trial) string {
	name := t.Block
	if t.Label != t.Block {
		name += ": " + t.Label
	}
	if t.WarmUp {
		name += " (warm-up)"
	}
	return name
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
	return l.describe(site, request{entries: entries, RunOptions: options})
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
	plan, err := fresh.describe(site, request{entries: l.notebook.Entries})
	return plan, usertext.Join(err)
}

func (l *Lab) describe(site store.Site, r request) (model.Plan, error) {
	v, trials, err := l.prepare(site, r)
	if err != nil {
		return model.Plan{}, err
	}
	return r.entries.Describe(v, trials), nil
}
