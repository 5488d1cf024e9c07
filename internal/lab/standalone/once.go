package standalone

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
)

// runOnce runs a trial in a lab that lasts until use has returned. The trial's scratch must be an absolute path.
// busy is told when the run begins and ends.
func runOnce(
	ctx context.Context, trial store.Trial, site store.Site, busy func(bool), use func(*evidence.Run),
) error {
	lab, err := os.MkdirTemp("", "hdf5lab-once-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(lab)
	if err := os.Mkdir(filepath.Join(lab, store.DirName), 0o777); err != nil {
		return err
	}
	trial.Block = "once"
	var run *evidence.Run
	left := []store.Trial{trial}
	err = runner.Runner{
		Store: &store.Store{Lab: lab}, Site: site, Plan: func() []store.Trial { return left },
		Note:     func(string) {},
		Starting: func([]store.Trial) { busy(true) },
		Finished: func(recorded *store.Run) {
			left, run = nil, evidence.Derive(recorded, subject.Chooser(subject.Of).Read)
			busy(false)
		},
	}.Loop(ctx)
	switch {
	case err != nil:
		return err
	case !run.OK():
		return errors.New("the " + trial.Label + " failed: " + run.Summary())
	}
	use(run)
	return nil
}
