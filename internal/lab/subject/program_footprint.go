package subject

import (
	"fmt"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/safety/private"
)

// A firstRun is what the later runs of a program start from.
type firstRun struct {
	report  private.Report
	earlier private.Earlier
	err     error
}

func (o *programObservation) readFirstRun() (f firstRun) {
	f.report, f.earlier, f.err = o.run.State()
	return f
}

func (o *programObservation) Footprint(at store.Site) evidence.Footprint {
	first := o.first()
	f := evidence.Footprint{
		IsWhollySeen: len(first.report.Unseen) == 0,
		WrittenBytes: first.report.WrittenBytes, IsKnown: o.run.Guard.KeepsState(),
		WatchingS: watchingS(o.kept()),
	}
	if first.report.PipedBytes > 0 {
		f.WatchingS = o.run.Seconds(evidence.Wall) // it may have waited for its input all the time
	}
	if obstacle := first.report.Obstacle(at.Landlock); first.err != nil {
		f.Obstacle = fmt.Sprintf("the state before its first run cannot be read (%v); tune --again makes a new one",
			first.err)
	} else if obstacle != nil {
		f.Obstacle = obstacle.String()
	} else if !first.earlier.HasCopies() {
		f.Obstacle = "the earlier copies of its files are gone; tune --again makes a new first run"
	}
	for _, entry := range first.earlier.Entries {
		if entry.Was == private.Kept || entry.Was == private.Lost {
			f.Changed = append(f.Changed, first.report.Short(entry.Path))
		}
	}
	return f
}

// watchingS is an upper bound on the time that recording has added to a run, and so also on what the library costs
// under exec. It only decides whether runs without recording are needed. The costs are several times those in
// docs/benchmarks.md.
func watchingS(seen *profile.Observation) float64 {
	const callS, openingS = 4e-6, 30e-6
	if seen == nil {
		return 0
	}
	seconds := (seen.Calls[profile.Opening] + seen.Calls[profile.Creating]) * openingS
	for _, calls := range seen.Calls {
		seconds += calls * callS
	}
	return seconds / float64(max(1, len(seen.Ranks)))
}

// remarkOn returns a warning about the times of a first run, from the report of its guard, or "".
func remarkOn(r *evidence.Run) string {
	if r.Guard != store.First {
		return ""
	}
	switch report := r.Report(); {
	case len(report.Unseen) > 0 && r.Policy.WholeRun:
		return "In a private run, what a part of the program would change is refused, so its time may be too short: " +
			report.Unseen[0].Clause() + "."
	case report.PipedBytes > 0:
		return "The whole time of the first run includes its wait for a pipe. Later runs read that input from a file."
	case report.ElsewhereIn != "":
		return "The program writes to " + report.ElsewhereIn + ", and its private runs write under scratch, which is " +
			"on another file system. To measure the right one, set scratch."
	}
	return ""
}
