package replay

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/profile"
)

func codesOf(v Verdict) (codes []Code) {
	for _, r := range v.Reasons {
		codes = append(codes, r.Code)
	}
	return codes
}

func TestTheVerdictOnGivenTimes(t *testing.T) {
	for name, c := range map[string]struct {
		recordedS  float64
		replayedS  []float64
		state      State
		code       Code
		isUnusable bool
	}{
		"a quarter slower":             {1, []float64{1.25}, Faithful, "", false},
		"a quarter faster":             {1, []float64{0.75}, Faithful, "", false},
		"one outlier":                  {1, []float64{0.9, 1.1, 9}, Faithful, "", false},
		"one run just too slow":        {1, []float64{1.26}, NotChecked, TooFewRuns, false},
		"two runs of half the time":    {1, []float64{0.5, 0.5}, NotChecked, TooFewRuns, false},
		"one run of under half":        {1, []float64{0.49}, NotFaithful, TimeOff, false},
		"three runs just too slow":     {1, []float64{1.26, 1.3, 1.4}, NotFaithful, TimeOff, false},
		"three runs just too fast":     {1, []float64{0.6, 0.7, 0.74}, NotFaithful, TimeOff, false},
		"one of three comes close":     {1, []float64{1.2, 2.6, 4.7}, NotChecked, TimesScatter, false},
		"runs on both sides":           {1, []float64{0.5, 2, 2}, NotChecked, TimesScatter, false},
		"short and equal":              {0.004, []float64{0.004}, NotChecked, TooShort, false},
		"short and five times as slow": {0.002, []float64{0.01, 0.01, 0.01}, NotChecked, TooShort, false},
		"short, with a long replay":    {0.002, []float64{0.1}, NotFaithful, TimeOff, false},
		"threads one after another":    {0.028, []float64{0.012}, NotFaithful, TimeOff, false},
		"a busy recording":             {3.9, []float64{1, 1, 1}, NotFaithful, TimeOff, false},
		"a stalled recording":          {0.2, []float64{0.01, 0.01, 0.01}, NotFaithful, TimeOff, false},
		"far off in two runs":          {9, []float64{1, 1}, NotFaithful, TimeOff, false},
		"far too fast":                 {4.1, []float64{1, 1, 1}, NotFaithful, TimeGrosslyOff, true},
		"far too slow":                 {1, []float64{4.1, 5, 6}, NotFaithful, TimeGrosslyOff, true},
		"no time":                      {1, []float64{0}, NotFaithful, NoTime, true},
		"no time for a short program":  {1e-6, []float64{0}, NotFaithful, NoTime, true},
		"no time in one of three":      {1, []float64{1, 0, 1}, NotFaithful, NoTime, true},
		"no time on either side":       {0, []float64{0}, NotChecked, TooShort, false},
	} {
		var outcomes []Outcome
		for _, seconds := range c.replayedS {
			outcomes = append(outcomes, Outcome{RecordedS: c.recordedS, ReplayedS: seconds})
		}
		var want []Code
		if c.code != "" {
			want = []Code{c.code}
		}
		v := Judge(outcomes...)
		if v.State != c.state || !slices.Equal(codesOf(v), want) || v.IsUnusable() != c.isUnusable {
			t.Errorf("%s: %+v, unusable: %v", name, v, v.IsUnusable())
		}
		if want != nil && !strings.Contains(v.Sentence(), "the program took "+units.Seconds(c.recordedS)) {
			t.Errorf("%s: %s", name, v.Sentence())
		}
	}
}

func TestATimeThatIsOffIsSaidWithBothTimes(t *testing.T) {
	for _, replayedS := range []float64{1.5, 3} {
		said := Judge(Outcome{RecordedS: 1, ReplayedS: replayedS}).Sentence()
		if !strings.Contains(said, "it takes "+units.Seconds(replayedS)+" in HDF5, and the program took "+units.Seconds(1)) {
			t.Error(said)
		}
	}
}

func TestTheTimeOfASliceIsNotGivenAsTheProgramsWhole(t *testing.T) {
	for share, want := range map[float64]string{
		1:    "the program took " + units.Seconds(3) + " for the same calls;",
		0.55: "the program took " + units.Seconds(3) + " for the same calls (a slice, with 55% of its time in HDF5);",
	} {
		e := Expected{TotalS: 3, SameSettings: true, Share: share, IsSlice: share < 1}
		e.Work = Work{Calls: 10, WrittenBytes: 800}
		if said := Judge(e.Outcome(secondOfWrites(10, "a"), nil, "")).Sentence(); !strings.Contains(said, want) {
			t.Error(said)
		}
	}
}

// secondOfWrites is a run of one rank on each host.
func secondOfWrites(calls float64, hosts ...string) *profile.Observation {
	o := &profile.Observation{Datasets: []profile.Dataset{{Write: profile.Flow{Calls: calls, Bytes: 800}}}}
	for _, host := range hosts {
		rank := profile.Rank{Host: host}
		rank.Seconds[profile.Writing] = 1
		o.Ranks = append(o.Ranks, rank)
	}
	return o
}

func TestTheVerdictOnWhatAReplayHasLeft(t *testing.T) {
	type left struct {
		Expected
		replayed   *profile.Observation
		unreplayed []string
		heldBack   string
	}
	for name, c := range map[string]struct {
		change func(*left)
		state  State
		codes  []Code
	}{
		"the same":    {func(*left) {}, Faithful, nil},
		"a knob":      {func(l *left) { l.SameSettings = false }, NotChecked, []Code{OtherSettings}},
		"a part":      {func(l *left) { l.Share, l.Work.Calls = 0.1, 100 }, NotChecked, []Code{PartOnly}},
		"fewer calls": {func(l *left) { l.Work.Calls++ }, NotFaithful, []Code{OtherTransfers}},
		"fewer bytes": {func(l *left) { l.Work.ReadBytes++ }, NotFaithful, []Code{OtherTransfers}},
		"no call":     {func(l *left) { l.replayed = nil }, NotFaithful, []Code{OtherTransfers}},
		"other nodes": {func(l *left) { l.Nodes = 1 }, NotFaithful, []Code{OtherNodes}},
		"a doubt":     {func(l *left) { l.Doubts = []Reason{{Code: NoSample}} }, NotFaithful, []Code{NoSample}},
		"a bad copy":  {func(l *left) { l.heldBack = "no room" }, NotFaithful, []Code{CopyHeldBack}},
		"no call of a part": {
			func(l *left) { l.Share, l.replayed = 0.1, nil }, NotFaithful, []Code{NoTime},
		},
		"a call left out under a knob": {
			func(l *left) { l.SameSettings, l.unreplayed = false, []string{"H5Fmount"} }, NotFaithful, []Code{CallsNotMade},
		},
	} {
		l := left{
			Expected: Expected{TotalS: 1, Nodes: 2, SameSettings: true, Share: 1, Work: Work{Calls: 10, WrittenBytes: 800}},
			replayed: secondOfWrites(10, "a", "b"),
		}
		c.change(&l)
		v := Judge(l.Outcome(l.replayed, l.unreplayed, l.heldBack))
		if v.State != c.state || !slices.Equal(codesOf(v), c.codes) || v.IsUnusable() != (c.state == NotFaithful) {
			t.Errorf("%s: %+v", name, v)
		}
		if c.codes != nil && v.Why() == "" {
			t.Errorf("%s has no words", name)
		}
	}
}

func TestStoredDoubtsAreReadAsCodesOrAsText(t *testing.T) {
	stored, _ := json.Marshal(Reason{Code: InputResized, Path: "in.h5", Recorded: 1024, Replayed: 2048})
	var e Expected
	if err := json.Unmarshal([]byte(`{"doubts": ["an old doubt", `+string(stored)+`]}`), &e); err != nil {
		t.Fatal(err)
	}
	want := "an old doubt; the input in.h5 had " + units.Bytes(1024) + " when it was recorded, and has " +
		units.Bytes(2048) + " now"
	if v := Judge(e.Outcome(nil, nil, "")); !v.IsUnusable() || v.Why() != want {
		t.Errorf("%+v", v)
	}
}
