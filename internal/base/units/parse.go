package units

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

var sizeText = regexp.MustCompile(`(?i)^(\d+(\.\d+)?)\s*(b|[kmgt]i?b?)?$`)

// ParseSize reads a bare K, M, G or T as binary, like lfs, fio and IOR; kB and MB are decimal.
func ParseSize(text string) (int64, bool) {
	m := sizeText.FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	number, fraction, unit := m[1], m[2], strings.ToLower(m[3])
	if fraction != "" && (unit == "" || unit == "b") {
		return 0, false
	}
	if len(unit) == 1 && unit != "b" {
		unit += "ib"
	}
	n, err := humanize.ParseBytes(number + unit)
	return int64(n), err == nil && n <= math.MaxInt64
}

var (
	durationWords = strings.NewReplacer(" ", "", "seconds", "s", "second", "s", "secs", "s", "sec", "s",
		"minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h", "hrs", "h", "hr", "h")
	bareNumber = regexp.MustCompile(`^\d+(\.\d+)?$`)
)

// ParseDuration takes a bare number as seconds.
func ParseDuration(text string) (time.Duration, bool) {
	if bareNumber.MatchString(text) {
		text += "s"
	}
	d, err := time.ParseDuration(durationWords.Replace(strings.ToLower(text)))
	return d, err == nil && d >= 0
}

var slurmTime = regexp.MustCompile(`^(?:(\d{1,4})-)?(\d{1,6})(?::(\d\d?))?(?::(\d\d?))?$`)

// ParseSlurmTime reads the forms of sbatch --time: M, M:S, H:M:S, D-H, D-H:M and D-H:M:S.
func ParseSlurmTime(text string) (d time.Duration, ok bool) {
	m := slurmTime.FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	scales := []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second}
	if m[1] == "" && m[4] == "" {
		scales = []time.Duration{0, time.Minute, time.Second, 0}
	}
	for i, scale := range scales {
		n, _ := strconv.Atoi(m[i+1]) // a missing field is 0
		d += time.Duration(n) * scale
	}
	return d, true
}

// A Dimension is what an Amount measures.
type Dimension int

// The dimensions, in seconds, bytes per second, shares of 1, and plain ratios.
const (
	Time Dimension = iota + 1
	Speed
	Share
	Ratio
)

// An Amount is a figure that a user wrote with its unit.
type Amount struct {
	Dimension
	Value float64
}

// ParseAmount reads a positive figure such as 2s, 500MiB/s, 80% or 1.5x. It needs the unit, which says what is meant.
func ParseAmount(text string) (Amount, bool) {
	text = strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(text, " ", ""), "×", "x"))
	var a Amount
	if size, isRate := strings.CutSuffix(text, "/s"); isRate {
		bytes, _ := ParseSize(size) // 0 is refused below
		a = Amount{Speed, float64(bytes)}
	} else if number := strings.TrimRight(text, "%x"); len(number) == len(text)-1 && bareNumber.MatchString(number) {
		value, _ := strconv.ParseFloat(number, 64)
		a = map[byte]Amount{'%': {Share, value / 100}, 'x': {Ratio, value}}[text[len(number)]]
	} else if d, ok := ParseDuration(text); ok && !bareNumber.MatchString(text) {
		a = Amount{Time, d.Seconds()}
	}
	return a, a.Value > 0 && !math.IsInf(a.Value, 0)
}

// Word returns the function that formats figures of a dimension.
func (d Dimension) Word() func(float64) string {
	return map[Dimension]func(float64) string{Time: Seconds, Speed: Rate, Share: Percent, Ratio: Factor}[d]
}
