package config

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// splitCommand takes shell words, or a JSON array for arguments that one line cannot hold.
func splitCommand(text string) (argv []string, err error) {
	if !strings.HasPrefix(text, `["`) {
		argv, err = shellquote.Split(text)
		if err != nil {
			return nil, errors.New("close its quotes")
		}
	} else if json.Unmarshal([]byte(text), &argv) != nil {
		return nil, errors.New("as a list, it must be a JSON array of strings")
	}
	return argv, nil
}

var spaced = regexp.MustCompile(`\S+\s*|\s+`)

// typedWords splits a line at unquoted spaces, and keeps the quotes in the words. So the caller can tell a shell
// operator from the same text in quotes.
func typedWords(text string) (words []string) {
	word := ""
	for _, piece := range spaced.FindAllString(text, -1) {
		word += piece
		_, open := shellquote.Split(strings.TrimRight(word, " \t"))
		if open == nil {
			words, word = append(words, word), ""
		}
	}
	return append(words, word)
}

// cutStdin takes `< FILE` out of a command. It returns the text as it is if that has no such part, or several.
func cutStdin(text string) (command, stdin string) {
	if !strings.Contains(text, "<") {
		return text, ""
	}
	words := slices.DeleteFunc(typedWords(text), func(word string) bool { return strings.TrimSpace(word) == "" })
	isInput := func(word string) bool { return strings.HasPrefix(word, "<") }
	start := slices.IndexFunc(words, isInput)
	if start < 1 || strings.HasPrefix(words[start], "<<") || slices.ContainsFunc(words[start+1:], isInput) {
		return text, ""
	}
	end := start + 1
	if strings.TrimSpace(words[start]) == "<" {
		end = min(start+2, len(words))
	}
	file, _ := shellquote.Split(strings.Join(words[start:end], "")[1:])
	if len(file) != 1 {
		return text, ""
	}
	return strings.Join(slices.Delete(words, start, end), ""), file[0]
}

// Words splits the value of launcher or of sbatch.
func Words(value string) []string {
	words, _ := splitCommand(value) // checked when it was set
	return words
}

// A CommandLine starts the user's program. No shell runs it.
type CommandLine string

// Program is the value of command.
func (c Case) Program() CommandLine { return CommandLine(c.Command) }

// Argv is the user's program with its arguments.
func (l CommandLine) Argv() []string {
	command, _ := cutStdin(string(l))
	argv, _ := splitCommand(command) // checked when it was set
	return argv
}

// Stdin is the file that the user's program reads as its standard input, relative to its directory, or "".
func (l CommandLine) Stdin() string {
	_, stdin := cutStdin(string(l))
	return stdin
}

// ShellOperator returns a word of the command that only a shell would understand, or "".
func (l CommandLine) ShellOperator() string {
	command, _ := cutStdin(string(l))
	if strings.HasPrefix(command, `["`) {
		return ""
	}
	for _, word := range typedWords(command) {
		word = strings.TrimSpace(word)
		redirects := strings.IndexAny(strings.TrimLeft(word, "12&"), "<>") == 0
		if redirects || slices.Contains([]string{"|", "||", "&", "&&", "|&"}, word) {
			return word
		}
	}
	return ""
}
