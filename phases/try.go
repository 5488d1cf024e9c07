package phases

import (
	"context"
	"errors"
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
	if !l.sameSubject(c) {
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
	book, v, err := l.measure(ctx, request{entries: l.notebook.Try(c), RunOptions: o, arguments: changes})
	if err == nil && l.withheld != "" {
		return l.tryOnReplay(ctx, c, v, book, request{RunOptions: o, arguments: changes})
	}
	if err != nil {
		return book, nil, err
	}
	tested, err := blocks.Tried(v, c)
	if err != nil {
		return book, nil, err
	}
	tested.ProgramRuns = l.programRuns
	return book, &tested, nil
}

// tryOnReplay goes on where the starts of the program were withheld.
func (l *Lab) tryOnReplay(
	ctx context.Context, c config.Case, v *experiment.View, book *model.Logbook, r request,
) (*model.Logbook, *model.Tested, error) {
	programRuns, withheld := l.programRuns, l.withheld
	if experiment.StartsOf(v).NoPrivateRun() != nil {
		var err error
		r.entries = l.notebook.TryOnReplay(c)
		if book, v, err = l.measure(ctx, r); err != nil {
			return book, nil, err
		}
		if tested, ok := blocks.TriedOnReplay(v, c); ok {
			tested.ProgramRuns, tested.Warnings = programRuns, append(tested.Warnings, withheld)
			return book, &tested, nil
		}
	}
	return book, nil, errors.New("stopped. " + withheld)
}

// Tune measures what the search needs, searches and confirms. Its results are nil as those of Try are.
func (l *Lab) Tune(ctx context.Context, options RunOptions) (*model.Logbook, *model.Tuned, error) {
	firstNew := l.store.NextNumber()
	book, v, err := l.measure(ctx, request{entries: l.notebook.Tune(), RunOptions: options, onlyTunes: true})
	if err != nil {
		return book, nil, err
	}
	tuned, err := blocks.Tuned(v)
	switch {
	case err != nil && l.withheld != "":
		tuned = blocks.Halted(v, l.withheld)
	case err != nil:
		return book, nil, err
	case l.withheld != "" && !l.isCapped(options):
		tuned.Warnings = append(tuned.Warnings, l.withheld)
	}
	tuned.ProgramRuns = l.programRuns
	if l.store.NextNumber() == firstNew {
		tuned.Warnings = append(tuned.Warnings,
			"This is from earlier runs. If you changed a module or an input since, type hdf5lab tune --again.")
	}
	return book, &tuned, nil
}

// TuneDryRun returns what Tune would launch first, and what it would cost. It starts no program.
func (l *Lab) TuneDryRun(ctx context.Context, options RunOptions) (model.Plan, error) {
	site, err := l.survey(ctx)
	if err != nil {
		return model.Plan{}, err
	}
	r := request{entries: l.notebook.Tune(), RunOptions: options, onlyTunes: true}
	v, trials, err := l.prepare(site, r)
	if err != nil {
		return model.Plan{}, err
	}
	plan, a := r.entries.Describe(v, trials), announcer{view: v, entries: r.entries, RunOptions: options}
	least, most := a.starts(trials)
	plan.ProgramRuns, plan.MostProgramRuns, plan.Cost = &least, &most, a.cost(least, most)
	return plan, nil
}
