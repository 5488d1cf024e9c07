package reports_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"hdf5lab/internal/testing/fake"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/reports"
)

var (
	printedRatio = regexp.MustCompile(`([\d.,]+)×`)
	printedTime  = regexp.MustCompile(`([\d.,]+) (s|ms|µs)\b`)
	// The ends of an interval, a goal, and the line at 1 are no quotients.
	otherRatio = regexp.MustCompile(`[\d.,]+×? to [\d.,]+×|speed-up of [\d.]+× in the|no (change|effect) +1.00×`)
	chartData  = regexp.MustCompile(`<script type="application/json">(.*)</script>`)
	// A headline is read with the sentence below it.
	endOfPassage = regexp.MustCompile(`</(tr|li|figcaption|dd)>|</p>\n?(?:<p class="detail">)?`)
	tag          = regexp.MustCompile(`<[^>]*>`)
)

// A figure is a printed number, with the most that rounding can have moved it.
type figure struct{ value, rounding float64 }

func figureOf(digits string, unit float64) figure {
	value, _ := strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64)
	_, decimals, _ := strings.Cut(digits, ".")
	return figure{value * unit, 0.5 * math.Pow10(-len(decimals)) * unit}
}

func (f figure) isRatioOf(a, b figure) bool {
	return f.value+f.rounding >= (a.value-a.rounding)/(b.value+b.rounding) &&
		f.value-f.rounding <= (a.value+a.rounding)/(b.value-b.rounding)
}

// unexplained returns the ratios of a passage that no two of its times give, and the number of all its ratios.
func unexplained(passage string) (ratios []string, count int) {
	var times []figure
	for _, match := range printedTime.FindAllStringSubmatch(passage, -1) {
		times = append(times, figureOf(match[1], map[string]float64{"s": 1, "ms": 1e-3, "µs": 1e-6}[match[2]]))
	}
	for _, match := range printedRatio.FindAllStringSubmatch(otherRatio.ReplaceAllString(passage, ""), -1) {
		follows := false
		for i, a := range times {
			for j, b := range times {
				follows = follows || i != j && figureOf(match[1], 1).isRatioOf(a, b)
			}
		}
		if count++; !follows {
			ratios = append(ratios, match[0])
		}
	}
	return ratios, count
}

func passagesOf(page string) []string {
	_, page, _ = strings.Cut(page, "<main>")
	page, _, _ = strings.Cut(page, "<footer>")
	page = endOfPassage.ReplaceAllStringFunc(chartData.ReplaceAllString(page, ""), func(end string) string {
		if strings.HasSuffix(end, `"detail">`) {
			return " "
		}
		return "\x00"
	})
	return strings.Split(html.UnescapeString(tag.ReplaceAllString(page, " ")), "\x00")
}

// generatedLab is noisy, so that another estimate than the ratio of the medians would show.
func generatedLab(t *testing.T, seed uint64) (*fake.Lab, []any) {
	random := rand.New(rand.NewPCG(seed, 0))
	gain := func() float64 { return math.Exp(4*random.Float64() - 0.7) }
	gains := fake.Gains{"env.A=1": gain(), "env.B=1": gain()}
	s, ini := fake.NewSubject(gains), ""
	if seed%2 == 1 {
		s, ini = fake.NewRecorded(gains, fake.Gains{"env.A=1": gain(), "rewrite.flush-less=100": gain()}), fake.ProgramINI
		s.Replay.Noise, s.Replay.Seed, s.Replay.Flushes, s.Flushes = 0.15, seed, true, true
	}
	s.Noise, s.Seed, s.ComputingS = 0.3*random.Float64(), seed, 3*random.Float64()
	s.Is.RunsProgram = seed%4 > 0
	ini += fmt.Sprintf("repeats = %d\neffort = layout\n[search]\nenv.A = 1\ngoal = 50x\n"+
		"[both]\nenv.A = 0, 1\nenv.B = 0, 1",
		1+random.IntN(12))
	l := fake.NewLab(t, s, ini, "fio", "baseline", "sweep both", "effects both", "findings", "goal", "hypotheses",
		"search", "pitfalls", "conclusion")
	l.Run("sweep-both", false)
	results := []any{l.Book()}
	l.Run("all", false)
	tuned, err := l.Tune(false)
	testbed.Check(t, err)
	return l, append(results, tuned, l.Try("env.B=1"), l.Book())
}

func expectRatiosInJSON(t *testing.T, value any) (count int) {
	switch value := value.(type) {
	case []any:
		for _, member := range value {
			count += expectRatiosInJSON(t, member)
		}
	case map[string]any:
		keepsBaseline := value["speedup"] == 1.0 && value["confirmed"] == false
		if speedup, ok := value["speedup"].(float64); ok && !keepsBaseline {
			before, _ := value["before_s"].(float64)
			after, _ := value["after_s"].(float64)
			if count++; !(math.Abs(before/after/speedup-1) < 1e-9) {
				t.Errorf("the speed-up does not follow: %v", value)
			}
		}
		for _, member := range value {
			count += expectRatiosInJSON(t, member)
		}
	}
	return count
}

func TestEveryRatioFollowsFromTheTimesBesideIt(t *testing.T) {
	t.Parallel()
	if wrong, _ := unexplained("It is 3.95× faster, from 337 ms to 101 ms, or 3.34× (2.90× to 4.00×)."); len(wrong) != 1 {
		t.Fatalf("the check finds %q", wrong)
	}
	printed, inJSON := 0, 0
	for seed := range uint64(24) {
		l, results := generatedLab(t, seed)
		var page, terminal, encoded bytes.Buffer
		book := l.Book()
		testbed.Check(t, reports.HTML(&page, book, nil))
		reports.NewTerminal(&terminal).Overview(book.Overview)
		passages := append(passagesOf(page.String()), strings.Split(terminal.String(), "\n\n")...)
		for _, passage := range passages {
			wrong, count := unexplained(passage)
			if printed += count; wrong != nil || strings.Contains(passage, "NaN") || strings.Contains(passage, "Inf") {
				t.Errorf("seed %d: %q in: %s", seed, wrong, strings.Join(strings.Fields(passage), " "))
			}
		}
		for _, match := range chartData.FindAllStringSubmatch(page.String(), -1) {
			if !strings.Contains(match[1], `"value":[`) || strings.Contains(match[1], "NaN") {
				t.Errorf("seed %d: the chart %s", seed, match[1])
			}
		}
		testbed.Check(t, reports.JSON(&encoded, results))
		var decoded any
		testbed.Check(t, json.Unmarshal(encoded.Bytes(), &decoded))
		inJSON += expectRatiosInJSON(t, decoded)
	}
	if printed < 200 || inJSON < 24 {
		t.Errorf("only %d printed ratios were checked, and %d in JSON", printed, inJSON)
	}
}
