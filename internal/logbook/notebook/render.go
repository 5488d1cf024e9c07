package notebook

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"io/fs"
	"mime"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// A Heading is an entry of the contents.
type Heading struct {
	Level     int
	Title, ID string
	// Piece is the index of the prose that holds it.
	Piece int
}

// Prose is the notebook as safe HTML. Block i stands between Pieces[i] and Pieces[i+1].
type Prose struct {
	Pieces   []string
	Headings []Heading
}

// Render returns the prose as HTML, with images embedded from the lab's files.
// A checklist item that ends in <!-- done: BLOCK --> is ticked if done reports true for that block.
func (n *Notebook) Render(files fs.FS, done func(block string) bool) (Prose, error) {
	r := &proseRenderer{Notebook: n, files: files, done: done}
	markdown := parser()
	const beforeDefaults = 1
	markdown.Renderer().AddOptions(renderer.WithNodeRenderers(util.Prioritized(r, beforeDefaults)))
	var page bytes.Buffer
	if err := markdown.Renderer().Render(&page, n.source, n.root); err != nil {
		return Prose{}, err
	}
	for piece := range strings.SplitSeq(page.String(), blockMark) {
		r.prose.Pieces = append(r.prose.Pieces, n.substitute(piece, html.EscapeString))
	}
	return r.prose, nil
}

// substitute works on finished HTML, so that a value is never read as Markdown.
func (n *Notebook) substitute(text string, escape func(string) string) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		if value, ok := n.vars[strings.ToLower(strings.Trim(match, "{ }"))]; ok {
			return escape(value)
		}
		return match
	})
}

// blockMark stands for a live block in the HTML. The notebook's text cannot produce it, since every < is escaped.
const blockMark = "<hdf5lab-block>"

type proseRenderer struct {
	*Notebook
	files  fs.FS
	done   func(string) bool
	prose  Prose
	blocks int
}

func (r *proseRenderer) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	leaf := func(render func(ast.Node) string) renderer.NodeRendererFunc {
		return func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
			if !entering {
				return ast.WalkContinue, nil
			}
			_, err := w.WriteString(render(node))
			return ast.WalkSkipChildren, err
		}
	}
	registry.Register(ast.KindHeading, r.heading)
	registry.Register(ast.KindFencedCodeBlock, leaf(r.fence))
	registry.Register(ast.KindHTMLBlock, leaf(r.markup))
	registry.Register(ast.KindRawHTML, leaf(r.markup))
	registry.Register(ast.KindImage, leaf(r.image))
	registry.Register(extast.KindTaskCheckBox, leaf(r.checkbox))
}

func (r *proseRenderer) heading(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	level := node.(*ast.Heading).Level
	tag := fmt.Sprintf("</h%d>\n", level)
	if entering {
		title := r.substitute(plainText(node, r.source), strings.Clone)
		heading := Heading{level, title, fmt.Sprintf("section-%d", len(r.prose.Headings)+1), r.blocks}
		r.prose.Headings = append(r.prose.Headings, heading)
		tag = fmt.Sprintf(`<h%d id="%s">`, level, heading.ID)
	}
	_, err := w.WriteString(tag)
	return ast.WalkContinue, err
}

func (r *proseRenderer) fence(node ast.Node) string {
	if r.live[node] {
		r.blocks++
		return blockMark
	}
	return `<pre tabindex="0"><code>` + html.EscapeString(string(node.Lines().Value(r.source))) + "</code></pre>\n"
}

var comment = regexp.MustCompile(`(?s)<!--.*?-->`)

// markup shows HTML as the text that was typed, without its comments.
func (r *proseRenderer) markup(node ast.Node) string {
	asText := func(typed []byte) string { return html.EscapeString(string(comment.ReplaceAll(typed, nil))) }
	if inline, ok := node.(*ast.RawHTML); ok {
		return asText(inline.Segments.Value(r.source))
	}
	typed := node.Lines().Value(r.source)
	if block := node.(*ast.HTMLBlock); block.HasClosure() {
		typed = append(typed, block.ClosureLine.Value(r.source)...)
	}
	if shown := strings.TrimSpace(asText(typed)); shown != "" {
		return "<p>" + shown + "</p>\n"
	}
	return ""
}

func (r *proseRenderer) checkbox(node ast.Node) string {
	state, label := "open", "not done"
	if node.(*extast.TaskCheckBox).IsChecked {
		state, label = "done", "done"
	} else if m := doneMark.FindSubmatch(node.Parent().Lines().Value(r.source)); m != nil && r.done(string(m[1])) {
		state, label = "done", "done, by the evidence"
	}
	return fmt.Sprintf(`<span class="tick %s" role="img" aria-label="%s" title="%[2]s"></span>`, state, label)
}

const maxImageBytes = 8 << 20

// image embeds a picture from the lab. Any other is named instead, since the page makes no requests.
func (r *proseRenderer) image(node ast.Node) string {
	source := string(node.(*ast.Image).Destination)
	alt := html.EscapeString(plainText(node, r.source))
	name, _ := url.PathUnescape(source) // an empty name opens nothing
	kind := mime.TypeByExtension(strings.ToLower(path.Ext(name)))
	// Only a plain file is opened, since a pipe would never answer.
	info, err := fs.Stat(r.files, path.Clean(name))
	if err == nil && info.Mode().IsRegular() && info.Size() <= maxImageBytes && strings.HasPrefix(kind, "image/") {
		if data, err := fs.ReadFile(r.files, path.Clean(name)); err == nil {
			return fmt.Sprintf(`<img src="data:%s;base64,%s" alt="%s">`, kind, base64.StdEncoding.EncodeToString(data), alt)
		}
	}
	return fmt.Sprintf(`<span class="missing">[%s: %s is not shown; `+
		`only a picture inside the lab, of up to %d MiB, is embedded]</span>`,
		alt, html.EscapeString(source), maxImageBytes>>20)
}
