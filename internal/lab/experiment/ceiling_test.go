package experiment_test

import (
	"strings"
	"testing"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/logbook/wording"
	"hdf5lab/internal/testing/fake"
	"hdf5lab/internal/testing/testbed"
)

func TestACeilingHoldsUntilItIsPassed(t *testing.T) {
	const onlyA = "effort = environment\n[search]\nenv.A = 1"
	for fioS, holds := range map[float64]bool{0.485: true, 0.52: false, 0.9: false} {
		l := fake.NewLab(t, fake.NewSubject(fake.Gains{"env.A=1": 2}), onlyA, "fio", "baseline", "goal")
		l.FioS = fioS
		tuned, err := l.Tune(false)
		testbed.Check(t, err)
		v := l.View()
		ceiling := experiment.StorageOf(v).CeilingOf(evidence.Total, v.BaselineSample().Newest())
		if ceiling.Holds() != holds || (tuned.Stopped == string(tuner.NearCeiling)) != holds {
			t.Errorf("fio takes %v s: the search stopped with %q, at %+v", fioS, tuned.Stopped, ceiling)
		}
		if !ceiling.Bounded || ceiling.Low >= fioS || ceiling.High <= fioS {
			t.Errorf("the interval of %+v misses %v", ceiling, fioS)
		}
		testbed.Contains(t, l.Book().Chart.Marks[0].Tip, "95% interval")
		for _, text := range []string{l.Book().Chart.Reading, l.Block("goal").Parts[0].Text} {
			if strings.Contains(text, "no ceiling") == holds {
				t.Errorf("fio takes %v s: %s", fioS, text)
			}
		}
	}
}

func TestOtherWorkPassesNoCeiling(t *testing.T) {
	l := fake.NewLab(t, fake.NewSubject(fake.Gains{"steps=1": 9}), "", "fio", "baseline")
	l.FioS = 0.5
	l.Run("all", false)
	l.Try("steps=1")
	if v := l.View(); !experiment.StorageOf(v).CeilingOf(evidence.Total, v.BaselineSample().Newest()).Holds() {
		t.Error("a smaller workload counts as having passed the ceiling")
	}
}

func TestGoals(t *testing.T) {
	for goal, want := range map[string][2]string{
		"1.5x": {"is not met", "is met"}, "3x": {"is not met", "is not met"}, "2s": {"is met", "is met"},
		"300MiB/s": {"is not met", "is met"}, "40%": {"is not met", "is met"}, "50%": {"is not met", "too close"},
	} {
		l := fake.NewLab(t, fake.NewSubject(fake.Gains{"env.A=1": 2}), "goal = "+goal, "fio", "baseline")
		l.FioS = 0.25
		l.Run("all", false)
		testbed.Contains(t, wording.GoalStatus(experiment.GoalOf(l.View()), nil), want[0])
		l.Try("env.A=1")
		testbed.Contains(t, l.Book().Detail, want[1])
	}
	l := fake.NewLab(t, fake.NewSubject(nil), "goal = 1ms", "fio", "baseline")
	l.Run("all", false)
	testbed.Contains(t, strings.Join(l.Book().Caveats, " "), "The goal is above the ceiling")
}
