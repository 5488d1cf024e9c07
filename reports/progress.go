package reports

import (
	"fmt"
	"io"

	"github.com/schollz/progressbar/v3"

	"hdf5lab/internal/diagnose"
)

// Progress shows launches: a bar with the time left on a terminal, and a plain line for each in a batch log.
type Progress struct {
	out        io.Writer
	bar        *progressbar.ProgressBar
	done, left int
	what       string
}

// NewProgress returns a Progress that writes to out.
func NewProgress(out io.Writer) *Progress { return &Progress{out: out} }

// Starting announces a launch; left includes it.
func (p *Progress) Starting(what string, left int) {
	p.what = cells(what)[0]
	p.left = left
	if !isTerminal(p.out) {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(left+1,
			progressbar.OptionSetWriter(p.out), progressbar.OptionSetWidth(20), progressbar.OptionSetPredictTime(true),
			progressbar.OptionSetRenderBlankState(true), progressbar.OptionUseANSICodes(true))
	}
	// The maximum is one above the number of launches, so that the bar does not finish while the plan may grow.
	p.bar.ChangeMax(p.done + left + 1)
	p.bar.Describe(fmt.Sprintf("%3d/%d %-28.28s", p.done+1, p.done+left, p.what))
}

// Finished reports how the launch ended. On a terminal only a failure gets a line.
func (p *Progress) Finished(id, summary string, ok bool) {
	p.done++
	if p.bar == nil || !ok {
		p.Close()
		fmt.Fprintf(p.out, "[%d/%d] %s: %s (%s)\n", p.done, p.done+p.left-1, p.what, cells(summary)[0], id)
	}
	if p.bar != nil {
		_ = p.bar.Add(1) // a bar that cannot be drawn is no reason to stop
	}
}

// Close takes the bar off the screen.
func (p *Progress) Close() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// Note prints a line between launches.
func (p *Progress) Note(text string) {
	p.Close()
	fmt.Fprintln(p.out, printable(text))
}

// Lines names the slow lines between launches. The answer at the end explains them.
func (p *Progress) Lines(lines []diagnose.Line, outside string) {
	p.Close()
	t := NewTerminal(p.out)
	if outside != "" {
		t.Line("%s", outside)
	}
	if len(lines) > 0 {
		t.Line("The slow lines, while their cures are tried:")
	}
	for _, l := range lines {
		t.lineHead(l)
	}
}
