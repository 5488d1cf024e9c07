package phases

import (
	"fmt"
	"time"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/model"
)

// Export returns the runs of a lab, and what is wrong with those that are damaged.
// It needs neither lab.ini nor doit.md.
func Export(dir string) (runs []model.Run, damaged []string, err error) {
	store, err := loadRuns(dir)
	if err != nil {
		return nil, nil, err
	}
	runs = []model.Run{}
	// Runs of one case share one map of settings.
	shared := map[string]map[string]string{}
	for _, recorded := range store.Runs {
		r := evidence.Derive(recorded, subject.Chooser(subject.Of).Read)
		settings := r.Case.Settings()
		text := fmt.Sprint(settings)
		if shared[text] == nil {
			shared[text] = settings
		}
		runs = append(runs, model.Run{
			ID: r.ID, Block: r.Block, Kind: r.Kind, Label: r.Label, Status: string(r.Status), Message: r.Message,
			Started: r.Started.Format(time.RFC3339), Host: r.Site.Host, Policy: r.Policy.String(),
			Stage: r.Series.Role, Arm: r.Arm, WarmUp: r.WarmUp, Settings: shared[text], Metrics: r.Metrics,
		})
	}
	return runs, store.Damaged, nil
}
