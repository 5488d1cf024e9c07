// Package notebook turns the Markdown of doit.md into prose and live blocks.
// It does not interpret the kinds of block, and runs nothing.
package notebook

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"hdf5lab/internal/base/usertext"
)

// Limits on a notebook. The parser's time grows with the square of the nesting and of a line's length.
const (
	MaxBytes   = 1 << 20
	maxNesting = 50
	maxLine    = 20_000
)

// A Block is a fence that starts with the word hdf5lab.
type Block struct {
	// Words follow "hdf5lab" on the fence's line: the kind, in lower case, then its arguments.
	Words []string
	Body  string
	Line  int
	// Phase is the number of the enclosing "Phase N" heading, or 0.
	Phase int
}

// A Mark is the comment of a checklist item that names the block which ticks it, or that comes close to doing so.
type Mark struct {
	Text, Block string
	Line        int
	// WellFormed: it reads <!-- done: BLOCK -->.
	WellFormed bool
}

// A Notebook is a parsed doit.md.
type Notebook struct {
	Blocks []Block
	Marks  []Mark
	source []byte
	root   ast.Node
	live   map[ast.Node]bool
	vars   map[string]string
}

var (
	phaseHeading = regexp.MustCompile(`(?i)^(?:\d+\.?\s+)?phase\s*(\d)\b`)
	placeholder  = regexp.MustCompile(`\{\{ *([A-Za-z_]\w*) *\}\}`)
	deepNesting  = regexp.MustCompile(`^(?:\s*(?:>|[-+*]\s|\d+[.)]\s)){` + strconv.Itoa(maxNesting+1) + `}|^[ \t]{400}`)
	closingFence = regexp.MustCompile("^[ \t>]*(```|~~~)")
	doneMark     = regexp.MustCompile(`(?i)<!--\s*done\s*:\s*(.*?)\s*-->`)
	nearMark     = regexp.MustCompile(`(?i)<!--\s*d[a-z]{2,4}\s*[:;=\s]\s*(.*?)\s*-->`)
	liveFence    = regexp.MustCompile("(?im)^\\s*(```|~~~)+\\s*hdf5lab\\b")
)

func parser() goldmark.Markdown { return goldmark.New(goldmark.WithExtensions(extension.GFM)) }

// Parse reads a notebook; file names it in messages. With an error, it still returns the blocks that it found.
func Parse(file, source string, vars map[string]string) (*Notebook, error) {
	n := &Notebook{source: []byte(source), live: map[ast.Node]bool{}, vars: map[string]string{}}
	for name, value := range vars {
		n.vars[strings.ToLower(name)] = value
	}
	var problems usertext.Problems
	lineStarts := []int{0}
	for i, line := range strings.Split(source, "\n") {
		lineStarts = append(lineStarts, lineStarts[i]+len(line)+1)
		if len(line) > maxLine || deepNesting.MatchString(line) {
			problems.Add(file, i+1, "this line is past the limits of %d characters and %d levels of nesting; break it up",
				maxLine, maxNesting)
			return n, problems
		}
	}
	n.root = parser().Parser().Parse(text.NewReader(n.source))
	w := walker{Notebook: n, file: file, problems: &problems, prose: bytes.Clone(n.source), lineStarts: lineStarts}
	_ = ast.Walk(n.root, w.visit) // visit returns no error
	w.checkPlaceholders()
	return n, problems.Err()
}

// Append adds a block after the end of the text, under a heading of its own.
func (n *Notebook) Append(title string, block Block) {
	heading, fence := ast.NewHeading(2), ast.NewFencedCodeBlock(nil)
	start := len(n.source)
	n.source = append(n.source, title...)
	heading.AppendChild(heading, ast.NewTextSegment(text.NewSegment(start, len(n.source))))
	n.root.AppendChild(n.root, heading)
	n.root.AppendChild(n.root, fence)
	n.Blocks = append(n.Blocks, block)
	n.live[fence] = true
}

type walker struct {
	*Notebook
	file     string
	problems *usertext.Problems
	// prose is the source with its code blanked out.
	prose             []byte
	phase, phaseLevel int
	// lineStarts has the offset of each line in the source.
	lineStarts []int
}

func (w *walker) visit(node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	switch node := node.(type) {
	case *ast.Heading:
		if m := phaseHeading.FindStringSubmatch(plainText(node, w.source)); m != nil {
			w.phase, _ = strconv.Atoi(m[1])
			w.phaseLevel = node.Level
		} else if node.Level <= w.phaseLevel {
			w.phase, w.phaseLevel = 0, 0
		}
	case *ast.FencedCodeBlock:
		w.blankLines(node)
		w.visitFence(node)
	case *ast.CodeBlock, *ast.HTMLBlock:
		w.blankLines(node)
	case *extast.TaskCheckBox:
		w.visitChecklistItem(node.Parent())
	case *ast.Text:
		if node.Parent().Kind() == ast.KindCodeSpan {
			clear(w.prose[node.Segment.Start:node.Segment.Stop])
		}
	}
	return ast.WalkContinue, nil
}

func (w *walker) visitChecklistItem(item ast.Node) {
	for i := range item.Lines().Len() {
		line := item.Lines().At(i)
		typed := string(line.Value(w.source))
		if m := doneMark.FindStringSubmatch(typed); m != nil {
			w.Marks = append(w.Marks, Mark{m[0], m[1], w.lineAt(line.Start), true})
		} else if m := nearMark.FindStringSubmatch(typed); m != nil {
			w.Marks = append(w.Marks, Mark{m[0], m[1], w.lineAt(line.Start), false})
		}
	}
}

func (w *walker) blankLines(node ast.Node) {
	for i := range node.Lines().Len() {
		line := node.Lines().At(i)
		clear(w.prose[line.Start:line.Stop])
	}
}

func (w *walker) visitFence(fence *ast.FencedCodeBlock) {
	if fence.Info == nil {
		return
	}
	words := strings.Fields(string(fence.Info.Value(w.source)))
	if len(words) == 0 || !strings.EqualFold(words[0], "hdf5lab") {
		return
	}
	block := Block{
		Words: words[1:],
		Body:  string(fence.Lines().Value(w.source)),
		Line:  w.lineAt(fence.Info.Segment.Start),
		Phase: w.phase,
	}
	end := fence.Info.Segment.Stop + bytes.IndexByte(w.source[fence.Info.Segment.Stop:], '\n') + 1
	if lines := fence.Lines(); lines.Len() > 0 {
		end = lines.At(lines.Len() - 1).Stop
	}
	switch {
	// A fence that is not closed includes the prose after it, which a shell block would then run.
	case !closingFence.Match(w.source[end:]) || liveFence.MatchString(block.Body):
		w.problems.Add(w.file, block.Line, "this block is never closed; end it with a line of ```")
	case len(block.Words) == 0:
		w.problems.Add(w.file, block.Line, "this block names no kind; write one after hdf5lab, as in ```hdf5lab baseline")
	default:
		block.Words[0] = strings.ToLower(block.Words[0])
		w.Blocks = append(w.Blocks, block)
		w.live[fence] = true
	}
}

func (w *walker) checkPlaceholders() {
	known := slices.Sorted(maps.Keys(w.vars))
	for _, span := range placeholder.FindAllSubmatchIndex(w.prose, 1000) {
		name := string(w.prose[span[2]:span[3]])
		if _, ok := w.vars[strings.ToLower(name)]; !ok {
			remedy := usertext.Suggest(name, known, "add it to [vars] in lab.ini")
			w.problems.Add(w.file, w.lineAt(span[0]), "{{%s}} has no value; %s", name, remedy)
		}
	}
}

func (w *walker) lineAt(offset int) int { return sort.SearchInts(w.lineStarts, offset+1) }

func plainText(node ast.Node, source []byte) string {
	var plain strings.Builder
	_ = ast.Walk(node, func(child ast.Node, entering bool) (ast.WalkStatus, error) { // the visitor returns no error
		if leaf, ok := child.(*ast.Text); ok && entering {
			plain.Write(leaf.Value(source))
		}
		return ast.WalkContinue, nil
	})
	return plain.String()
}
