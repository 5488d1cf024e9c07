package reports_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/fake"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/reports"
)

// A story is all that a lab says after a search, and the runs that it has.
type story struct {
	book  *model.Logbook
	tuned model.Tuned
	runs  evidence.Runs
	// all is the page, the terminal and the sentences of the JSON. firstScreen is that of the page and the terminal.
	all, firstScreen string
}

// generatedStory has a benchmark, a program, or a program with a replay; with a gain, with none, or with nothing to
// try.
func generatedStory(t *testing.T, seed uint64) story {
	const cure = "meta-block-size=1MiB"
	random := rand.New(rand.NewPCG(seed, 1))
	gain := func() float64 {
		return []float64{1, 1 + random.Float64()/5, math.Exp(3 * random.Float64())}[random.IntN(3)]
	}
	onProgram := gain()
	s, ini := fake.NewSubject(fake.Gains{cure: onProgram}), ""
	if s.Is.RunsProgram = seed%4 == 1; seed%4 > 1 {
		onReplay := []float64{onProgram, gain()}[random.IntN(2)]
		s = fake.NewRecorded(fake.Gains{cure: onProgram}, fake.Gains{cure: onReplay, "rewrite.flush-less=100": gain()})
		s.Flushes, ini = random.IntN(2) == 0, fake.ProgramINI
		s.Replay.Noise, s.Replay.Seed, s.Replay.Flushes = 0.1, seed+1000, s.Flushes
	}
	s.Noise, s.Seed, s.ComputingS = 0.1*random.Float64(), seed, 2*random.Float64()
	ini += fmt.Sprintf("repeats = %d\n", 1+random.IntN(8))
	if random.IntN(4) == 0 {
		ini += "effort = environment\n" // which leaves nothing to try
	} else {
		ini += "[search]\nmeta-block-size = 1MiB\n"
	}
	l := fake.NewLab(t, s, ini, "baseline", "findings", "search", "pitfalls", "conclusion")
	tuned, err := l.Tune(false)
	testbed.Check(t, err)
	result := story{book: l.Book(), tuned: tuned, runs: l.Record.Runs}
	var page, terminal bytes.Buffer
	testbed.Check(t, reports.HTML(&page, result.book, nil))
	reports.NewTerminal(&terminal).Overview(result.book.Overview)
	top, _, _ := strings.Cut(page.String(), "</section>")
	result.firstScreen = strings.Join(passagesOf(top), "\n") + terminal.String()
	result.all = strings.Join(passagesOf(page.String()), "\n") + terminal.String() + tuned.Summary
	return result
}

func (s story) count(keep func(r *evidence.Run) bool) int { return len(s.runs.Where(keep)) }

func isReplay(r *evidence.Run) bool { return r.Case.Trace != "" }

// contradictions returns the statements of a quantity that differ from the model's, and counts all.
func (s story) contradictions() (wrong []string, checked int) {
	quantities := map[string]string{
		`(?:tried|stopped after|best of) (\d+) candidate`: fmt.Sprint(s.tuned.Candidates),
	}
	if run := s.book.WholeRun; run != nil {
		const time = `([\d.,]+ [mµ]?s)`
		before, after, name := units.Seconds(run.BeforeS), units.Seconds(run.AfterS), regexp.QuoteMeta(run.Program)
		quantities[name+`(?::| takes) `+time], quantities[`(?:Before|The whole run) +`+time+` +(?:After|\n)`] = before, before
		quantities[`[Tt]he whole run went from `+time] = before
		quantities[`(?:`+name+`:|[Tt]he whole run went from) [^ ]+ [mµ]?s to `+time] = after
		for _, side := range []struct {
			seconds float64
			ids     []string
		}{{run.BeforeS, run.BeforeRuns}, {run.AfterS, run.AfterRuns}} {
			linked := s.runs.Where(func(r *evidence.Run) bool { return slices.Contains(side.ids, r.ID) })
			if side.seconds > 0 && (len(linked.Where(isReplay)) > 0 || linked.Time(evidence.Wall).Median != side.seconds) {
				wrong = append(wrong, fmt.Sprintf("%v is not the program's time in %v", side.seconds, side.ids))
			}
		}
		if wall := s.tuned.Wall; wall != nil && run.AfterS > 0 && (wall.BeforeS != run.BeforeS || wall.AfterS != run.AfterS) {
			wrong = append(wrong, fmt.Sprintf("the JSON has %v to %v", wall.BeforeS, wall.AfterS))
		}
	}
	for pattern, want := range quantities {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(s.all, -1) {
			if checked++; match[1] != want {
				wrong = append(wrong, fmt.Sprintf("%q, where it is %s", match[0], want))
			}
		}
	}
	return wrong, checked
}

// steps has, for a phrase, whether what it says has happened.
func (s story) steps() map[string]bool {
	baseline := s.runs.Where(func(r *evidence.Run) bool { return r.Observation != nil })[0].Case
	isChanged := func(r *evidence.Run) bool {
		return slices.ContainsFunc(r.Case.Differences(baseline), func(key string) bool { return key != "trace" })
	}
	tried := s.count(isChanged) > 0
	programRanChanged := s.count(func(r *evidence.Run) bool { return isChanged(r) && !isReplay(r) }) > 0
	return map[string]bool{
		`[Oo]n (a|the) replay`:                            s.count(isReplay) > 0,
		`[Nn]o change was tried|has tried nothing`:        !tried,
		`search (tried|stopped after)|best of|fresh runs`: tried,
		`one run with the fix`:                            programRanChanged,
		`No change has been confirmed yet`:                false, // the search has ended
		`no gain was confirmed|No confirmed gain`:         !s.tuned.Confirmed,
		`same output`:                   programRanChanged,
		`no change has come that far`:   s.count(func(r *evidence.Run) bool { return r.Series.Role == "confirmation" }) == 0,
		`\b0 (candidates|runs|changes)`: false,
	}
}

func TestALabTellsOneStory(t *testing.T) {
	t.Parallel()
	checked, seen := 0, map[string]bool{}
	for seed := range uint64(48) {
		s := generatedStory(t, seed)
		wrong, count := s.contradictions()
		checked += count
		for phrase, hasHappened := range s.steps() {
			if said := regexp.MustCompile(`.{0,60}(` + phrase + `).{0,40}`).FindString(s.all); said != "" && !hasHappened {
				wrong = append(wrong, "it has not happened: "+said)
			} else if said != "" {
				seen[phrase] = true
			}
		}
		for _, a := range s.book.Advice {
			if both := units.Seconds(a.BeforeS) + " to " + units.Seconds(a.AfterS); strings.Contains(s.firstScreen, both) {
				wrong = append(wrong, "the first screen has the replay's "+both)
			}
		}
		if wrong != nil {
			t.Errorf("seed %d: %s\n%s", seed, s.book.Headline, strings.Join(wrong, "\n"))
		}
	}
	if checked < 150 || len(seen) < 7 {
		t.Errorf("only %d statements were checked, and of the steps only %v", checked, seen)
	}
}
