package phases

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/blocks"
	"hdf5lab/internal/logbook/model"
)

// placeKeys say where a case ran, so two labs may differ in them and still measure the same.
var placeKeys = []string{"scratch", "directory", "launcher"}

// A comparedLab is what a lab has measured on its newest site.
type comparedLab struct {
	// keys name its cases, in the order of their first runs.
	keys    []string
	samples map[string]evidence.Sample
	facts   []model.Fact
	damaged []string
}

func loadComparedLab(dir string) (comparedLab, error) {
	store, err := loadRuns(dir)
	if err != nil {
		return comparedLab{}, err
	}
	r := compare.NewRecord(subject.Of, store.Runs)
	c := comparedLab{samples: map[string]evidence.Sample{}, facts: siteFacts(r), damaged: store.Damaged}
	samples, places := samplesOf(r), map[string]int{}
	for _, s := range samples {
		places[keyWithoutPaths(s)]++
	}
	for _, s := range samples {
		key := keyWithoutPaths(s)
		if places[key] > 1 { // the lab has this case in several places, so keep them apart
			key = s.Key
		}
		c.keys = append(c.keys, key)
		c.samples[key] = s
	}
	return c, nil
}

// interpreter matches an interpreter's file name, with or without a version number.
var interpreter = regexp.MustCompile(`^(python|pypy|julia|Rscript)[\d.]*t?$`)

// keyWithoutPaths returns the key of a sample's case without the placeKeys, and without the paths of the program and
// its interpreter.
func keyWithoutPaths(s evidence.Sample) string {
	c := s.Case.Like(config.Default(), placeKeys...)
	if argv := c.Program().Argv(); len(argv) > 0 {
		argv[0] = filepath.Base(argv[0])
		for i, word := range argv {
			if name := interpreter.FindStringSubmatch(filepath.Base(word)); name != nil {
				argv[i] = name[1]
			}
		}
		c, _ = c.With("command", usertext.ShellLine(append(argv, c.Program().Stdin())...)) // such a line always parses
	}
	return store.Key(s.Purpose, c)
}

// samplesOf returns the timings of the subject, of fio and of IOR that are no part of a comparison.
func samplesOf(r *compare.Record) (samples []evidence.Sample) {
	site, seen := r.NewestSite(), map[string]bool{}
	for _, first := range r.Runs {
		ofSubject := r.Subjects.Times(first)
		if first.Series.Role != "" || !ofSubject && first.Kind != evidence.FioKind && first.Kind != evidence.IORKind {
			continue
		}
		w := evidence.NewWant(store.Trial{Purpose: first.Purpose, Case: first.Case, Label: first.Label}, 0)
		if seen[w.Key] {
			continue
		}
		seen[w.Key] = true
		repeats, _ := r.Repeats(w, site)
		if len(repeats) == 0 {
			continue
		}
		// The subject's case says how many repeats were wanted. For fio and IOR, all runs count.
		w.Case, w.Count = repeats.Newest().Case, len(repeats)
		if ofSubject {
			w.Count = int(w.Case.Repeats)
		}
		// The blocks that scale a subject give their cases the same labels.
		if ofSubject && first.Block != first.Label && subject.IsModel(r.Subjects(w.Case)) {
			w.Label += " (" + first.Block + ")"
		}
		samples = append(samples, r.Sample(w, site))
	}
	return samples
}

// siteFacts describes the newest site, from the facts that every run records and from the newest environment block.
func siteFacts(r *compare.Record) []model.Fact {
	site := r.NewestSite()
	runs := r.Measured().Where(func(run *evidence.Run) bool { return run.OK() && run.Site.Comparable(site) })
	if len(runs) == 0 {
		return nil
	}
	lib, described, timed := site.Library, runs.Newest(), runs.Newest()
	for _, run := range runs {
		lib.HDF5 = cmp.Or(run.Library.HDF5, lib.HDF5)
		if run.Kind == evidence.EnvironmentKind {
			described = run
		} else if run.Observation != nil {
			timed = run
		}
	}
	facts := append(blocks.EnvironmentFacts(described, lib),
		model.Fact{Name: "Nodes", Value: evidence.Hardware(site.Job)},
		model.Fact{Name: "Program", Value: site.Program.Digest})
	if site.Job.Nodes > 0 {
		facts = append(facts, model.Fact{Name: "Node count", Value: fmt.Sprint(site.Job.Nodes)})
	}
	facts = append(facts, model.FactsOf(subject.Software(timed))...)
	for _, key := range append([]string{"command"}, placeKeys...) {
		facts = append(facts, model.Fact{Name: key, Value: timed.Case.Text(key)})
	}
	return append(facts, model.FactsOf(site.Variables)...)
}

// labels returns the labels of the cases that are still in samples. compareLabs deletes the cases that it has matched.
func (c comparedLab) labels() []string {
	labels := []string{}
	for _, key := range c.keys {
		if s, left := c.samples[key]; left {
			labels = append(labels, s.Label)
		}
	}
	return labels
}
