package experiment

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
)

// A Claim is one line of an expect or symptoms block. It is about a side of the baseline, or about a kind of scaling.
type Claim struct {
	Text string
	units.Amount
	Side    evidence.Side
	above   bool
	scaling string
}

var claimLine = regexp.MustCompile(`(?i)^(write|read|total|weak|strong)\b\s*` +
	`(rate|time|scaling(?: efficiency)?|efficiency|)\s*([<>])=?\s*(.+?)(?: of (?:the )?ceiling)?$`)

// ParseClaim reads a line such as "write rate > 500MiB/s".
func ParseClaim(line string) (Claim, bool) {
	match := claimLine.FindStringSubmatch(strings.Join(strings.Fields(line), " "))
	if match == nil {
		return Claim{}, false
	}
	about, noun := strings.ToLower(match[1]), strings.ToLower(match[2])
	amount, ok := units.ParseAmount(match[4])
	c := Claim{Text: line, Amount: amount, above: match[3] == ">"}
	if about == "weak" || about == "strong" {
		c.scaling = about
		return c, ok && c.Dimension == units.Share && noun != "time" && noun != "rate"
	}
	c.Side = evidence.Side(about)
	isTime := c.Dimension == units.Time
	return c, ok && c.Dimension != units.Ratio && (noun == "" || noun == "time" && isTime || noun == "rate" && !isTime)
}

// An Answer is what the measurements say to a claim.
type Answer int

// The answers.
const (
	Holds Answer = iota
	Fails
	TooClose
	NotMeasured
)

// A Checked claim has the figure that answers it, and the runs behind that.
type Checked struct {
	Answer
	// Figure has the extremes of the runs as Low and High where it is not Bounded.
	Figure stats.Summary
	Runs   evidence.Runs
}

// Check sets the claim against the measurements.
func (c Claim) Check(v *View) Checked {
	if c.scaling == "" {
		return c.checkOn(v, v.BaselineSample().Runs)
	}
	wants := ProbesOf(v).Scaling(c.scaling)
	if len(wants) < 2 {
		return Checked{Answer: NotMeasured}
	}
	smallest, largest := v.Sample(wants[0]), v.Sample(wants[len(wants)-1])
	if !smallest.Measured() {
		return Checked{Answer: NotMeasured}
	}
	efficiencies, ideal := largest.Rates(evidence.Total), IdealRate(smallest, largest, evidence.Total)
	for i := range efficiencies {
		efficiencies[i] /= ideal
	}
	return c.answer(summariseWithRange(efficiencies), slices.Concat(smallest.Runs, largest.Runs))
}

// checkOn checks a claim about the time, the rate or the share of the ceiling of some runs.
func (c Claim) checkOn(v *View, runs evidence.Runs) Checked {
	switch {
	case c.Dimension == units.Speed:
		return c.answer(summariseWithRange(runs.Rates(c.Side)), runs)
	case c.Dimension == units.Share && len(runs) > 0:
		return c.answer(StorageOf(v).Share(c.Side, runs), runs)
	}
	return c.answer(summariseWithRange(runs.Times(c.Side)), runs)
}

// summariseWithRange summarises values. With too few for an interval, Low and High are their extremes.
func summariseWithRange(values []float64) stats.Summary {
	s := stats.Summarise(values)
	if s.N > 0 && !s.Bounded {
		s.Low, s.High = slices.Min(values), slices.Max(values)
	}
	return s
}

// answer says Holds or Fails only if the figure's whole range is on one side of the claim's value. A figure that is
// missing, or is no number, gives NotMeasured.
func (c Claim) answer(figure stats.Summary, runs evidence.Runs) Checked {
	sum := figure.Low + figure.Median + figure.High
	switch {
	case figure.N == 0 || math.IsNaN(sum) || math.IsInf(sum, 0):
		return Checked{Answer: NotMeasured, Runs: runs}
	case figure.Low <= c.Value && c.Value <= figure.High:
		return Checked{TooClose, figure, runs}
	case c.above == (figure.Low > c.Value):
		return Checked{Holds, figure, runs}
	}
	return Checked{Fails, figure, runs}
}
