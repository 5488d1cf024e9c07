package phases

import (
	"fmt"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
)

// searchNews tells the user what a search has found, while it goes on.
type searchNews struct {
	view       *experiment.View
	progress   Progress
	searches   bool
	linesShown bool
}

func (n *searchNews) after(r *evidence.Run) {
	v := n.view
	if !n.searches || !r.OK() {
		return
	}
	if !n.linesShown && v.BaselineSample().Newest() == r {
		n.linesShown = true
		n.progress.Lines(experiment.DiagnosisOf(v).Lines())
	}
	if c := v.Record.Comparisons.Newest(); r.Series.StopsEarly && c.Ended() && c.Verdict() == stats.Faster {
		speedup := c.Speedup()
		n.progress.Note(fmt.Sprintf("Found on the replay: %s takes the I/O from %s to %s.", c.Change(),
			units.Seconds(speedup.BeforeS), units.Seconds(speedup.AfterS)))
	}
}
