package experiment_test

import (
	"strings"
	"testing"

	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/testing/fake"
)

func expectAnswers(l *fake.Lab, answers map[string]experiment.Answer) {
	l.Helper()
	for line, want := range answers {
		claim, ok := experiment.ParseClaim(line)
		if got := claim.Check(l.View()); !ok || got.Answer != want {
			l.Errorf("%s: answer %d from %+v, want %d", line, got.Answer, got.Figure, want)
		}
	}
}

func TestClaimsAgainstTheMeasurements(t *testing.T) {
	s := fake.NewSubject(nil)
	s.Scales = true
	l := fake.NewLab(t, s, "max-ranks = 2", "fio", "baseline", "scaling weak")
	l.FioS = 0.5
	l.Run("all", false)
	expectAnswers(l, map[string]experiment.Answer{
		"total time < 2s": experiment.Holds, "Total time > 2 s": experiment.Fails, "total time < 1s": experiment.TooClose,
		"write rate > 100MiB/s": experiment.Holds, "read rate < 100MiB/s": experiment.Fails,
		"total rate > 30% of the ceiling": experiment.Holds, "total rate > 51%": experiment.TooClose,
		"weak scaling > 40%": experiment.Holds, "weak scaling > 70%": experiment.Fails,
	})
}

func TestAClaimOnAMissingNumberIsNotMeasured(t *testing.T) {
	s := fake.NewSubject(nil)
	s.Unseen = true
	l := fake.NewLab(t, s, "", "baseline")
	missing := map[string]experiment.Answer{}
	for _, about := range []string{"weak scaling ? 20%", "strong scaling ? 20%", "write time ? 1s", "total rate ? 1MiB/s",
		"total rate ? 5%"} {
		for _, sign := range "<>" {
			missing[strings.Replace(about, "?", string(sign), 1)] = experiment.NotMeasured
		}
	}
	expectAnswers(l, missing)
	l.Run("all", false)
	expectAnswers(l, missing)
}

func TestLinesThatAreNoClaims(t *testing.T) {
	for _, line := range []string{"write rate > 2s", "read time < 5MiB/s", "weak scaling > 2s", "total > 2x",
		"write > 5"} {
		if _, ok := experiment.ParseClaim(line); ok {
			t.Errorf("%q was read", line)
		}
	}
}
