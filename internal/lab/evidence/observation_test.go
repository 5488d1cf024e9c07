package evidence

import "testing"

func TestAReplaysTimeIsOffOnlyIfEveryReplayIs(t *testing.T) {
	for _, c := range []struct {
		replayedS []float64
		isOff     bool
	}{
		{[]float64{1.4, 2.6, 4.7}, false}, {[]float64{2.1, 2.6, 4.7}, true},
		{[]float64{0.2, 0.3, 0.6}, false}, {[]float64{0.2, 0.3, 0.4}, true},
	} {
		var runs Runs
		for _, seconds := range c.replayedS {
			runs = append(runs, &Run{
				AsRecorded: true, Policy: Policy{Timed: true}, Metrics: map[string]float64{TotalS: seconds, RecordedS: 1},
			})
		}
		if why := runs.Unfaithful(true); (why != "") != c.isOff {
			t.Errorf("replays of %v s, for a recording of 1 s: %q", c.replayedS, why)
		}
	}
}
