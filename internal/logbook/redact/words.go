package redact

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"hdf5lab/config"
)

// A word is a piece of a text between spaces, brackets, quotes and the like. A path, an address or the name of a file
// is one word, apart from its hyphens.
type word struct {
	// folded is the word in lower case. start and end are its offsets in the text.
	folded     string
	start, end int
}

var betweenSeparators = regexp.MustCompile("[^-–−+\\s\u00a0()\\[\\]{}<>,;=|&\"'`“”…]+")

// families are the first parts of keys such as env.NAME, each with its dot.
var families = sync.OnceValue(func() map[string]bool {
	all := map[string]bool{}
	for _, setting := range config.Settings() {
		if family, isOpen := strings.CutSuffix(setting.Key, "NAME"); isOpen {
			all[family[strings.LastIndexByte(family, '-')+1:]] = true
		}
	}
	return all
})

// wordsOf splits a text. A key such as env.NAME gives two words, since only its first part is sure to be ours.
func wordsOf(text string) (words []word) {
	add := func(start, end int) {
		if start < end {
			words = append(words, word{strings.ToLower(text[start:end]), start, end})
		}
	}
	for _, at := range betweenSeparators.FindAllStringIndex(text, -1) {
		start := at[0]
		piece := strings.TrimRight(text[start:at[1]], ".:!?")
		end := start + len(piece)
		if dot := strings.IndexByte(piece, '.'); dot > 0 && families()[piece[:dot+1]] {
			add(start, start+dot)
			start += dot + 1
		}
		add(start, end)
	}
	return words
}

var (
	// A figure is a number with its unit, a version, a shape, a time of day or a fraction. Four numbers with dots between
	// them are an address.
	figure = regexp.MustCompile(`^[±~≥≤]?(\d{1,6}(\.\d+)?(e\d*)?(%|×|x|[kmgtp]i?b|b|[µunm]?s|m|h|st|nd|rd|th)?|` +
		`v?\d{1,4}\.\d{1,3}(\.\d{1,3})?|\d+([x×]\d+)+|\d{1,3}(:\d\d){1,2}|\d{1,3}/\d{1,3}|(\d+h)?(\d+m)?\d+s|utc)$`)
	signs = regexp.MustCompile(`^[*/%#×·→±~≥≤!\\]{1,2}$`)
)

// isFigure also accepts a sign that stands by itself. hdf5lab groups the digits of a large count, so a long row of
// digits is taken for someone's identifier, unless it is round enough to be a size.
func (w word) isFigure() bool {
	if n, err := strconv.ParseUint(w.folded, 10, 64); err == nil && (n%1024 == 0 || n%1000 == 0) {
		return true
	}
	return figure.MatchString(w.folded) || signs.MatchString(w.folded)
}

// phrases is a set of sequences of words, as a tree.
type phrases struct {
	next  map[string]*phrases
	isEnd bool
}

func (p *phrases) add(words []word) {
	for _, w := range words {
		if p.next == nil {
			p.next = map[string]*phrases{}
		}
		if p.next[w.folded] == nil {
			p.next[w.folded] = &phrases{}
		}
		p = p.next[w.folded]
	}
	p.isEnd = true
}

// match counts the words of the longest phrase that the given ones begin with, and the most that they share with the
// beginning of any phrase.
func (p *phrases) match(words []word) (whole, shared int) {
	for _, w := range words {
		if p = p.next[w.folded]; p == nil {
			break
		}
		if shared++; p.isEnd {
			whole = shared
		}
	}
	return whole, shared
}
