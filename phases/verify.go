package phases

import (
	"context"
	"errors"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/blocks"
	"hdf5lab/internal/logbook/model"
)

// Verify runs the program as it is now, or another command in its place, against the lab's first run. The logbook is
// nil if nothing was started.
func (l *Lab) Verify(ctx context.Context, argv []string, o RunOptions) (*model.Logbook, error) {
	c := l.baseline()
	if first := experiment.StartsOf(l.view()).First; first == nil || c.Trace != "" {
		return nil, usertext.Errorf("verify needs a first run of the lab's command to compare with; " +
			"type `hdf5lab tune` before you edit the program")
	}
	if argv != nil {
		line := usertext.ShellLine(argv...)
		if stdin := c.Program().Stdin(); stdin != "" {
			line += " < " + usertext.ShellLine(stdin)
		}
		var err error
		if c, err = c.With("command", line); err != nil {
			return nil, usertext.Errorf("%v", err)
		}
	}
	m := measurement{lab: l, entries: blocks.Verify(c), RunOptions: o}
	if err := m.run(ctx); err != nil {
		return nil, err
	}
	if m.withheld != nil {
		return nil, m.withheld.asError()
	}
	book, err := l.Logbook()
	if err == nil && book.Verified == nil {
		return nil, errors.New("the program has changed while it ran; type hdf5lab verify again")
	} else if err == nil {
		book.Verified.ProgramRuns = m.programRuns
	}
	return book, err
}

// verifiedRun returns the lab's newest run if verify made it and the program has not changed since, and otherwise nil.
func (l *Lab) verifiedRun() *evidence.Run {
	r := l.record.Runs.Newest()
	if r == nil || r.Params[evidence.VerifyParam] == "" || r.Status == store.Interrupted ||
		runner.ChangedSince(r.Run, r.Site.Program, l.dir, l.baseline()) != nil {
		return nil
	}
	return r
}
