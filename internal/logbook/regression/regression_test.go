package regression

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/testing/testbed"
)

func diagnosisOf(lines []line) model.Diagnosis {
	census := &profile.Census{IsWhole: true, Lines: lines}
	for counter := range profile.Counters {
		census.Counters = append(census.Counters, counter.Kind().Key)
	}
	for _, l := range lines {
		census.Total.Add(l.Counts)
	}
	return model.Diagnosis{Counts: census}
}

func randomLines(random *rand.Rand) (lines []line) {
	for i := range 1 + random.IntN(12) {
		l := line{
			Where:   fmt.Sprint("a.py:", i+1),
			Dataset: []string{"", "/x", "/y"}[random.IntN(3)],
			Call:    "H5Dread",
			Seconds: random.Float64(),
		}
		if random.IntN(2) == 0 {
			l.Fingerprint = fmt.Sprint(i)
		}
		for counter := range l.Counts {
			l.Counts[counter] = 1 + random.Int64N(1000)
		}
		lines = append(lines, l)
	}
	return lines
}

// moved has other numbers, another order and other times.
func moved(random *rand.Rand, lines []line) []line {
	lines = slices.Clone(lines)
	random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	for i := range lines {
		lines[i].Where, lines[i].Seconds = fmt.Sprint("a.py:", i+1), 100*random.Float64()
	}
	return lines
}

func TestMovedLinesPassAndAGrownOneIsNamed(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 1))
		a := diagnosisOf(randomLines(random))
		lines := moved(random, a.Counts.Lines)
		if c, err := Between(a, diagnosisOf(lines), 0); err != nil || c.Regressions != 0 {
			t.Fatalf("seed %d: %s, %v", seed, c.Summary, err)
		}
		planted, counter := &lines[random.IntN(len(lines))], random.IntN(int(profile.Counters))
		planted.Counts[counter] += a.Counts.Total[counter]/8 + 1
		c, _ := Between(a, diagnosisOf(lines), 0.1)
		if c.Regressions != 1 || !c.Counts[counter].Regression || c.Counts[counter].Where != planted.Where {
			t.Fatalf("seed %d: %s has grown, and the counts are %+v", seed, planted.Where, c.Counts)
		}
	}
}

func TestOnlyWhatAScheduleChangesGetsMoreRoom(t *testing.T) {
	before := line{Where: "a.py:1", Counts: profile.Counts{profile.CallCount: 100, profile.RequestCount: 100}}
	for _, c := range []struct {
		calls, requests int64
		want            int
	}{{100, 190, 0}, {100, 210, 1}, {120, 100, 1}} {
		b := diagnosisOf(
			[]line{{Where: "a.py:1", Counts: profile.Counts{profile.CallCount: c.calls, profile.RequestCount: c.requests}}},
		)
		b.Counts.IsScheduled = true
		if got, _ := Between(diagnosisOf([]line{before}), b, 0.1); got.Regressions != c.want {
			t.Errorf("%+v: %s", c, got.Summary)
		}
	}
}

func TestAReleaseIsBlamedOnlyIfTheSourceIsTheSame(t *testing.T) {
	of := func(release, text string, calls int64) model.Diagnosis {
		d := diagnosisOf([]line{{Where: "a.py:1", Fingerprint: text, Counts: profile.Counts{profile.CallCount: calls}}})
		d.Software = map[string]string{"xarray": release}
		return d
	}
	same, _ := Between(of("1", "a", 10), of("2", "a", 50), -1)
	testbed.Contains(t, same.Summary, "the likely cause is a change of release: xarray from 1 to 2")
	edited, _ := Between(of("1", "a", 10), of("2", "b", 50), -1)
	testbed.Contains(t, edited.Summary, "The releases differ: xarray from 1 to 2")
}
