// Package usertext reads the text files that people type, and describes what is wrong with them.
// It knows no file format.
package usertext

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Problem is one fault in what a user typed. Line is 0 where no single line is to blame.
type Problem struct {
	File    string
	Line    int
	Message string
}

func (p Problem) Error() string {
	switch {
	case p.File == "":
		return p.Message
	case p.Line == 0:
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// Problems is the error for bad input; commands exit with status 2 on it.
type Problems []Problem

// maxShown limits the problems that are printed, since a file of the wrong kind has one on every line.
const maxShown = 100

func (ps Problems) Error() string {
	var lines []string
	for _, p := range ps[:min(len(ps), maxShown)] {
		lines = append(lines, p.Error())
	}
	if len(ps) > maxShown {
		lines = append(lines, fmt.Sprintf("and %d more", len(ps)-maxShown))
	}
	return strings.Join(lines, "\n")
}

// Add appends one problem.
func (ps *Problems) Add(file string, line int, format string, args ...any) {
	*ps = append(*ps, Problem{file, line, fmt.Sprintf(format, args...)})
}

// Enough reports that there are more problems than anyone would read, and then adds that the rest of a file was not
// checked. A reader stops there, so that a wrong file is refused quickly.
func (ps *Problems) Enough(file string) bool {
	if len(*ps) < 2*maxShown {
		return false
	}
	last := Problem{file, 0, "it has too many faults, so the rest of it was not checked"}
	if (*ps)[len(*ps)-1] != last {
		*ps = append(*ps, last)
	}
	return true
}

// Err returns the problems in file order without repeats, or nil if there are none.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	sorted := slices.SortedFunc(slices.Values(ps), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return Problems(slices.Compact(sorted))
}

// Errorf returns an error for bad input that is not in a file, such as a command-line argument.
func Errorf(format string, args ...any) error {
	return Problems{{Message: fmt.Sprintf(format, args...)}}
}

// Quote shortens a user's text and puts it in backquotes for a message.
func Quote(text string) string {
	const longest = 60
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "..."
	}
	return "`" + text + "`"
}

// Suggest returns "did you mean `x`?" for the known word nearest to a mistyped one, or else the fallback.
func Suggest(word string, known []string, fallback string) string {
	const longestWord = 64
	if len(word) > longestWord {
		return fallback
	}
	best, bestDistance := "", max(2, len(word)/4)+1
	for _, candidate := range known {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	if best == "" || bestDistance >= len(word) {
		return fallback
	}
	return "did you mean `" + best + "`?"
}

// Join makes one list of bad input from several errors, or returns nil if all are nil.
func Join(errs ...error) error {
	var all Problems
	for _, err := range errs {
		var several Problems
		var one Problem
		switch {
		case errors.As(err, &several):
			all = append(all, several...)
		case errors.As(err, &one):
			all = append(all, one)
		case err != nil:
			all = append(all, Problem{Message: err.Error()})
		}
	}
	return all.Err()
}
