package config

import (
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gopkg.in/ini.v1"

	"hdf5lab/internal/base/usertext"
)

// MaxFileBytes is the largest INI file that is read.
const MaxFileBytes = 1 << 20

const defaultSection = "DEFAULT"

// An entry is one meaningful line: a key with its value, or, with no key, the head of a section.
type entry struct {
	line               int
	section, key, text string
}

// These options keep a value as it was typed.
var iniOptions = ini.LoadOptions{IgnoreInlineComment: true, IgnoreContinuation: true, PreserveSurroundedQuote: true}

// scan gives the INI library one line at a time, since it reports no line numbers and stops at the first fault.
func scan(file, text string, problems *usertext.Problems) []entry {
	if strings.ContainsRune(text, 0) {
		problems.Add(file, 0, "this is not a text file, or it is UTF-16 with no byte-order mark; save it as UTF-8")
		return nil
	}
	var entries []entry
	section := defaultSection
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(strings.ReplaceAll(line, "\u00a0", " "))
		if line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		if problems.Enough(file) {
			break
		}
		if line[0] == '[' {
			line = cutComment(line, iniQuoting, ";#")
		}
		parsed, err := ini.LoadSources(iniOptions, []byte(line))
		switch {
		case err != nil || line[0] == '[' && !strings.HasSuffix(line, "]"):
			problems.Add(file, i+1,
				"cannot read %s; write `key = value` or `[section]`, or start the line with # to make it a comment",
				usertext.Quote(line))
		case line[0] == '[':
			names := parsed.SectionStrings()
			section = strings.TrimSpace(names[len(names)-1])
			entries = append(entries, entry{line: i + 1, section: section})
		default:
			for _, key := range parsed.Section("").Keys() {
				entries = append(entries, entry{i + 1, section, key.Name(), key.Value()})
			}
		}
	}
	return entries
}

// These patterns match quoted text, and the characters outside quotes that could start a comment.
var (
	iniQuoting   = regexp.MustCompile(`(?:^|,)\s*(?:"(?:[^"]|"")*"|'[^']*')|(?:^|\s)([;#])`)
	shellQuoting = regexp.MustCompile(`\\.|"(?:[^"\\]|\\.)*"|'[^']*'|(?:^|\s)([;#])`)
)

// cutComment drops the text from one of the marks, if it starts the text or follows white space, outside quotes.
func cutComment(text string, quoting *regexp.Regexp, marks string) string {
	for _, span := range quoting.FindAllStringSubmatchIndex(text, -1) {
		if mark := span[2]; mark >= 0 && strings.Contains(marks, text[mark:mark+1]) {
			return strings.TrimSpace(text[:mark])
		}
	}
	return text
}

var (
	groupedDigits = regexp.MustCompile(`^\d{1,3}(,\d{3})+$`)
	decimalComma  = regexp.MustCompile(`^\d+,\d+\s*[A-Za-z]+$`)
)

// splitValues returns the values on one line: several if it is a sweep.
func splitValues(s *Setting, key, text string) ([]string, error) {
	if s.value.shell {
		return []string{text}, nil
	}
	if s.value.words {
		return []string{cutComment(text, shellQuoting, ";")}, nil
	}
	if s.value.single {
		marks := ";#"
		if key == "hdf5-file" {
			marks = ";" // In the name of the HDF5 file, # stands for the case number.
		}
		return []string{unquote(cutComment(text, iniQuoting, marks))}, nil
	}
	text = cutComment(text, iniQuoting, ";#")
	numeric := s.value.numeric || knownHints[strings.TrimPrefix(key, "hint.")].size
	if numeric && (groupedDigits.MatchString(text) || decimalComma.MatchString(text)) {
		return nil, fmt.Errorf("%s = %s could be one number or a sweep; "+
			"write a number with no comma, or put a space after each comma of a sweep", key, text)
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.TrimLeadingSpace = true
	values, err := reader.Read()
	if text == "" {
		return []string{""}, nil
	} else if err != nil {
		return nil, errors.New(key + " has a stray quote in " + usertext.Quote(text) +
			`; put a whole value in quotes, and double a quote inside it`)
	}
	for i := range values {
		values[i] = unquote(strings.TrimSpace(values[i]))
	}
	return values, nil
}

func unquote(text string) string {
	for _, quote := range []string{`"`, `'`} {
		if len(text) >= 2 && strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			return strings.ReplaceAll(text[1:len(text)-1], quote+quote, quote)
		}
	}
	return text
}

// An axis is one key of a section with its canonical values.
type axis struct {
	key    string
	values []string
	line   int
}

func parseAxis(e entry) (axis, []error) {
	s, key, err := lookup(e.key)
	if err != nil {
		return axis{}, []error{err}
	}
	texts, err := splitValues(s, key, e.text)
	if err != nil {
		return axis{}, []error{err}
	}
	if len(texts) > 1 && s.bookkeeping {
		return axis{}, []error{fmt.Errorf("%s cannot be swept, as in %s; give it one value", key, usertext.Quote(e.text))}
	}
	a := axis{key: key, line: e.line}
	seen := map[string]bool{}
	var errs []error
	for _, text := range texts {
		scratch := defaults
		canonical, err := s.assign(&scratch, key, text)
		if err != nil {
			errs = append(errs, err)
		} else if !seen[canonical] {
			seen[canonical] = true
			a.values = append(a.values, canonical)
		}
	}
	return a, errs
}
