// Package printed compares what a program prints. It counts only what several runs with the same settings print alike,
// and leaves out times, rates and sizes, which a setting is meant to change.
package printed

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Text is the lines of one run, by their wording: a line with its numbers taken out. Their order does not count,
// since ranks print in any.
type Text map[string]*lines

type lines struct {
	// examples has some of the lines as they were printed. results has, for each place of a number, the values in all
	// of the lines, sorted; none for a place that holds a measurement.
	examples []string
	results  [][]string
	// measures: the wording speaks of a time or a size, so it may change with the unit.
	measures bool
}

var (
	// A date and a time of day count as one number each.
	number = regexp.MustCompile(`\d{4}-\d\d-\d\d|\d+(?::\d\d)+(?:\.\d+)?|` +
		`[-+]?(?:\d+\.?\d*|\.\d+)(?:[eEdD][-+]?\d+)?`)
	// A unit follows a measurement, and a label comes before it.
	unit = regexp.MustCompile(`(?i)^\s*(?:[mnuµ]?s|(?:milli|micro)?sec(?:ond)?s?|min(?:ute)?s?|` +
		`[kmgt]?i?b(?:ytes?)?|\w*/s)\b`)
	label = regexp.MustCompile(`(?i)time|elapsed|took|wall|cpu|duration|second|\beta\b|\brate|speed|throughput|` +
		`bandwidth|size|bytes|memory|chunk|cache|layout|align|\bdate\b|\[m?s\]|\(m?s\)|[_\s]m?s\W*$|b/s`)
	letter = regexp.MustCompile(`\pL`)
)

// Of more than mostBytes, only the last lines are compared.
const mostBytes, lastLines, keptExamples = 256 << 10, 200, 50

// Parse reads a program's standard output.
func Parse(output string) Text {
	all := strings.FieldsFunc(output[max(0, len(output)-mostBytes):], func(r rune) bool { return r == '\n' || r == '\r' })
	if len(output) > mostBytes {
		all = all[max(min(1, len(all)), len(all)-lastLines):]
	}
	text := Text{}
	for _, line := range all {
		text.add(strings.Join(strings.Fields(line), " "))
	}
	for _, l := range text {
		for _, values := range l.results {
			slices.Sort(values)
		}
	}
	return text
}

func (t Text) add(line string) {
	wording, places := number.ReplaceAllString(line, "\x00"), number.FindAllStringIndex(line, -1)
	l := t[wording]
	if l == nil {
		l = &lines{results: make([][]string, strings.Count(wording, "\x00")), measures: label.MatchString(line)}
		t[wording] = l
	}
	if len(l.examples) < keptExamples {
		l.examples = append(l.examples, line)
	}
	end, labelled := 0, false
	for i, place := range places {
		before, value := line[end:place[0]], line[place[0]:place[1]]
		// A label holds for all the numbers of a list.
		if letter.MatchString(before) {
			labelled = label.MatchString(before)
		}
		isClock := strings.Contains(value, ":") || strings.Count(value, "-") == 2 && value[0] != '-'
		if labelled || isClock || unit.MatchString(line[place[1]:]) {
			l.measures = true
		} else {
			l.results[i] = append(l.results[i], value)
		}
		end = place[1]
	}
}

// Compare words the first difference from what all references print alike, or else counts the numbers that are equal.
func (t Text) Compare(references []Text) (difference string, equalNumbers int) {
	if len(references) == 0 {
		return "", 0
	}
	for _, wording := range slices.Sorted(maps.Keys(references[0])) {
		expected, own := references[0][wording], t[wording]
		if slices.ContainsFunc(references, func(r Text) bool { return r[wording] == nil }) {
			continue
		}
		varies := false
		for place, values := range expected.results {
			switch differs := func(r Text) bool { return !slices.Equal(r[wording].results[place], values) }; {
			case slices.ContainsFunc(references, differs):
				varies = true
			case own != nil && differs(t):
				return describe(expected, own), 0
			case own != nil:
				equalNumbers += len(values)
			}
		}
		if own == nil && !varies && !expected.measures && wording != "" {
			return fmt.Sprintf("it does not print %.120q", expected.examples[0]), 0
		}
	}
	return "", equalNumbers
}

func describe(expected, own *lines) string {
	firstOnlyIn := func(a, b *lines) string {
		return a.examples[max(0, slices.IndexFunc(a.examples,
			func(line string) bool { return !slices.Contains(b.examples, line) }))]
	}
	if was, is := firstOnlyIn(expected, own), firstOnlyIn(own, expected); was != is {
		return fmt.Sprintf("it prints %.120q in place of %.120q", is, was)
	}
	return fmt.Sprintf("the lines like %.120q differ", expected.examples[0])
}
