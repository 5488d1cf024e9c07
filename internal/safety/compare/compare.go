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

// A Comparison is what a text has in common with some references. The texts are equal only if both sentences are "".
type Comparison struct {
	// Difference is the first from what all references print alike.
	Difference string
	// Doubt is the first thing that is not known to be equal, and is no sure sign of other results either.
	Doubt string
	// HasResults: some numbers are equal.
	HasResults bool
}

// Compare leaves out what differs between the references.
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
	c.add(Comparison{Difference: t.newLine(references)})
	if t.isPart || slices.ContainsFunc(references, func(r Text) bool { return r.isPart }) {
		c.Doubt = fmt.Sprintf("it prints over %d MiB, of which only the last %d lines were compared", mostParsed>>20,
			lastLines)
		if slices.ContainsFunc(references, func(r Text) bool { return r.isPart != t.isPart }) {
			c.Difference = "" // the last lines were set against all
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

// newLine allows as many new wordings as vary between the references, as one with a temporary name does.
func (t Text) newLine(references []Text) string {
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

// rows has the numbers at some places of each line, in the order of the lines.
func rows(lines []line, places ...int) []string {
	all := make([]string, len(lines))
	for i, l := range lines {
		for _, place := range places {
			all[i] += l.numbers[place] + "\x00"
		}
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
	for place := range expected[0].numbers {
		column := func(lines []line) []string { return sorted(rows(lines, place)) }
		isMeasured := func() bool { return t.mayMeasure(wording, place) && references[0].mayMeasure(wording, place) }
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

// lacksCommonValue is for a place at which some lines vary. The others may hold results, or agree by chance.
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

// mayMeasure reports a place whose numbers all have a unit of time or size, or could be a part of the run's time in
// seconds. A setting is meant to change those, and plain runs can agree on them.
func (t Text) mayMeasure(wording string, place int) bool {
	return unitInFront.MatchString(strings.Split(wording, "\x00")[place]) ||
		!slices.ContainsFunc(t.byWording[wording], func(l line) bool {
			seconds, err := strconv.ParseFloat(l.numbers[place], 64)
			fitsRun := err == nil && seconds >= 0 && seconds <= t.Seconds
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
