package blocks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/notebook"
)

// A Notebook is a doit.md whose blocks have been built for one lab.ini.
type Notebook struct {
	Entries Entries
	file    string
	text    *notebook.Notebook
	lab     config.Lab
	// sections are those of lab.ini, by name in lower case.
	sections             map[string]config.Section
	modelled, recordable bool
}

// An Entry is a block in its place in the notebook.
type Entry struct {
	block
	Name, kind, argument string
	phase                int
}

// Entries are in the order in which they run.
type Entries []Entry

func (es Entries) where(keep func(Entry) bool) (kept Entries) {
	for _, e := range es {
		if keep(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

func (es Entries) ofKind(kinds ...string) Entries {
	return es.where(func(e Entry) bool { return slices.Contains(kinds, e.kind) })
}

// Names returns the names of the entries.
func (es Entries) Names() (names []string) {
	for _, e := range es {
		names = append(names, e.Name)
	}
	return names
}

// Parse reads the text of a doit.md; file names it in messages. The error lists every fault.
func Parse(file, markdown string, lab config.Lab, subjects subject.Chooser) (*Notebook, error) {
	s := subjects(lab.Baseline.First())
	n := &Notebook{file: file, lab: lab, modelled: subject.IsModel(s), recordable: subject.IsRecordable(s)}
	n.sections = map[string]config.Section{strings.ToLower(lab.Baseline.Name): lab.Baseline}
	for _, section := range lab.Experiments {
		n.sections[section.Name] = section
	}
	var textErr error
	n.text, textErr = notebook.Parse(file, markdown, lab.Vars)
	var problems usertext.Problems
	uses := map[string]int{}
	for _, fence := range n.text.Blocks {
		e, own := n.build(fence)
		uses[e.Name]++
		if uses[e.Name] > 1 {
			e.Name = fmt.Sprintf("%s-%d", e.Name, uses[e.Name])
		}
		n.Entries = append(n.Entries, e)
		problems = append(problems, own...)
		if problems.Enough(file) {
			return n, usertext.Join(textErr, problems)
		}
	}
	return n, usertext.Join(textErr, problems, n.checkMarks())
}

func (n *Notebook) build(fence notebook.Block) (Entry, usertext.Problems) {
	d := definition{Block: fence, argument: strings.ToLower(strings.Join(fence.Words[1:], " ")), in: n}
	b, err := d.build()
	var problems usertext.Problems
	if err != nil && !errors.As(err, &problems) {
		problems.Add(n.file, fence.Line, "%v", err)
	}
	return Entry{b, blockName(strings.Join(fence.Words, " ")), fence.Words[0], d.argument, fence.Phase}, problems
}

func blockName(words string) string { return strings.ToLower(strings.Join(strings.Fields(words), "-")) }

// checkMarks refuses a checklist item that could never tick itself by a slip. One whose kind of block the notebook
// lacks altogether is no slip: the user may delete any block.
func (n *Notebook) checkMarks() error {
	names := n.Entries.Names()
	isName, hasKind := map[string]bool{}, map[string]bool{}
	for _, e := range n.Entries {
		isName[e.Name], hasKind[e.kind] = true, true
	}
	var problems usertext.Problems
	for _, mark := range n.text.Marks {
		name := blockName(mark.Block)
		kindName, _, _ := strings.Cut(name, "-")
		_, isKind := kindNamed(kindName)
		switch {
		case !mark.WellFormed && isName[name]:
			problems.Add(n.file, mark.Line, "cannot read %s; write `<!-- done: %s -->`", usertext.Quote(mark.Text), name)
		case mark.WellFormed && !isName[name] && (!isKind || hasKind[kindName]):
			remedy := usertext.Suggest(name, names, "name a block as `hdf5lab status` lists it, or delete the comment")
			problems.Add(n.file, mark.Line, "%s names no block; %s", usertext.Quote(mark.Text), remedy)
		}
		if problems.Enough(n.file) {
			break
		}
	}
	return problems.Err()
}

// Choose finds the entries that a word of the run command stands for: all, a phase, a name, a kind or a section.
func (n *Notebook) Choose(target string) (Entries, error) {
	target = blockName(target)
	phase := strings.Replace(target, "-", "", 1)
	for _, matches := range []func(Entry) bool{
		func(e Entry) bool { return target == "all" || e.phase > 0 && phase == fmt.Sprint("phase", e.phase) },
		func(e Entry) bool { return e.Name == target },
		func(e Entry) bool { return e.kind == target || target != "" && blockName(e.argument) == target },
	} {
		if chosen := n.Entries.where(matches); len(chosen) > 0 {
			return chosen, nil
		}
	}
	known := []string{"all", "phase1", "phase2", "phase3", "phase4"}
	if slices.Contains(known, target) {
		return nil, nil
	}
	known = append(known, n.Entries.Names()...)
	return nil, usertext.Errorf("%s has no block %s; %s", NotebookName, usertext.Quote(target),
		usertext.Suggest(target, known, "give one of "+strings.Join(known, ", ")))
}

// SectionsByEntry returns the section of lab.ini that each entry takes its settings from, if it has one of its own.
func (n *Notebook) SectionsByEntry() map[string]config.Section {
	byEntry := map[string]config.Section{}
	for _, e := range n.Entries {
		if k, _ := kindNamed(e.kind); k.argument == sectionArgument {
			byEntry[e.Name] = n.sections[e.argument]
		}
	}
	return byEntry
}

// unnamedSections are the sections of lab.ini that no block names.
func (n *Notebook) unnamedSections() []config.Section {
	named := map[string]bool{}
	for _, section := range n.SectionsByEntry() {
		named[section.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(n.lab.Experiments), func(s config.Section) bool { return named[s.Name] })
}

// Cover appends the blocks that the notebook lacks for lab.ini and for a record, so that no test goes unreported.
func (n *Notebook) Cover(r *compare.Record) {
	if len(n.unnamedSections()) > 0 || slices.ContainsFunc(r.Comparisons, (*compare.Comparison).IsHypothesis) {
		n.ensureHypotheses()
	}
	if slices.ContainsFunc(r.Comparisons, (*compare.Comparison).IsStep) {
		n.ensureSearch()
	}
}

func (n *Notebook) ensureHypotheses() { n.ensure("Hypotheses", hypothesesKind, 3) }

func (n *Notebook) ensureSearch() Entry {
	entry := n.ensure("Search", searchKind, 4)
	n.ensure("Conclusion", conclusionKind, 4)
	return entry
}

// ensure returns the first entry of a kind, and appends one if there is none.
func (n *Notebook) ensure(title, kind string, phase int) Entry {
	if existing := n.Entries.ofKind(kind); len(existing) > 0 {
		return existing[0]
	}
	fence := notebook.Block{Words: []string{kind}, Phase: phase}
	e, _ := n.build(fence) // these kinds take no input
	n.text.Append(title, fence)
	n.Entries = append(n.Entries, e)
	return e
}
