package replay

import (
	"math"
	"slices"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/profile"
)

// A State says whether replays stand for their recording.
type State int

// The states.
const (
	// NotChecked: no difference is known, and the times cannot show whether they agree.
	NotChecked State = iota
	// Faithful: the calls and bytes are those of the recording, and the time is within Tolerance of its time.
	Faithful
	NotFaithful
)

// Tolerance is the share of the recorded time by which a faithful replay may differ from it.
const Tolerance = 0.25

// The recording is a single run, so its own noise is not known. These limits stand in for it.
const (
	// noiseS is what starting the library, or losing the processor once, can add to a run.
	noiseS = 0.01
	// Fewer than LeastReplays show a difference only if it is beyond noiseFactor.
	LeastReplays, noiseFactor = 3, 2
	// A busy machine can slow a recording several times, or stall it. A time is grossly off only beyond both of these.
	grossFactor, grossS = 4, 0.25
)

// An Outcome is one replay, set against its recording. The times are the seconds of the slowest rank in HDF5.
type Outcome struct {
	// Differences say how its calls, bytes, inputs or machines are not those of the recording.
	Differences []Reason
	// Changes say what was changed on purpose, so that the two times do not compare.
	Changes              []Reason
	RecordedS, ReplayedS float64
	// SliceShare is the share of the program's time in HDF5 that a slice has. It is 0 for a whole trace.
	SliceShare float64
}

// TimesCompare reports a replay with the settings of the recording.
func (o Outcome) TimesCompare() bool { return len(o.Changes) == 0 }

// Outcome takes what a replay has left. replayed is nil if it made no call, and heldBack is the text of HeldBackFile.
func (e Expected) Outcome(replayed *profile.Observation, unreplayed []string, heldBack string) Outcome {
	o := Outcome{RecordedS: e.TotalS}
	if e.IsSlice && e.Share < 1 {
		o.SliceShare = e.Share
	}
	differs := func(r Reason) { o.Differences = append(o.Differences, r) }
	if heldBack != "" {
		differs(Reason{Code: CopyHeldBack, Detail: heldBack})
	}
	o.Differences = append(o.Differences, e.Doubts...)
	if len(unreplayed) > 0 {
		differs(Reason{Code: CallsNotMade, Calls: unreplayed})
	}
	var work Work
	if replayed != nil {
		work, o.ReplayedS = workOf(replayed), replayed.Slowest().TotalS()
		if nodes, _ := replayed.Placement(); e.Nodes > 0 && nodes != e.Nodes {
			differs(Reason{Code: OtherNodes, Recorded: float64(e.Nodes), Replayed: float64(nodes)})
		}
	}
	if e.Share < 1 && !e.IsSlice {
		o.Changes = append(o.Changes, Reason{Code: PartOnly})
	} else if work != e.Work {
		differs(Reason{Code: OtherTransfers, RecordedWork: e.Work, ReplayedWork: work})
	}
	if !e.SameSettings {
		o.Changes = append(o.Changes, Reason{Code: OtherSettings})
	}
	return o
}

// A Verdict judges the replays of one case. It has Reasons unless it is Faithful, or there was no replay to judge.
type Verdict struct {
	State   State
	Reasons []Reason
}

// IsUnusable reports replays on which nothing should be measured. Replays whose time is off, but not grossly, still
// make the program's calls, so they can show which of two settings is faster.
func (v Verdict) IsUnusable() bool {
	return v.State == NotFaithful && v.Reasons[0].Code != TimeOff
}

// Judge gives the verdict on replays of one recording, under the same settings.
func Judge(outcomes ...Outcome) Verdict {
	if len(outcomes) == 0 {
		return Verdict{}
	}
	var replayedS []float64
	for _, o := range slices.Backward(outcomes) {
		if len(o.Differences) > 0 {
			return Verdict{NotFaithful, o.Differences}
		}
		if o.ReplayedS <= 0 && o.RecordedS > 0 {
			return Verdict{NotFaithful, []Reason{{Code: NoTime, Recorded: o.RecordedS, SliceShare: o.SliceShare}}}
		}
		replayedS = append(replayedS, o.ReplayedS)
	}
	if !outcomes[0].TimesCompare() {
		return Verdict{NotChecked, outcomes[0].Changes}
	}
	return judgeTimes(outcomes[0].RecordedS, outcomes[0].SliceShare, replayedS)
}

func judgeTimes(recordedS, sliceShare float64, replayedS []float64) Verdict {
	medianS := stats.Median(replayedS)
	because := func(state State, code Code) Verdict {
		return Verdict{state, []Reason{{Code: code, Recorded: recordedS, Replayed: medianS, SliceShare: sliceShare}}}
	}
	isOff := func(seconds float64) bool { return math.Abs(seconds-recordedS) > Tolerance*recordedS }
	// Noise could explain a difference that only some replays show, so the time nearest to the recording decides.
	nearestS := min(max(recordedS, slices.Min(replayedS)), slices.Max(replayedS))
	gapS, factor := math.Abs(nearestS-recordedS), max(nearestS/recordedS, recordedS/nearestS)
	switch {
	case recordedS >= noiseS && !isOff(medianS):
		return Verdict{State: Faithful}
	case math.Abs(medianS-recordedS) <= noiseS:
		return because(NotChecked, TooShort)
	case !isOff(nearestS) || gapS <= noiseS:
		return because(NotChecked, TimesScatter)
	case len(replayedS) < LeastReplays && factor <= noiseFactor:
		return because(NotChecked, TooFewRuns)
	case len(replayedS) >= LeastReplays && factor > grossFactor && gapS > grossS:
		return because(NotFaithful, TimeGrosslyOff)
	}
	return because(NotFaithful, TimeOff)
}
