package fake

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"hdf5lab/config"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/blocks"
	"hdf5lab/internal/logbook/model"
)

// A Lab gives the commands to a record in memory. Each command reads the two files again, as a real one does.
type Lab struct {
	testing.TB
	Subject       *Subject
	INI, Markdown string
	// FioS is how long fio takes for the subject's bytes, give or take 5%.
	FioS float64
	// KillAfter, if above 0, is the number of runs after which the next command is killed in mid-run.
	KillAfter int
	// FailsLabel, if set, is the label of the runs that fail.
	FailsLabel string
	Record     *compare.Record
}

// NewLab returns a lab with some lines for [DEFAULT], and some blocks. A block's body follows its first line.
func NewLab(t testing.TB, s *Subject, ini string, fences ...string) *Lab {
	return &Lab{
		TB: t, Subject: s, INI: "[DEFAULT]\n" + ini + "\n", Markdown: Notebook(fences...), FioS: 0.01,
		Record: compare.NewRecord(s.Choose, nil),
	}
}

// Notebook returns a doit.md with some blocks in phase 1.
func Notebook(fences ...string) string {
	markdown := "## Phase 1\n"
	for _, fence := range fences {
		markdown += "```hdf5lab " + fence + "\n```\n"
	}
	return markdown
}

func (l *Lab) check(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

// Edit replaces the first occurrence of a text in lab.ini.
func (l *Lab) Edit(old, text string) {
	l.Helper()
	if !strings.Contains(l.INI, old) {
		l.Fatalf("%q is not in lab.ini", old)
	}
	l.INI = strings.Replace(l.INI, old, text, 1)
}

// SetGains changes the subject's gains for all runs from now on.
func (l *Lab) SetGains(gains Gains) {
	l.Subject.eras = append(l.Subject.eras, era{l.nextNumber(), gains})
}

func (l *Lab) nextNumber() int { return len(l.Record.Runs) + 1 }

// Open reads the lab, for a command that measures nothing.
func (l *Lab) Open() (*blocks.Notebook, *experiment.View) {
	l.Helper()
	lab, err := config.ParseLab(blocks.ININame, l.INI)
	l.check(err)
	n, err := blocks.Parse(blocks.NotebookName, l.Markdown, lab, l.Subject.Choose)
	l.check(err)
	n.Cover(l.Record)
	site, err := l.Subject.Survey(l.Context(), lab.Baseline.First(), "", nil)
	l.check(err)
	return n, experiment.NewView(l.Record, lab, subject.Place{Site: site})
}

// View is that of a command that measures nothing.
func (l *Lab) View() *experiment.View {
	_, v := l.Open()
	return v
}

// Book returns the logbook.
func (l *Lab) Book() *model.Logbook {
	l.Helper()
	n, v := l.Open()
	book, err := n.Logbook(v, nil, fstest.MapFS{})
	l.check(err)
	return book
}

// Block returns what one block shows.
func (l *Lab) Block(name string) model.Block {
	l.Helper()
	for _, b := range l.Book().Blocks {
		if b.Name == name {
			return b
		}
	}
	l.Fatalf("there is no block %s", name)
	return model.Block{}
}

// Run is hdf5lab run. It returns the number of runs that it made.
func (l *Lab) Run(target string, again bool) int {
	l.Helper()
	n, v := l.Open()
	entries, err := n.Choose(target)
	l.check(err)
	before := l.nextNumber()
	l.measure(v, entries, again)
	return l.nextNumber() - before
}

// Try is hdf5lab try. Its result is the zero value if it was killed.
func (l *Lab) Try(changes ...string) (tested model.Tested) {
	l.Helper()
	n, v := l.Open()
	c, err := v.Lab.Try(changes)
	l.check(err)
	if l.measure(v, n.Try(c), false) {
		tested, err = blocks.Tried(l.View(), c)
		l.check(err)
	}
	return tested
}

// Tune is hdf5lab tune. Its result is the zero value if it was killed.
func (l *Lab) Tune(again bool) (model.Tuned, error) {
	l.Helper()
	n, v := l.Open()
	if v.Tunes = true; !l.measure(v, n.Tune(), again) {
		return model.Tuned{}, nil
	}
	return blocks.Tuned(l.View())
}

// measure is the run loop. It reports whether it came to its end.
func (l *Lab) measure(v *experiment.View, entries blocks.Entries, again bool) bool {
	l.Helper()
	const endless = 2000
	v.FirstNew, v.Again = l.nextNumber(), again
	killAt := v.FirstNew + l.KillAfter
	defer func() { l.KillAfter = 0 }()
	for left := entries.Plan(v); len(left) > 0; left = entries.Plan(v) {
		if l.nextNumber()-v.FirstNew > endless {
			l.Fatalf("the plan does not end; it goes on with %s of %s", left[0].Label, left[0].Block)
		}
		run := l.execute(left[0], v.Site)
		killed := l.KillAfter > 0 && run.Number == killAt
		if killed {
			run.End = store.End{Status: store.Interrupted}
		}
		l.Record.Add(run)
		if killed {
			return false
		}
	}
	return true
}

func (l *Lab) execute(t store.Trial, site store.Site) *store.Run {
	run := &store.Run{Case: t.Case, Number: l.nextNumber()}
	run.Start = store.Start{
		ID: fmt.Sprintf("%06d-%s", run.Number, t.Block), Block: t.Block, Label: t.Label, Purpose: t.Purpose, Site: site,
		Guard: t.Guard.Kind,
	}
	if t.Guard.From != nil {
		run.From = t.Guard.From.ID
	}
	run.End = store.End{Status: store.OK, Exits: []store.Exit{{Name: "fake", Seconds: 1}}}
	if t.Case.Text("env.FAIL") != "" || l.FailsLabel != "" && t.Label == l.FailsLabel {
		run.End = store.End{Status: store.Failed, Message: "fake exited with status 1"}
	}
	if t.Kind == evidence.FioKind {
		const report = `{"jobs": [{"write": {"io_bytes": %d, "runtime": %f}, "read": {"io_bytes": %[1]d, "runtime": %[3]f}}]}`
		milliseconds := 1000 * l.FioS * (0.95 + 0.02*float64(t.Repeat%6))
		run.Dir = l.TempDir()
		text := fmt.Sprintf(report, PayloadBytes, milliseconds*3/4, milliseconds/4)
		l.check(os.WriteFile(filepath.Join(run.Dir, "fio.out"), []byte(text), 0o666))
	}
	return run
}
