package phases

import (
	"context"
	"errors"
	"fmt"

	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/blocks"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
)

// A measurement is one command's pass through the run loop: what it wants measured, and then what came of that.
type measurement struct {
	lab     *Lab
	entries blocks.Entries
	RunOptions
	// arguments are the KEY=VALUE words that the user typed, if any.
	arguments []string
	// onlyTunes is set by tune, which has nothing worth running if no search is possible.
	onlyTunes bool

	// book and view are the lab as it stands afterwards. They are nil if the loop did not start.
	book *model.Logbook
	view *experiment.View
	// programRuns counts the starts of the user's program.
	programRuns int
	// withheld is nil unless the command has not made all the starts that it wanted.
	withheld *withholding
}

// prepare returns the view for measuring on a site, and the first plan. It fails if that plan cannot run there.
func (m *measurement) prepare(site store.Site) (*experiment.View, []store.Trial, error) {
	l := m.lab
	// If the first run had --no-sample, the later runs have it too.
	first, startsOver := experiment.StartsOf(l.viewFrom(site)).First, m.onlyTunes && m.Again
	noSample := m.NoSample || first != nil && first.NoSample && !startsOver
	v := experiment.NewView(l.record, l.config, subject.Place{LabDir: l.dir, Site: site, NoSample: noSample})
	v.Command = experiment.Command{
		FirstNew: l.store.NextNumber(), Again: m.Again, MaxRuns: m.MaxRuns, Tunes: m.onlyTunes, Consents: m.Yes,
	}
	if m.onlyTunes && !v.BaselineSample().Measured() {
		if why := search.Of(v).NoFallback(); why != nil {
			return nil, nil, errors.New(wording.NoFallback(why))
		}
	}
	trials := m.entries.Plan(v)
	return v, trials, l.preflight().checkTrials(v, trials, m.arguments)
}

// describe returns what run would launch on a site.
func (m *measurement) describe(site store.Site) (model.Plan, error) {
	v, trials, err := m.prepare(site)
	if err != nil {
		return model.Plan{}, err
	}
	return m.entries.Describe(v, trials), nil
}

// run holds the lab's lock and drives the loop.
func (m *measurement) run(ctx context.Context) error {
	l := m.lab
	ctx, unlock, err := l.lock(ctx, m.Progress.Note)
	if err != nil {
		return err
	}
	defer unlock()
	site, err := l.survey(ctx)
	if err != nil {
		return err
	}
	v, _, err := m.prepare(site)
	if err != nil {
		return err
	}
	announcer := &announcer{view: v, entries: m.entries, RunOptions: m.RunOptions}
	err = m.loop(ctx, announcer)
	if m.programRuns, m.withheld = announcer.started, announcer.withheld; m.withheld != nil && m.isCapped() {
		m.Progress.Note(m.withheld.why)
	}
	return errors.Join(err, m.assess(v))
}

func (m *measurement) loop(ctx context.Context, announcer *announcer) error {
	v := announcer.view
	news := &searchNews{view: v, progress: m.Progress, searches: m.entries.Searches()}
	return runner.Runner{
		Store: m.lab.store, Site: v.Site, Attending: m.Progress.Attending, Recover: m.Recover,
		Note: func(text string) {
			if text != "" {
				m.Progress.Note(text)
			}
		},
		Plan: func() []store.Trial { return announcer.admit(m.entries.Plan(v)) },
		Starting: func(left []store.Trial) {
			if left[0].Costly {
				announcer.started++
			}
			m.Progress.Starting(nameOf(left[0]), len(left))
		},
		Finished: func(recorded *store.Run) {
			run := m.lab.record.Add(recorded)
			m.Progress.Finished(run.ID, run.Summary(), run.OK())
			news.after(run)
		},
	}.Loop(ctx)
}

// assess makes the logbook, given the view that the runs were planned in.
func (m *measurement) assess(planned *experiment.View) (err error) {
	m.view = m.lab.viewFrom(planned.Site)
	m.view.MaxRuns = m.MaxRuns
	m.book, err = m.lab.logbook(m.view)
	if m.book != nil && m.onlyTunes && m.withheld != nil && m.withheld.neededRuns > 0 && m.book.Patch == nil {
		m.book.Next = fmt.Sprint("hdf5lab tune --max-runs ", m.withheld.neededRuns)
	}
	m.view.FirstNew = planned.FirstNew // the answer is about this command's runs; the logbook is about all
	return err
}

// isCapped reports that the command has made all the starts that --max-runs allows.
func (m *measurement) isCapped() bool { return m.MaxRuns > 0 && m.programRuns >= m.MaxRuns }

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
