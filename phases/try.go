package phases

import (
	"context"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/blocks"
	"hdf5lab/internal/logbook/model"
)

// Try tests the baseline with some KEY=VALUE changes against the baseline. It goes on with an attempt that was cut off,
// and otherwise makes a new one. The logbook is nil if nothing was started, and the verdict is nil if there is none.
func (l *Lab) Try(ctx context.Context, changes []string, o RunOptions) (*model.Logbook, *model.Tested, error) {
	c, err := l.config.Try(changes)
	if err != nil {
		return nil, nil, err
	}
	if !l.preflight().sameSubject(c) {
		return nil, nil, usertext.Errorf(
			"a program, a trace and the benchmark cannot be compared with each other; `hdf5lab init DIR -- COMMAND` makes " +
				"a lab for it")
	}
	site, err := l.survey(ctx)
	if err != nil {
		return nil, nil, err
	}
	if refusal := l.viewFrom(site).Refusal(c); refusal != nil {
		return nil, nil, usertext.Errorf("%s: %s", strings.Join(changes, " "), refusal.Reason)
	}
	m := measurement{lab: l, entries: l.notebook.Try(c), RunOptions: o, arguments: changes}
	if err := m.run(ctx); err != nil {
		return m.book, nil, err
	}
	if m.withheld != nil {
		return l.tryOnReplay(ctx, c, m)
	}
	tested, err := blocks.Tried(m.view, c)
	if err != nil {
		return m.book, nil, err
	}
	tested.ProgramRuns = m.programRuns
	return m.book, &tested, nil
}

// tryOnReplay is the fallback of Try when the starts of the program were withheld. It tests the change on a replay, if
// the program can have no private run.
func (l *Lab) tryOnReplay(
	ctx context.Context, c config.Case, halted measurement,
) (*model.Logbook, *model.Tested, error) {
	stopped := halted.withheld.asError()
	if experiment.StartsOf(halted.view).NoPrivateRun() == nil {
		return halted.book, nil, stopped
	}
	m := measurement{lab: l, entries: l.notebook.TryOnReplay(c), RunOptions: halted.RunOptions,
		arguments: halted.arguments}
	if err := m.run(ctx); err != nil {
		return m.book, nil, err
	}
	tested, ok := blocks.TriedOnReplay(m.view, c)
	if !ok {
		return m.book, nil, stopped
	}
	tested.ProgramRuns, tested.Warnings = halted.programRuns, append(tested.Warnings, halted.withheld.why)
	return m.book, &tested, nil
}

// Tune measures what the search needs, searches and confirms. The logbook is nil if nothing was started, and the result
// is nil if there is none.
func (l *Lab) Tune(ctx context.Context, options RunOptions) (*model.Logbook, *model.Tuned, error) {
	firstNew := l.store.NextNumber()
	m := measurement{lab: l, entries: l.notebook.Tune(), RunOptions: options, onlyTunes: true}
	if err := m.run(ctx); err != nil {
		return m.book, nil, err
	}
	tuned, err := blocks.Tuned(m.view)
	switch {
	case err != nil && m.withheld != nil:
		tuned = blocks.Halted(m.view, m.withheld.why)
	case err != nil && m.book.Patch != nil:
		tuned = blocks.Halted(m.view, err.Error())
	case err != nil:
		return m.book, nil, err
	case m.withheld != nil && !m.isCapped():
		tuned.Notify(m.withheld.why)
	}
	tuned.ProgramRuns, tuned.WholeRun = m.programRuns, m.book.WholeRun
	tuned.Lines, tuned.Patches = m.book.Lines, m.book.Patches
	if l.store.NextNumber() == firstNew {
		tuned.Notify("This is from earlier runs. If you changed a module or an input since, type hdf5lab tune --again.")
	}
	return m.book, &tuned, nil
}

// TuneDryRun returns what Tune would launch first, and what it would cost. It starts no program.
func (l *Lab) TuneDryRun(ctx context.Context, options RunOptions) (model.Plan, error) {
	site, err := l.survey(ctx)
	if err != nil {
		return model.Plan{}, err
	}
	m := measurement{lab: l, entries: l.notebook.Tune(), RunOptions: options, onlyTunes: true}
	v, trials, err := m.prepare(site)
	if err != nil {
		return model.Plan{}, err
	}
	plan, a := m.entries.Describe(v, trials), announcer{view: v, entries: m.entries, RunOptions: options}
	least, most := a.starts(trials)
	plan.ProgramRuns, plan.MostProgramRuns, plan.Cost = &least, &most, a.cost(least, most)
	return plan, nil
}
