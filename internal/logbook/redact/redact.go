// Package redact makes a copy of a page that is fit to share. It works by a list of what may stay: figures, and the
// phrases of hdf5lab's own source. Everything else gets a stand-in, by whatever route it came into the page. When in
// doubt, it removes too much.
package redact

import (
	"regexp"
	"strconv"
	"strings"
)

// Known is what a record says of the user and the site. It only refines the list of what may stay: a name or a text
// that is missing here is still removed, unless it consists of figures and of hdf5lab's own phrases.
type Known struct {
	// Names, such as those of users and hosts, are removed even if they are words of ours.
	Names []string
	// Texts, such as commands and printed lines, are removed whole, with the figures in them.
	Texts []string
	// Public texts come from the system, such as the type of a file system, and may stay.
	Public []string
}

// A Redactor is made by New. It gives equal texts equal stand-ins, so that links inside a page still work, and a reader
// can tell one dataset from another.
type Redactor struct {
	foreign, public phrases
	standIns        map[string]string
	// done has the result for each text, since a page repeats itself.
	done map[string]string
}

// New returns a Redactor for one page.
func New(known Known) *Redactor {
	r := &Redactor{standIns: map[string]string{}, done: map[string]string{}}
	for _, name := range known.Names {
		r.foreign.add(wordsOf(name))
	}
	for _, text := range known.Texts {
		if !isCommonValue(text) {
			r.foreign.add(wordsOf(text))
		}
	}
	for _, text := range known.Public {
		r.public.add(wordsOf(text))
	}
	return r
}

// isCommonValue reports a text such as "true" or "4". It says nothing of the user, and the page needs it elsewhere.
func isCommonValue(text string) bool {
	const longestSmallNumber = 3
	return len(strings.TrimSpace(text)) <= longestSmallNumber || IsOurs(text)
}

// A verdict is what is known of one word of a text.
type verdict int

const (
	removed verdict = iota
	keptAsFigure
	keptAsOurs
)

// Text returns a text with a stand-in for each run of words that may not stay.
func (r *Redactor) Text(text string) string {
	result, known := r.done[text]
	if !known {
		words := wordsOf(text)
		verdicts := r.judge(text, words)
		removeQuotations(text, words, verdicts)
		result = r.replace(text, words, verdicts)
		r.done[text] = result
	}
	return result
}

// code is Text for a snippet of ours, in which quotes are part of the language.
func (r *Redactor) code(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		words := wordsOf(line)
		lines = append(lines, r.replace(line, words, r.judge(line, words)))
	}
	return strings.Join(lines, "")
}

func (r *Redactor) judge(text string, words []word) []verdict {
	// Sentences cut a long line short, so this many of its first words identify it.
	const tellingStart = 4
	verdicts := make([]verdict, len(words))
	ownStart, ownEnd, foreignEnd := 0, 0, 0
	for i, w := range words {
		own, _ := ownWording().match(words[i:])
		public, _ := r.public.match(words[i:])
		if end := i + max(own, public); end > ownEnd {
			ownStart, ownEnd = i, end
		}
		foreign, shared := r.foreign.match(words[i:])
		if shared >= tellingStart {
			foreign = shared
		}
		// A gap in a sentence of ours would tell the reader that the missing word is the user's name.
		if isInOurSentence := i+foreign <= ownEnd && ownEnd-ownStart > 1; !isInOurSentence {
			foreignEnd = max(foreignEnd, i+foreign)
		}
		switch {
		case i < foreignEnd:
		case i < ownEnd, libraryName.MatchString(text[w.start:w.end]):
			verdicts[i] = keptAsOurs
		case w.isFigure():
			verdicts[i] = keptAsFigure
		}
	}
	removeCompounds(text, words, verdicts)
	return verdicts
}

// removeCompounds removes all parts of a name with hyphens, if it removes one.
func removeCompounds(text string, words []word, verdicts []verdict) {
	isJoined := func(i int) bool { return text[words[i-1].end:words[i].start] == "-" }
	for i := 1; i < len(words); i++ {
		if verdicts[i-1] == removed && isJoined(i) {
			verdicts[i] = removed
		}
	}
	for i := len(words) - 1; i > 0; i-- {
		if verdicts[i] == removed && isJoined(i) {
			verdicts[i-1] = removed
		}
	}
}

var quotation = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|` + "`[^`]*`")

// removeQuotations removes what stands in quotes whole, with its figures, unless every word of it is ours.
func removeQuotations(text string, words []word, verdicts []verdict) {
	first := 0
	for _, at := range quotation.FindAllStringIndex(text, -1) {
		for first < len(words) && words[first].start < at[0] {
			first++
		}
		end, isOurs := first, true
		for ; end < len(words) && words[end].start < at[1]; end++ {
			isOurs = isOurs && verdicts[end] == keptAsOurs
		}
		if !isOurs {
			clear(verdicts[first:end])
		}
	}
}

// lineOfSource is the end of a place such as sim.py:42. The port of an address is no such thing.
var lineOfSource = regexp.MustCompile(`(?i)\.(?:py|[ch](?:pp|xx)?|cc|cu|f(?:\d\d)?|jl)(:\d{1,6})$`)

func (r *Redactor) replace(text string, words []word, verdicts []verdict) string {
	var result strings.Builder
	copied := 0
	for i := 0; i < len(words); i++ {
		if verdicts[i] != removed {
			continue
		}
		start := words[i].start
		for i+1 < len(words) && verdicts[i+1] == removed && !lineOfSource.MatchString(words[i].folded) {
			i++
		}
		end := words[i].end
		if line := lineOfSource.FindStringSubmatch(words[i].folded); line != nil {
			end -= len(line[1])
		}
		result.WriteString(text[copied:start] + r.standIn(text[start:end]))
		copied = end
	}
	return result.String() + text[copied:]
}

func (r *Redactor) standIn(text string) string {
	if r.standIns[text] == "" {
		r.standIns[text] = "NAME" + strconv.Itoa(len(r.standIns)+1)
	}
	return r.standIns[text]
}
