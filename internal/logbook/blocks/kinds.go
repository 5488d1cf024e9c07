// Package blocks gives the notebook's blocks their meaning, and makes the logbook from them. Each kind of block has a
// file of its name. Nothing here starts a process or changes a file.
package blocks

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/notebook"
)

// The names of a lab's two files.
const ININame, NotebookName = "lab.ini", "doit.md"

// A block is one live fence of the notebook. Both methods are pure.
type block interface {
	// plan returns the trials that are left, next first. Later ones may depend on how the first turns out.
	plan(v *experiment.View) []store.Trial
	// assess says what the runs so far show.
	assess(v *experiment.View) model.Block
}

// A kind of block is named by the first word of its fence.
type kind struct {
	name string
	// argument describes the one word that may follow; in brackets if it is optional.
	argument string
	hasBody  bool
	// needsModel: it is skipped unless the settings describe the subject's I/O.
	needsModel bool
	build      func(d definition) (block, error)
}

// The kinds that commands or other blocks look for.
const (
	environmentKind = "environment"
	fioKind         = "fio"
	baselineKind    = "baseline"
	hypothesesKind  = "hypotheses"
	searchKind      = "search"
	conclusionKind  = "conclusion"
)

const sectionArgument = "SECTION"

// kinds is a function, since some of its blocks look at the others.
func kinds() []kind {
	return []kind{
		{name: environmentKind, build: newEnvironment},
		{name: "sh", argument: "[NAME]", hasBody: true, build: newShell},
		{name: fioKind, build: newFio},
		{name: "estimate", needsModel: true, build: newEstimate},
		{name: "sequential", needsModel: true, build: newSequential},
		{name: baselineKind, build: newBaseline},
		{name: "scaling", needsModel: true, argument: "weak|strong", build: newScaling},
		{name: "sweep", argument: sectionArgument, build: newSweep},
		{name: "h5dump", build: newH5dump},
		{name: "h5stat", build: newH5stat},
		{name: "ior", needsModel: true, build: newIOR},
		{name: "h5perf", needsModel: true, build: newH5perf},
		{name: "stack", needsModel: true, build: newStack},
		{name: "gperftools", needsModel: true, build: newGperftools},
		{name: "darshan", build: newDarshan},
		{name: "recorder", build: newRecorder},
		{name: "expect", argument: "[NAME]", hasBody: true, build: newExpect},
		{name: "symptoms", argument: "[NAME]", hasBody: true, build: newSymptoms},
		{name: "contradictions", build: newContradictions},
		{name: "profile", build: newProfile},
		{name: "effects", argument: sectionArgument, build: newEffects},
		{name: "findings", build: newFindings},
		{name: "imports", build: newImports},
		{name: "goal", build: newGoal},
		{name: "fruit", build: newFruit},
		{name: "proposals", build: newProposals},
		{name: "hypothesis", argument: sectionArgument, build: newHypothesis},
		{name: hypothesesKind, build: newHypotheses},
		{name: searchKind, build: newSearch},
		{name: "pitfalls", build: newPitfalls},
		{name: conclusionKind, build: newConclusion},
	}
}

func kindNamed(name string) (kind, bool) {
	all := kinds()
	if i := slices.IndexFunc(all, func(k kind) bool { return k.name == name }); i >= 0 {
		return all[i], true
	}
	return kind{}, false
}

func kindNames() (names []string) {
	for _, k := range kinds() {
		names = append(names, k.name)
	}
	return names
}

// A definition is what a block is built from.
type definition struct {
	notebook.Block
	argument string
	// in has the other blocks, once all are built.
	in *Notebook
}

func (d definition) build() (block, error) {
	k, known := kindNamed(d.Words[0])
	if !known {
		remedy := usertext.Suggest(d.Words[0], kindNames(), "the kinds are "+strings.Join(kindNames(), ", "))
		return nil, fmt.Errorf("unknown block %s; %s", usertext.Quote(d.Words[0]), remedy)
	}
	switch body := strings.TrimSpace(d.Body); {
	case !k.takes(d.argument):
		return nil, fmt.Errorf("cannot read %s; write `%s`",
			usertext.Quote(strings.Join(d.Words, " ")), strings.TrimSpace("hdf5lab "+k.name+" "+k.argument))
	case !k.hasBody && body != "":
		return nil, fmt.Errorf("a %s block has no body; move %s to %s or to the prose", k.name, usertext.Quote(body), ININame)
	case k.needsModel && !d.in.modelled:
		return derived{k.name, func(*experiment.View, *model.Block) (model.State, string) {
			return model.Skipped, "It is about the benchmark, and this lab runs a program."
		}}, nil
	}
	return k.build(d)
}

func (k kind) takes(argument string) bool {
	switch choices := strings.Split(k.argument, "|"); {
	case k.argument == "":
		return argument == ""
	case len(choices) > 1:
		return slices.Contains(choices, argument)
	}
	return argument != "" || strings.HasPrefix(k.argument, "[")
}

// section returns the section of lab.ini that the block's argument names.
func (d definition) section() (config.Section, error) {
	if section, found := d.in.sections[d.argument]; found {
		return section, nil
	}
	var names []string
	for _, s := range d.in.lab.Experiments {
		names = append(names, s.Name)
	}
	return config.Section{}, fmt.Errorf("%s has no section [%s]; %s",
		ININame, d.argument, usertext.Suggest(d.argument, names, "add it, or delete this block"))
}
