package patch

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A compiledSource is a file of C, C++ or free-form Fortran. It is parsed only enough to find a call and its
// arguments.
type compiledSource struct {
	text      string
	isFortran bool
	// code is the text with spaces in place of comments and strings.
	code    string
	changes []change
	// helpers go before the first function that uses one.
	helpers []string
}

// A span is some bytes of a text, and a change replaces them.
type span struct{ from, to int }

type change struct {
	span
	text string
}

var (
	hiddenInC       = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\r\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'`)
	hiddenInFortran = regexp.MustCompile(`![^\r\n]*|"[^"\n]*"|'[^'\n]*'|&`)
)

// newCompiledSource returns nil for any other language.
func newCompiledSource(path, text string) *compiledSource {
	s, hidden := &compiledSource{text: text}, hiddenInC
	switch strings.ToLower(filepath.Ext(path)) {
	case ".f90", ".f95", ".f03", ".f08":
		s.isFortran, hidden = true, hiddenInFortran
	case ".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hpp":
	default:
		return nil
	}
	code := []byte(text)
	for _, at := range hidden.FindAllStringIndex(text, -1) {
		for i := at[0]; i < at[1]; i++ {
			if code[i] != '\n' && code[i] != '\r' {
				code[i] = ' '
			}
		}
		// A string is an argument too.
		if first := text[at[0]]; first == '"' || first == '\'' {
			code[at[0]], code[at[1]-1] = '"', '"'
		}
	}
	s.code = string(code)
	return s
}

func (s *compiledSource) of(at span) string { return s.text[at.from:at.to] }

func (s *compiledSource) lineOf(offset int) int { return 1 + strings.Count(s.text[:offset], "\n") }

func (s *compiledSource) lineStart(offset int) int {
	return strings.LastIndex(s.text[:offset], "\n") + 1
}

func (s *compiledSource) newline() string {
	if strings.Contains(s.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

var indented = regexp.MustCompile(`(?m)^(\t| +)\S`)

// inOwnStyle gives lines that are indented by tabs the file's own indentation and line endings.
func (s *compiledSource) inOwnStyle(lines, margin string) string {
	step := "  "
	if first := indented.FindStringSubmatch(s.code); first != nil {
		step = first[1]
	}
	return strings.ReplaceAll(strings.ReplaceAll(lines, "\t", step), "\n", s.newline()+margin)
}

// A call spans from its name to its closing bracket.
type call struct {
	span
	name      span
	arguments []span
}

// callAt returns the one call on a line whose name matches a pattern, or nil.
func (s *compiledSource) callAt(line int, pattern string) (found *call) {
	for _, at := range regexp.MustCompile(`\b(`+pattern+`)\s*\(`).FindAllStringSubmatchIndex(s.code, -1) {
		if s.lineOf(at[0]) > line {
			break
		}
		if c := s.callFrom(span{at[2], at[3]}, at[1]); c != nil && line <= s.lineOf(c.to) {
			if found != nil {
				return nil
			}
			found = c
		}
	}
	return found
}

func (s *compiledSource) callFrom(name span, from int) *call {
	c, depth := &call{name: name}, 0
	for i := from; i < len(s.code); i++ {
		switch letter := s.code[i]; {
		case strings.IndexByte("([{", letter) >= 0:
			depth++
		case depth > 0 && strings.IndexByte(")]}", letter) >= 0:
			depth--
		case depth == 0 && (letter == ',' || letter == ')'):
			argument := s.code[from:i]
			start := from + len(argument) - len(strings.TrimLeft(argument, " \t\r\n"))
			c.arguments, from = append(c.arguments, span{start, start + len(strings.TrimSpace(argument))}), i+1
			if letter == ')' {
				c.span = span{name.from, i + 1}
				return c
			}
		}
	}
	return nil
}

// freeName returns a name that the file does not use yet.
func (s *compiledSource) freeName(name string) string {
	for regexp.MustCompile(`(?i)\b` + name + `\b`).MatchString(s.code) {
		name += "_"
	}
	return name
}

func (s *compiledSource) insert(at int, text string) { s.replace(span{at, at}, text) }

func (s *compiledSource) replace(at span, text string) {
	s.changes = append(s.changes, change{at, text})
}

// patched returns the text with all changes. Those at one place come in the order in which they were made.
func (s *compiledSource) patched() string {
	changes := slices.Clone(s.changes)
	slices.SortStableFunc(changes, func(a, b change) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
	if s.helpers != nil {
		at := s.aboveFunction(changes[0].from)
		text := s.inOwnStyle(strings.Join(s.helpers, "\n")+"\n", "")
		changes = slices.Insert(changes, 0, change{span{at, at}, text})
	}
	var text strings.Builder
	copied := 0
	for _, c := range changes {
		text.WriteString(s.text[copied:c.from] + c.text)
		copied = c.to
	}
	return text.String() + s.text[copied:]
}

var endOfDeclaration = regexp.MustCompile(`(?m)[{}]|;|^[ \t]*#.*[^\\\r\n]\r?$`)

// aboveFunction returns the start of the first line with text after the last declaration of C before an offset.
func (s *compiledSource) aboveFunction(offset int) int {
	end, depth := 0, 0
	for _, at := range endOfDeclaration.FindAllStringIndex(s.code[:offset], -1) {
		depth += strings.Count(s.code[at[0]:at[0]+1], "{") - strings.Count(s.code[at[0]:at[0]+1], "}")
		if depth == 0 {
			end = at[1] + strings.Index(s.text[at[1]:], "\n") + 1
		}
	}
	end = min(end, offset)
	return s.lineStart(len(s.text) - len(strings.TrimLeft(s.text[end:], " \t\r\n")))
}
