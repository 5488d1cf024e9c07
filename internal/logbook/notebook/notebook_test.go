package notebook

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

func TestBlocksTakeThePhaseOfTheirHeading(t *testing.T) {
	const source = "```hdf5lab a\n```\n## PHASE 1: x\n### Deeper\n~~~ HDF5Lab Sweep My\nbody\n~~~\n```sh\nprose\n```\n" +
		"````\n```hdf5lab quoted\n```\n````\n## Phase 3\n- ```hdf5lab b\n  ```\n## Conclusion\n```hdf5lab c\n```"
	n, err := Parse("doit.md", source, nil)
	const want = "[{[a]  1 0} {[sweep My] body\n 5 1} {[b]  16 3} {[c]  19 0}]"
	if got := fmt.Sprint(n.Blocks); err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFaultsHaveTheirLine(t *testing.T) {
	for source, want := range map[string]string{
		"x\n```hdf5lab sh\nls\n\n## Prose":              "doit.md:2: this block is never closed",
		"```hdf5lab sh\nls\n\n```hdf5lab baseline\n```": "doit.md:1: this block is never closed",
		"```hdf5lab\n```":                               "doit.md:1: this block names no kind",
		"`{{code}}`\n\n{{nane}}":                        "doit.md:3: {{nane}} has no value; did you mean `name`?",
		strings.Repeat("> ", 100) + "x":                 "doit.md:1: this line is past the limits",
	} {
		_, err := Parse("doit.md", source, map[string]string{"name": "x"})
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v", source, err)
		}
	}
}

func TestProseStaysText(t *testing.T) {
	const source = "# {{name}}\n<script>a()</script>\n\nx <hdf5lab-block> [l](javascript:b()) " +
		"![p](p.png) ![far](http://example.invalid/a.png) ![s](secret.txt)\n\n" +
		"- [ ] one <!-- done: fio -->\n- [ ] two <!-- done: other -->\n"
	n, _ := Parse("doit.md", source, map[string]string{"NAME": "<b>*x*</b>"})
	files := fstest.MapFS{"p.png": {Data: []byte("png")}, "secret.txt": {Data: []byte("s")}}
	prose, err := n.Render(files, func(block string) bool { return block == "fio" })
	if err != nil || len(prose.Pieces) != 1 || prose.Headings[0].Title != "<b>*x*</b>" {
		t.Fatalf("got %v, %v", prose, err)
	}
	for text, count := range map[string]int{
		"&lt;b&gt;*x*&lt;/b&gt;": 1, "&lt;script&gt;a()": 1, "<script": 0, "javascript:": 0,
		"<img": 1, "data:image/png;base64,cG5n": 1, "tick done": 1, "tick open": 1, "done:": 0,
	} {
		if got := strings.Count(prose.Pieces[0], text); got != count {
			t.Errorf("%q occurs %d times, want %d:\n%s", text, got, count, prose.Pieces[0])
		}
	}
}
