package phases

import (
	"context"
	"errors"
	"slices"
	"strings"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/usertext"
)

// tryBlock stands for the block in the runs of a hypothesis from the command line.
const tryBlock = "try"

// Try tests the baseline with some KEY=VALUE changes against the baseline. It goes on with an attempt that was cut off,
// and otherwise makes a new one. The logbook is nil if nothing was started, and the verdict is nil if there is none.
func (l *Lab) Try(ctx context.Context, changes []string, progress Progress) (*outcome.Logbook, *outcome.Tested, error) {
	to, err := l.config.Try(changes)
	if err != nil {
		return nil, nil, err
	}
	if (to.Command == "") != (l.config.Baseline.First().Command == "") {
		return nil, nil, usertext.Errorf("a program cannot be compared with the benchmark; `hdf5lab init DIR -- COMMAND` makes a lab for it")
	}
	site, err := l.survey(ctx)
	if err != nil {
		return nil, nil, err
	}
	if refusals := to.Refusals(site.Library); len(refusals) > 0 {
		return nil, nil, usertext.Errorf("%s: %s", strings.Join(changes, " "), refusals[0].Reason)
	}
	l.ensure("Hypotheses", hypothesesKind, 3)
	one := tests{anew: true, list: func(*view) []hypothesis { return []hypothesis{{to: to}} }}
	book, v, err := l.measure(ctx, []step{{block: one, name: tryBlock}}, RunOptions{Progress: progress})
	if err != nil {
		return book, nil, err
	}
	c := newest(v.attempts()[to.Identity()])
	if lacking := v.lacking(benchmarkNeeds...); lacking != "" || c == nil {
		return book, nil, errors.New(lacking)
	}
	tested := v.judge(c)
	return book, &tested, nil
}

// Tune measures what the search needs, searches and confirms. Its results are nil as those of Try are.
func (l *Lab) Tune(ctx context.Context, options RunOptions) (*outcome.Logbook, *outcome.Tuned, error) {
	search := l.ensureSearch()
	steps := without(l.steps, func(s step) bool { return !slices.Contains([]string{environmentKind, "baseline", fioKind}, s.kind) })
	book, v, err := l.measure(ctx, append(steps, search), options)
	if err != nil {
		return book, nil, err
	}
	s, ended := v.endedSearch()
	if b := search.Assess(v); !ended || b.State != outcome.Done {
		return book, nil, errors.New(b.Summary)
	}
	tuned := v.tuned(s)
	if !v.launched {
		tuned.Warnings = append(tuned.Warnings, "This is from earlier runs. If you changed a module or an input since, type hdf5lab tune --again.")
	}
	return book, &tuned, nil
}
