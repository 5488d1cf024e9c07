package search_test

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/fake"
	"hdf5lab/reports"
)

// A history is what a user does to one lab, at random.
type history struct {
	*fake.Lab
	random *rand.Rand
	done   []string
}

var knobs = []string{"env.A=1", "env.B=1", "env.C=1"}

func (h *history) randomGains() fake.Gains {
	gains := fake.Gains{}
	for _, knob := range knobs {
		gains[knob] = []float64{0.5, 1, 2, 3}[h.random.IntN(4)]
	}
	return gains
}

func (h *history) editINI() string {
	line := []string{
		fmt.Sprint("repeats = ", 2+h.random.IntN(11)), fmt.Sprint("steps = ", 1+h.random.IntN(2)),
		"goal-on = " + []string{"total", "write"}[h.random.IntN(2)], fmt.Sprint("budget = ", 5+h.random.IntN(30)),
	}[h.random.IntN(4)]
	key, _, _ := strings.Cut(line, " ")
	h.INI = regexp.MustCompile(`(?m)^`+key+` = .*`).ReplaceAllString(h.INI, line)
	return line
}

// step gives one command, which may be killed, and returns the answer of a tune that ended.
func (h *history) step() (tuned *model.Tuned) {
	again, knob := h.random.IntN(3) == 0, knobs[h.random.IntN(len(knobs))]
	if h.random.IntN(4) == 0 {
		h.KillAfter = 1 + h.random.IntN(30)
	}
	did := fmt.Sprintf("(again %t, kill after %d)", again, h.KillAfter)
	switch h.random.IntN(8) {
	case 0:
		did = "run baseline " + did
		h.Run("baseline", again)
	case 1:
		did = "run all " + did
		h.Run("all", again)
	case 2, 3:
		did = "try " + knob + " " + did
		h.Try(knob)
	case 4, 5:
		did = "tune " + did
		if answer := tune(h.Lab, again); answer.Verdict != "" {
			tuned = &answer
		}
	case 6:
		did = h.editINI()
	default:
		gains := h.randomGains()
		did = fmt.Sprint("the machine changes to ", gains)
		h.SetGains(gains)
	}
	h.done = append(h.done, did)
	return tuned
}

var settingInText = regexp.MustCompile(`env\.[A-C]`)

// named returns the knobs that a text names.
func named(text string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(settingInText.FindAllString(text, -1)))), " ")
}

// expectOneFix returns the knobs that every output names as the fix.
func (h *history) expectOneFix(tuned *model.Tuned) string {
	book, v := h.Book(), h.View()
	var page, asJSON, terminal bytes.Buffer
	if err := errors.Join(reports.HTML(&page, book, nil), reports.JSON(&asJSON, book)); err != nil {
		h.Fatal(err)
	}
	reports.NewTerminal(&terminal).Overview(book.Overview)
	deployed := search.Of(v).Deploy([]string{"program"}, true).Case
	fix := named(book.Headline)
	answers := map[string]string{"exec": named(deployed.Change(v.Baseline))}
	if conclusion := h.Block("conclusion"); strings.HasPrefix(conclusion.Summary, "Use ") || fix != "" {
		answers["the conclusion"] = named(conclusion.Summary)
	}
	if tuned != nil && (tuned.Confirmed || fix != "") {
		answers["tune"] = named(fmt.Sprint(tuned.Settings))
	}
	for output, answer := range answers {
		if answer != fix {
			h.Errorf("%s names %q, but the headline is %q", output, answer, book.Headline)
		}
	}
	for output, text := range map[string]string{
		"the page": html.UnescapeString(page.String()), "the JSON": asJSON.String(),
		"status": strings.Join(strings.Fields(terminal.String()), " "),
	} {
		if !strings.Contains(text, book.Headline) {
			h.Errorf("%s lacks the headline %q", output, book.Headline)
		}
	}
	return fix
}

// expectSupport looks at the runs alone, not at the comparisons that the product makes of them.
func (h *history) expectSupport(fix string) {
	v := h.View()
	var before, after []float64
	var newest store.Series
	for _, r := range slices.Backward(h.Record.Runs) {
		s := r.Series
		if r.Case.Steps != v.Baseline.Steps || !r.OK() {
			continue
		}
		if r.Again && r.Label == "baseline" && len(after) < stats.MinPairs {
			h.Errorf("%s has no proof since the baseline was measured again, in run %s", fix, r.ID)
			return
		}
		if s.Pairs == 0 || s.On != v.Baseline.GoalOn || named(fmt.Sprint(s.To)) != fix || r.WarmUp {
			continue
		}
		if fmt.Sprint(s) != fmt.Sprint(newest) {
			newest, before, after = s, nil, nil // the newer one was cut off
		}
		if r.Arm == "from" {
			before = append(before, r.Seconds(evidence.Total))
		} else {
			after = append(after, r.Seconds(evidence.Total))
		}
		if len(before) == s.Pairs && len(after) == s.Pairs {
			break
		}
	}
	if len(after) < stats.MinPairs || stats.Compare(before, after, 1).Verdict != stats.Faster {
		h.Errorf("the newest runs of %s do not support it: %v against %v", fix, after, before)
	}
}

func TestRandomHistoriesAgreeOnOneSupportedFix(t *testing.T) {
	const ini = "repeats = 3\nsteps = 1\ngoal-on = total\nbudget = 20\neffort = environment\n" +
		"[search]\nenv.A = 1\nenv.B = 1\nenv.C = 1"
	seeds, withFix := 16, 0
	if testing.Short() {
		seeds = 5
	}
	const steps = 14
	for seed := range uint64(seeds) {
		h := history{random: rand.New(rand.NewPCG(seed, 11))}
		s := fake.NewSubject(h.randomGains())
		s.Seed, s.Noise = seed, 0.05
		h.Lab = fake.NewLab(t, s, ini, "baseline", "search", "conclusion")
		for range steps {
			if fix := h.expectOneFix(h.step()); fix != "" {
				withFix++
				h.expectSupport(fix)
			}
			if t.Failed() {
				t.Fatalf("seed %d, after:\n%s", seed, strings.Join(h.done, "\n"))
			}
		}
	}
	if withFix < seeds*steps/5 {
		t.Errorf("only %d states had a fix, so the histories test little", withFix)
	}
}
