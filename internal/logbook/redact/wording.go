package redact

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"hdf5lab"
	"hdf5lab/internal/base/units"
)

// ownWording has every phrase that hdf5lab can say: the strings of its source, cut wherever a value is filled in and
// at the end of each clause. So a common word stays only among the words that hdf5lab itself puts around it.
var ownWording = sync.OnceValue(func() *phrases {
	own := &phrases{}
	// What is embedded can always be read.
	_ = fs.WalkDir(hdf5lab.Source, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && !isForTests(name) {
			source, _ := hdf5lab.Source.ReadFile(name)
			for _, text := range stringsOf(name, source) {
				own.addWording(text)
			}
		}
		return nil
	})
	return own
})

// libraryName is a function or a constant of HDF5, MPI or the C library, as a profiler or a snippet names it.
var libraryName = regexp.MustCompile(`^(H5[A-Z]{1,2}_{1,2}([a-z][a-z\d_]*|[A-Z][A-Z_]*)|P?MPI_[A-Z][a-z_]+|` +
	`(__)?(libc_)?(p?read|p?write|fsync|poll|malloc)(64)?)$`)

func isForTests(name string) bool {
	return strings.HasSuffix(name, "_test.go") ||
		slices.Contains([]string{"testbed", "fake", "applied", "simulate"}, path.Base(path.Dir(name)))
}

var (
	// The names of the functions that C hooks are made into strings by macros.
	stringOfC = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|\b(?:H5|MPI_)\w+`)
	// A value is filled in by a verb of printf, a group of a regular expression, or a placeholder in braces.
	endOfPhrase = regexp.MustCompile(`%[-+#\d.*\[\]]*l{0,2}z?[a-zA-Z]|\$\d|\{[\w-]+\}|[.:;,]\s|[\n|]`)
	identifier  = regexp.MustCompile(`^(\w+_\w+|h5\w+)$`)
)

func stringsOf(name string, source []byte) (texts []string) {
	switch path.Ext(name) {
	case ".go":
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(name, -1, len(source)), source, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			if kind == token.STRING {
				texts = append(texts, text)
			}
		}
	case ".c", ".h":
		texts = stringOfC.FindAllString(string(source), -1)
	default:
		return []string{string(source)}
	}
	for i, text := range texts {
		if unquoted, err := strconv.Unquote(text); err == nil {
			texts[i] = unquoted
		}
	}
	return texts
}

func (p *phrases) addWording(text string) {
	for _, phrase := range endOfPhrase.Split(strings.ReplaceAll(text, "%%", " "), -1) {
		words := wordsOf(phrase)
		if len(words) == 0 || len(words) == 1 && strings.HasPrefix(words[0].folded, "/") {
			continue // a path of ours could be the name of a user's dataset too
		}
		p.add(words)
		p.add(wordsOf(units.Plural(2, phrase))[1:])
		for i, w := range words {
			if isKeyword := strings.HasPrefix(phrase[w.end:], "="); isKeyword || identifier.MatchString(w.folded) {
				p.add(words[i : i+1])
			}
		}
	}
}

// IsOurs reports a text that is one of hdf5lab's own phrases, such as the name of a variable that it tunes.
func IsOurs(text string) bool {
	words := wordsOf(text)
	own, _ := ownWording().match(words)
	return own == len(words)
}
