package search_test

import (
	"strings"
	"testing"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
	"hdf5lab/internal/testing/fake"
	"hdf5lab/internal/testing/testbed"
)

// onlyA keeps the search to one knob, so that it is short.
const onlyA = "effort = environment\n[search]\nenv.A = 1"

func tune(l *fake.Lab, again bool) model.Tuned {
	l.Helper()
	tuned, err := l.Tune(again)
	if err != nil {
		l.Fatal(err)
	}
	return tuned
}

// fixOf returns the lab's fix as the arguments of try, or "".
func fixOf(l *fake.Lab) string {
	if fix := search.Of(l.View()).Fix(); fix != nil {
		return fix.Change()
	}
	return ""
}

func expectFix(l *fake.Lab, want string) {
	l.Helper()
	if got := fixOf(l); got != want {
		l.Errorf("the fix is %q, want %q", got, want)
	}
}

func TestTheNewestEvidenceDecides(t *testing.T) {
	for name, disprove := range map[string]func(*fake.Lab){
		"tune --again": func(l *fake.Lab) { tune(l, true) },
		"try":          func(l *fake.Lab) { l.Try("env.A=1") },
	} {
		t.Run(name, func(t *testing.T) {
			l := fake.NewLab(t, fake.NewSubject(fake.Gains{"env.A=1": 2}), onlyA, "baseline")
			if tuned := tune(l, false); !tuned.Confirmed {
				t.Fatalf("%+v", tuned)
			}
			expectFix(l, "env.A=1")
			l.SetGains(fake.Gains{"env.A=1": 0.5})
			disprove(l)
			expectFix(l, "")
			book := l.Book()
			testbed.Contains(t, strings.Join(book.Caveats, " "), "env.A=1 was confirmed earlier", "do not bear that out")
			if tuned := tune(l, false); tuned.Confirmed || strings.Contains(book.Headline, "env.A") {
				t.Errorf("%s\n%+v", book.Headline, tuned)
			}
		})
	}
}

func TestARetiredWinStaysRetired(t *testing.T) {
	for _, repeats := range []string{"repeats = 2", "repeats = 9", "repeats = 12"} {
		l := fake.NewLab(t, fake.NewSubject(fake.Gains{"env.A=1": 2}), "repeats = 6", "baseline")
		l.Run("baseline", false)
		l.Try("env.A=1")
		expectFix(l, "env.A=1")
		l.Run("baseline", true)
		expectFix(l, "")
		l.Edit("repeats = 6", repeats)
		expectFix(l, "")
		l.Run("baseline", false)
		expectFix(l, "")
		testbed.Contains(t, wording.Reversal(search.Of(l.View())), "before the baseline was measured again")
		l.Try("env.A=1")
		expectFix(l, "env.A=1")
	}
}

func TestTheSurelyBetterChangeIsTheFix(t *testing.T) {
	l := fake.NewLab(t, fake.NewSubject(fake.Gains{"env.A=1": 2, "env.B=1": 4, "steps=1": 9}), onlyA)
	tune(l, false)
	if tested := l.Try("steps=1"); tested.Verdict != stats.Faster || !strings.Contains(tested.Warnings[0], "no fix") {
		t.Errorf("%+v", tested)
	}
	expectFix(l, "env.A=1")
	l.Try("env.B=1")
	expectFix(l, "env.B=1")
	if tuned := tune(l, false); tuned.Settings["env.B"] != "1" || !tuned.Confirmed {
		t.Errorf("%+v", tuned)
	}
}

func TestAFixNamesWhatElseDiffers(t *testing.T) {
	l := fake.NewLab(t, fake.NewSubject(fake.Gains{"file-groups=2": 2}), "process-columns = 2", "conclusion")
	const driver = "It also changes the file driver from MPI-IO to POSIX."
	testbed.Contains(t, l.Try("file-groups=2").Summary, driver)
	testbed.Contains(t, l.Book().Detail, driver)
	testbed.Contains(t, l.Block("conclusion").Summary, driver)
	if summary := l.Try("env.A=1").Summary; strings.Contains(summary, "also") {
		t.Error(summary)
	}
}

func TestVerdicts(t *testing.T) {
	s := fake.NewSubject(fake.Gains{"env.A=1": 2, "env.A=2": 0.5, "env.SPOIL=1": 2})
	s.Is.RunsProgram, s.ComputingS = true, 1
	l := fake.NewLab(t, s, "")
	for change, want := range map[string]struct {
		stats.Verdict
		runs int
	}{
		"env.A=1": {stats.Faster, 23}, "env.A=2": {stats.Slower, 23}, "env.A=3": {stats.Same, 23},
		"env.FAIL=1": {compare.Failed, 3}, "env.SPOIL=1": {compare.Unsafe, 3}, "env.RISK=1": {compare.Unsafe, 1},
		"env.IGNORED=1": {compare.NotInEffect, 3},
	} {
		got := l.Try(change)
		if hasFigures := got.Speedup.Speedup != nil && got.Wall != nil; got.Verdict != want.Verdict ||
			got.Runs != want.runs || hasFigures != (want.runs == 23) {
			t.Errorf("%s: %+v", change, got)
		}
	}
	expectFix(l, "env.A=1")

	s.Noise = 0.5
	if got := fake.NewLab(t, s, "").Try("env.A=3"); got.Verdict != stats.Inconclusive || got.RepeatsNeeded <= 10 {
		t.Errorf("on a noisy machine: %+v", got)
	}
}

func TestAKilledSearchGoesOnToTheSameEnd(t *testing.T) {
	gains := fake.Gains{"libver-bound-low=latest": 2, "meta-block-size=1MiB": 1.5}
	whole := fake.NewLab(t, fake.NewSubject(gains), "budget = 40", "baseline")
	want := tune(whole, false)
	cut := fake.NewLab(t, fake.NewSubject(gains), "budget = 40", "baseline")
	var got model.Tuned
	for got.Verdict == "" {
		cut.KillAfter = 7
		got = tune(cut, false)
	}
	if len(want.Settings) != 2 || fixOf(cut) != fixOf(whole) || got.Stopped != string(tuner.BudgetSpent) {
		t.Errorf("in one go: %+v\nin parts: %+v", want, got)
	}
	if runs := cut.Run("all", false); runs != 0 {
		t.Errorf("a search that had ended made %d more runs", runs)
	}
}

func TestASearchNeedsABaseline(t *testing.T) {
	_, err := fake.NewLab(t, fake.NewSubject(nil), "env.FAIL = 1").Tune(false)
	if err == nil || !strings.Contains(err.Error(), "The baseline failed") {
		t.Error(err)
	}
}
