package search_test

import (
	"strings"
	"testing"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/wording"
	"hdf5lab/internal/testing/fake"
	"hdf5lab/internal/testing/testbed"
)

// programLike has its own output and computes, as a user's program does.
func programLike(gains fake.Gains) *fake.Subject {
	s := fake.NewSubject(gains)
	s.Is.RunsProgram, s.Is.ExecLine, s.ComputingS = true, "hdf5lab exec -- program", 1
	return s
}

func TestWithoutAComparisonNoSettingThatCanChangeDataIsRecommended(t *testing.T) {
	s := programLike(fake.Gains{"fill-values=false": 4, "env.A=1": 2})
	s.Silent = true
	l := fake.NewLab(t, s, "[search]\nfill-values = false\nenv.A = 1", "baseline")
	if tested := l.Try("fill-values=false"); tested.Verdict != stats.Faster || tested.Output != "not-compared" {
		t.Errorf("%+v", tested)
	}
	expectFix(l, "")
	if tuned := tune(l, false); !tuned.Confirmed || tuned.Output != "not-compared" {
		t.Errorf("%+v", tuned)
	}
	expectFix(l, "env.A=1")
	testbed.Contains(t, l.Book().Caveats[0], "The output was not compared, since there is none")
}

func TestAGainThatTheWholeRunContradictsIsNotConfirmed(t *testing.T) {
	s := programLike(fake.Gains{"env.A=1": 30})
	s.MovesWork = true
	l := fake.NewLab(t, s, onlyA, "baseline")
	if tested := l.Try("env.A=1"); tested.Verdict != stats.Same || !strings.Contains(tested.Summary, "only moved") {
		t.Errorf("%+v", tested)
	}
	if tuned := tune(l, false); tuned.Confirmed {
		t.Errorf("%+v", tuned)
	}
}

func TestAGainThatIsLostInTheComputingStillCounts(t *testing.T) {
	s := programLike(fake.Gains{"env.A=1": 3})
	s.ComputingS = 30
	if tested := fake.NewLab(t, s, onlyA, "baseline").Try("env.A=1"); tested.Verdict != stats.Faster {
		t.Errorf("%+v", tested)
	}
}

func TestExecSaysWhatItHoldsBackAndWhatThatGains(t *testing.T) {
	l := fake.NewLab(t, programLike(fake.Gains{"fill-values=false": 2}), onlyA, "baseline")
	l.Try("fill-values=false", "meta-block-size=1MiB")
	v := l.View()
	s := search.Of(v)
	deployment := s.Deploy([]string{"program"}, false)
	careful, notes, forced := deployment.Case, wording.Deployment(s, deployment), s.Deploy([]string{"program"}, true).Case
	if careful.Change(v.Baseline) != "meta-block-size=1MiB" || forced.Change(careful) != "fill-values=false" {
		t.Errorf("exec applies %q, and with --force %q", careful.Change(v.Baseline), forced.Change(v.Baseline))
	}
	testbed.Contains(t, strings.Join(notes, " "), "fill-values = false is held back", "The whole fix gains ", "--force")
}
