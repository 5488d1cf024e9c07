package compare

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Comparison is the result of comparing a text with the texts of some reference runs. The texts are equal only if
// Difference and Doubt are both "".
type Comparison struct {
	// Difference describes the first way in which the text differs from what all references print alike.
	Difference string
	// Doubt describes the first thing that is not known to be equal, but does not prove that the results differ.
	Doubt string
	// HasResults: some numbers are equal.
	HasResults bool
}

// Compare compares the text with the references. It ignores what differs between the references themselves.
func (t Text) Compare(references []Text) (c Comparison) {
	if len(references) == 0 || !isRead(t) || slices.ContainsFunc(references, func(r Text) bool { return !isRead(r) }) {
		return Comparison{Doubt: "what it printed cannot be read"}
	}
	if t.sum != "" && !slices.ContainsFunc(references, func(r Text) bool { return r.sum != t.sum }) {
		return Comparison{HasResults: t.hasNumbers}
	}
	for _, wording := range slices.Sorted(maps.Keys(references[0].byWording)) {
		if isInAll(wording, references) {
			c.add(t.compareWording(wording, references))
		}
	}
	c.add(Comparison{Difference: t.unexpectedLine(references)})
	if t.isPart || slices.ContainsFunc(references, func(r Text) bool { return r.isPart }) {
		c.Doubt = fmt.Sprintf("it prints over %d MiB, of which only the last %d lines were compared", mostParsed>>20,
			lastLines)
		if slices.ContainsFunc(references, func(r Text) bool { return r.isPart != t.isPart }) {
			c.Difference = "" // only the end of one text was compared with the whole of another
		}
	}
	return c
}

func (c *Comparison) add(other Comparison) {
	c.Difference, c.Doubt = cmp.Or(c.Difference, other.Difference), cmp.Or(c.Doubt, other.Doubt)
	c.HasResults = c.HasResults || other.HasResults
}

func isRead(t Text) bool { return t.byWording != nil }

func isInAll(wording string, texts []Text) bool {
	return !slices.ContainsFunc(texts, func(t Text) bool { return t.byWording[wording] == nil })
}

// unexpectedLine describes a line whose wording is not in all references, or returns "". It allows as many such
// wordings as a reference has itself, since a line may hold the name of a temporary file.
func (t Text) unexpectedLine(references []Text) string {
	allowed := 0
	for _, r := range references {
		allowed = max(allowed, len(r.wordingsNotInAll(references)))
	}
	if own := t.wordingsNotInAll(references); len(own) > allowed {
		return fmt.Sprintf("it also prints %.120q", t.byWording[own[0]][0].text)
	}
	return ""
}

func (t Text) wordingsNotInAll(texts []Text) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.byWording)), func(w string) bool { return isInAll(w, texts) })
}

// rows returns one string for each line, with the line's numbers at some places. A place is the index of a number
// within its line.
func rows(lines []line, places ...int) []string {
	all := make([]string, len(lines))
	for i, l := range lines {
		var row strings.Builder
		for _, place := range places {
			row.WriteString(l.numbers[place] + "\x00")
		}
		all[i] = row.String()
	}
	return all
}

func sorted(values []string) []string { return slices.Sorted(slices.Values(values)) }

func (t Text) compareWording(wording string, references []Text) (c Comparison) {
	own, expected := t.byWording[wording], references[0].byWording[wording]
	if own == nil {
		return Comparison{Difference: fmt.Sprintf("it does not print %.120q", expected[0].text)}
	}
	agree := func(form func([]line) []string) bool {
		wanted := form(expected)
		return !slices.ContainsFunc(references[1:], func(r Text) bool {
			return !slices.Equal(form(r.byWording[wording]), wanted)
		})
	}
	differs := func(form func([]line) []string) bool { return agree(form) && !slices.Equal(form(own), form(expected)) }
	if differs(func(lines []line) []string { return rows(lines) }) {
		return Comparison{Difference: fmt.Sprintf("it prints %d lines like %.120q in place of %d", len(own),
			expected[0].text, len(expected))}
	}
	var equal []int
	wordsBefore := strings.Split(wording, "\x00")
	for place := range expected[0].numbers {
		column := func(lines []line) []string { return sorted(rows(lines, place)) }
		isMeasured := func() bool {
			return unitInFront.MatchString(wordsBefore[place]) ||
				mayMeasure(own, place, t.Seconds) && mayMeasure(expected, place, references[0].Seconds)
		}
		switch {
		case !agree(column):
			if !isMeasured() {
				c.Doubt = cmp.Or(c.Doubt, t.lacksCommonValue(wording, place, references))
			}
		case !differs(column):
			equal = append(equal, place)
		case isMeasured() && (len(references) == 1 || !isPrecise(expected, place)):
			c.Doubt = cmp.Or(c.Doubt, describe(expected, own, place)+", which may be a time or a size")
		default:
			return Comparison{Difference: describe(expected, own, place)}
		}
	}
	c.HasResults = equal != nil
	if differs(func(lines []line) []string { return sorted(rows(lines, equal...)) }) {
		c.Difference = describe(expected, own, equal...)
	} else if t.Serial && differs(func(lines []line) []string { return rows(lines, equal...) }) {
		c.Doubt = fmt.Sprintf("it prints the lines like %.120q in another order", expected[0].text)
	}
	return c
}

// lacksCommonValue is for a place whose numbers vary between the references. It describes a value that all references
// print there and t does not, or returns "". Such a value may be a result, or may agree by chance.
func (t Text) lacksCommonValue(wording string, place int, references []Text) string {
	holders := map[string]int{}
	for _, r := range references {
		for _, value := range slices.Compact(sorted(rows(r.byWording[wording], place))) {
			holders[value]++
		}
	}
	for _, value := range rows(t.byWording[wording], place) {
		delete(holders, value)
	}
	lines := references[0].byWording[wording]
	for i, value := range rows(lines, place) {
		if holders[value] == len(references) {
			return fmt.Sprintf("it does not print %.120q, though such lines vary", lines[i].text)
		}
	}
	return ""
}

var (
	withUnit    = regexp.MustCompile(`^(?:` + clock + `)$|` + unit + `$`)
	unitInFront = regexp.MustCompile(`[\[(]` + unit + `[\])]\W*$`)
)

// mayMeasure reports a place whose numbers may be measurements: each has a unit of time or size, or could be a part of
// the run's time in seconds. A setting is meant to change such numbers, even where the references agree on them.
func mayMeasure(lines []line, place int, runSeconds float64) bool {
	return !slices.ContainsFunc(lines, func(l line) bool {
		seconds, err := strconv.ParseFloat(l.numbers[place], 64)
		fitsRun := err == nil && seconds >= 0 && seconds <= runSeconds
		return !fitsRun && !withUnit.MatchString(l.numbers[place])
	})
}

// isPrecise reports a plain number with so many digits that two runs would hardly agree on it if it were a time.
func isPrecise(lines []line, place int) bool {
	const mostDigitsByChance = 3
	return slices.ContainsFunc(lines, func(l line) bool {
		digits := strings.Trim(strings.Replace(l.numbers[place], ".", "", 1), "+0")
		return len(digits) > mostDigitsByChance && !withUnit.MatchString(l.numbers[place])
	})
}

func describe(expected, own []line, places ...int) string {
	firstSurplus := func(lines, others []line) string {
		counts := map[string]int{}
		for _, row := range rows(others, places...) {
			counts[row]++
		}
		for i, row := range rows(lines, places...) {
			if counts[row]--; counts[row] < 0 {
				return lines[i].text
			}
		}
		return lines[0].text
	}
	return fmt.Sprintf("it prints %.120q in place of %.120q", firstSurplus(own, expected), firstSurplus(expected, own))
}
