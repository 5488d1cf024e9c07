// Package phases gives the notebook's blocks their meaning. Each kind of block has a file, with a
// pure Plan (what is left to run) and a pure Assess (what the runs show). Lab ties them to a directory.
package phases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/notebook"
	"hdf5lab/internal/record"
	"hdf5lab/internal/runner"
	"hdf5lab/internal/usertext"
)

const iniName, notebookName = "lab.ini", "doit.md"

// A Lab is an open lab directory.
type Lab struct {
	dir      string
	config   config.Lab
	notebook *notebook.Notebook
	steps    []step
	store    *record.Store
	evidence *evidence
}

// Exists reports whether a directory has a lab's files, or at least one of them.
func Exists(dir string) bool {
	for _, name := range []string{iniName, notebookName} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	return false
}

// Open reads a lab, and reports every fault of its two files at once. It starts no process.
func Open(dir string) (*Lab, error) {
	if !Exists(dir) {
		return nil, usertext.Errorf("there is no lab in %s; make one with `hdf5lab init`, or pick one with -C", dir)
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	l := &Lab{dir: absolute}
	iniFile, notebookFile := filepath.Join(dir, iniName), filepath.Join(dir, notebookName)
	iniText, iniErr := readOwnFile(iniFile, config.MaxFileBytes)
	markdown, notebookErr := readOwnFile(notebookFile, notebook.MaxBytes)
	if err := usertext.Join(iniErr, notebookErr); err != nil {
		return nil, err
	}
	l.config, iniErr = config.ParseLab(iniFile, iniText)
	l.notebook, notebookErr = notebook.Parse(notebookFile, markdown, l.config.Vars)
	l.steps, err = buildSteps(notebookFile, l.notebook.Blocks, l.config)
	if err := usertext.Join(iniErr, notebookErr, err, checkSections(l.config, config.Library{})); err != nil {
		// The keys and blocks of a newer release are no faults of the user's.
		_, newer := record.Load(absolute)
		return nil, cmp.Or(newer, err)
	}
	return l, l.load()
}

func readOwnFile(path string, limit int64) (string, error) {
	text, err := usertext.Read(path, limit)
	if errors.Is(err, os.ErrNotExist) {
		return "", fmt.Errorf("%s is missing; `hdf5lab init` writes it, and leaves the rest of the lab alone", path)
	}
	return text, err
}

func (l *Lab) load() (err error) {
	if l.store, err = record.Load(l.dir); err != nil {
		return err
	}
	l.evidence = newEvidence(l.store.Runs)
	if len(unnamedSections(l.config, l.steps)) > 0 || slices.ContainsFunc(l.evidence.contests, (*contest).isHypothesis) {
		l.ensure("Hypotheses", hypothesesKind, 3)
	}
	if slices.ContainsFunc(l.evidence.contests, func(c *contest) bool { return !c.isHypothesis() }) {
		l.ensureSearch()
	}
	return nil
}

// ensure returns the step of a kind. It appends one to a notebook that has none, so that what lab.ini or a command asks for has a place.
func (l *Lab) ensure(title, kind string, phase int) step {
	if i := slices.IndexFunc(l.steps, func(s step) bool { return s.kind == kind }); i >= 0 {
		return l.steps[i]
	}
	fence := notebook.Block{Words: []string{kind}, Phase: phase}
	added, _ := buildSteps(notebookName, []notebook.Block{fence}, l.config) // these kinds take no input
	l.notebook.Append(title, fence)
	l.steps = append(l.steps, added...)
	return added[0]
}

func (l *Lab) ensureSearch() step {
	search := l.ensure("Search", searchKind, 4)
	l.ensure("Conclusion", conclusionKind, 4)
	return search
}

// lock loads the runs again, since another command may have added some between opening and locking.
func (l *Lab) lock(ctx context.Context, note func(string)) (held context.Context, unlock func(), err error) {
	held, unlock, err = record.Lock(ctx, l.dir, func(holder string) {
		note("Waiting a few seconds, to be sure that the hdf5lab which locked this lab on " + cmp.Or(holder, "another host") + " is dead.")
	})
	if err != nil {
		return nil, nil, err
	}
	if err := l.load(); err != nil {
		unlock()
		return nil, nil, err
	}
	return held, unlock, nil
}

// MeasuredOn names the host on which runs are being added to the lab now, or returns "".
func (l *Lab) MeasuredOn() string { return record.Holder(l.dir) }

// survey returns the site that runs would be made on now.
func (l *Lab) survey(ctx context.Context) (record.Site, error) {
	if c := l.config.Baseline.First(); c.Command != "" {
		return runner.SurveyProgram(ctx, l.toolPaths(), c.Argv(), runner.InLab(l.dir, c.Directory))
	}
	return runner.Survey(ctx, l.toolPaths())
}

func (l *Lab) toolPaths() map[string]string {
	paths := l.config.Baseline.First().Family("tool.")
	for name, path := range paths {
		paths[name] = runner.InLab(l.dir, path)
	}
	return paths
}

// loadRuns needs neither lab.ini nor doit.md, if there are runs.
func loadRuns(dir string) (*record.Store, error) {
	store, err := record.Load(dir)
	if err == nil && len(store.Runs) == 0 && !Exists(dir) {
		_, err = Open(dir)
	}
	return store, err
}
