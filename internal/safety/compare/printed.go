// Package compare compares the output of runs: the text that they print, and the digests of their HDF5 files. Of a text
// it ignores only what differs between runs with the same settings. It does not interpret words, and no guess of its
// own makes two texts equal.
package compare

import (
	"crypto/sha256"
	"io"
	"regexp"
	"strings"
)

// A Text is the lines of one run, by their wording: a line with its numbers taken out. The zero value
// stands for an output that could not be read.
type Text struct {
	// Seconds is the time of the whole run, which no duration in the text can exceed.
	Seconds float64
	// Serial: one process has printed it, so the order of lines with one wording counts.
	Serial bool

	byWording map[string][]line
	// isPart: only the last lines were parsed. sum is the hash of the whole output, or "" if that exceeds mostHashed.
	isPart     bool
	sum        string
	hasNumbers bool
}

type line struct {
	text    string
	numbers []string
}

// A number takes in its unit if that is one of time, size or rate, since the unit may change with the value. A date and
// a time of day count as one number each.
const (
	clock = `\d{4}-\d\d-\d\d|\d+(?::\d\d)+(?:\.\d+)?`
	unit  = `(?i:[mnuµ]?s|(?:milli|micro)?sec(?:ond)?s?|min(?:ute)?s?|[kmgt]?i?b(?:ytes?)?(?:/s)?)`
)

var number = regexp.MustCompile(clock + `|[-+]?(?:\d+\.?\d*|\.\d+)(?:[eEdD][-+]?\d+)?(?: ?` + unit + `\b)?`)

// Of more than mostParsed bytes, only the last lines are compared one by one. mostHashed is below the size at which a
// run's output loses its middle.
const mostParsed, mostHashed, lastLines = 1 << 20, 4 << 20, 200

// Read takes a program's standard output. Of a large one it keeps only the end, and it skips the rest if it can seek.
func Read(output io.Reader) (Text, error) {
	data, err := io.ReadAll(io.LimitReader(output, mostHashed+1))
	if err != nil {
		return Text{}, err
	}
	if len(data) <= mostHashed {
		return Parse(string(data)), nil
	}
	if file, ok := output.(io.Seeker); ok {
		if _, err := file.Seek(-mostParsed, io.SeekEnd); err != nil {
			return Text{}, err
		}
	}
	for more := data; len(more) > 0; {
		if more, err = io.ReadAll(io.LimitReader(output, mostParsed)); err != nil {
			return Text{}, err
		}
		data = append(data[len(data)-mostParsed:], more...)
	}
	return parseEnd(string(data)), nil
}

// Parse is Read for an output that is at hand.
func Parse(output string) (t Text) {
	if len(output) > mostParsed {
		t = parseEnd(output)
	} else {
		t = parseLines(split(output))
	}
	sum := sha256.Sum256([]byte(output))
	t.sum = string(sum[:])
	return t
}

func split(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == '\n' || r == '\r' })
}

func parseEnd(output string) Text {
	all := split(output[len(output)-mostParsed:])
	t := parseLines(all[max(min(1, len(all)), len(all)-lastLines):])
	t.isPart = true
	return t
}

func parseLines(all []string) Text {
	t := Text{byWording: map[string][]line{}}
	for _, text := range all {
		if text = strings.Join(strings.Fields(strings.ReplaceAll(text, "\x00", `\0`)), " "); text == "" {
			continue
		}
		l := line{text: text}
		wording := number.ReplaceAllStringFunc(text, func(value string) string {
			l.numbers = append(l.numbers, value)
			return "\x00"
		})
		t.byWording[wording] = append(t.byWording[wording], l)
		t.hasNumbers = t.hasNumbers || l.numbers != nil
	}
	return t
}
