package phases

import (
	"errors"
	"regexp"
	"strings"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/units"
)

func newShell(d definition) (block, error) {
	if strings.TrimSpace(d.Body) == "" {
		return nil, errors.New("this shell block is empty; write its commands inside the fence")
	}
	// It gets every variable, but only one that it mentions makes it stale.
	params := map[string]string{"script": d.Body}
	for name, value := range d.lab.Vars {
		if regexp.MustCompile(`\b` + name + `\b`).MatchString(d.Body) {
			params["$"+name] = value
		}
	}
	title := strings.TrimSuffix("Shell: "+d.argument, ": ")
	wants := func(v *view) []want {
		c := v.reduced()
		if strings.Contains(d.Body, "HDF5LAB_SCRATCH") {
			c = v.reduced("scratch")
		}
		return []want{{record.Trial{
			Purpose: record.Purpose{Kind: "sh", Params: params}, Label: title, Case: c,
			Commands: []record.Command{{Name: "sh", Argv: []string{"sh", "-e", "-c", d.Body}, Env: d.lab.Vars, Dir: "."}},
		}, 1}}
	}
	return shell{measuring{title: title, wants: wants, show: showShell}, d.Body}, nil
}

// A shell block shows its script whether or not it has run.
type shell struct {
	measuring
	script string
}

func (s shell) Assess(v *view) outcome.Block {
	b := s.measuring.Assess(v)
	b.Parts = append([]outcome.Part{{Raw: &outcome.Raw{Title: "Script", Text: s.script, Open: true}}}, b.Parts...)
	return b
}

func showShell(_ *view, samples []sample, b *outcome.Block) {
	const shortOutput = 20
	r := samples[0].newest()
	b.Summary = "Ran in " + units.Seconds(r.ElapsedS()) + "."
	for _, raw := range r.outputs(excerptBytes) {
		raw.Title, raw.Open = map[string]string{"sh.out": "Output", "sh.err": "Errors"}[raw.Title], strings.Count(raw.Text, "\n") <= shortOutput
		b.Add(outcome.Part{Raw: &raw})
	}
}
