package search_test

import (
	"math"
	"testing"

	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/testing/fake"
	"hdf5lab/internal/testing/testbed"
)

func flushingLab(t *testing.T, gain float64) *fake.Lab {
	s := fake.NewRecorded(nil, fake.Gains{"rewrite.flush-less=100": gain})
	s.Replay.Flushes = true
	return fake.NewLab(t, s, fake.ProgramINI, "baseline")
}

func TestAdviceIsMeasuredOnTheReplayAndIsNoFix(t *testing.T) {
	for killAfter := 0; killAfter < 40; killAfter += 7 {
		l := flushingLab(t, 2)
		l.KillAfter = killAfter
		tune(l, false)
		tuned := tune(l, false)
		if tuned.Confirmed || len(tuned.Advice) != 1 || *tuned.Advice[0].Low <= 1 ||
			math.Abs(*tuned.Advice[0].Speedup.Speedup-2) > 0.1 {
			t.Fatalf("killed after %d runs: %+v", killAfter, tuned)
		}
		expectFix(l, "")
		expectProgramRuns(l, 1)
		testbed.Contains(t, l.Book().Headline, "On a replay", "only one flush in 100")
		testbed.Contains(t, tuned.Advice[0].How+tuned.Advice[0].Price, "H5Fflush", "crash")
	}
}

func TestACureThatDoesNotGainIsGivenUpEarlyAndIsNoAdvice(t *testing.T) {
	for _, gain := range []float64{0.5, 1} {
		l := flushingLab(t, gain)
		tuned, s := tune(l, false), search.Of(l.View())
		if first := s.Screening().Candidates[0]; len(tuned.Advice) > 0 || s.Cures().All != nil || !first.IsAdvice() ||
			len(first.Runs) != 1 {
			t.Errorf("with a gain of %g, after %d runs: %+v", gain, len(first.Runs), tuned)
		}
		testbed.Contains(t, tuned.Summary, "What is left")
	}
}

func TestNewerRunsRetireAdvice(t *testing.T) {
	l := flushingLab(t, 2)
	tune(l, false)
	l.Subject.Replay = flushingLab(t, 1).Subject.Replay
	if tuned := tune(l, true); len(tuned.Advice) > 0 || len(l.Book().Advice) > 0 {
		t.Errorf("%+v", tuned)
	}
}
