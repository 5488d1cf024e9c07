package blocks

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
)

// A shell block shows its script whether or not it has run.
type shell struct {
	measuring
	script string
}

var shellWord = regexp.MustCompile(`\w+`)

func newShell(d definition) (block, error) {
	if strings.TrimSpace(d.Body) == "" {
		return nil, errors.New("this shell block is empty; write its commands inside the fence")
	}
	// It gets every variable, but only one that it mentions makes it stale.
	vars, params := d.in.lab.Vars, map[string]string{"script": d.Body}
	for _, word := range shellWord.FindAllString(d.Body, -1) {
		if value, isVariable := vars[word]; isVariable {
			params["$"+word] = value
		}
	}
	var keys []string
	if strings.Contains(d.Body, "HDF5LAB_SCRATCH") {
		keys = []string{"scratch"}
	}
	title := strings.TrimSuffix("Shell: "+d.argument, ": ")
	want := func(v *experiment.View) evidence.Want {
		return evidence.NewWant(store.Trial{
			Purpose: store.Purpose{Kind: "sh", Params: params}, Label: title, Case: v.Reduced(keys...),
			Commands: []store.Command{{Name: "sh", Argv: []string{"sh", "-e", "-c", d.Body}, Env: vars, Dir: "."}},
		}, 1)
	}
	return shell{measuring{title: title, wants: one(want), show: showShell}, d.Body}, nil
}

func (s shell) assess(v *experiment.View) model.Block {
	b := s.measuring.assess(v)
	b.Parts = slices.Insert(b.Parts, 0, model.Part{Raw: &model.Raw{Title: "Script", Text: s.script, Open: true}})
	return b
}

func showShell(_ *experiment.View, samples []evidence.Sample, b *model.Block) {
	const shortLines = 20
	r := samples[0].Newest()
	b.Summary = "Ran in " + units.Seconds(r.ElapsedS()) + "."
	for _, raw := range chart.Outputs(r, evidence.ExcerptBytes) {
		raw.Title = map[string]string{"sh.out": "Output", "sh.err": "Errors"}[raw.Title]
		raw.Open = strings.Count(raw.Text, "\n") <= shortLines
		b.Add(model.Part{Raw: &raw})
	}
}
