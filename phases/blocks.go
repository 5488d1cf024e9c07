package phases

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/notebook"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/usertext"
)

// A block is one live fence of the notebook. Neither method changes anything.
type block interface {
	// Plan returns the trials that are left, next first. Later ones may depend on how the first turns out.
	Plan(v *view) []record.Trial
	Assess(v *view) outcome.Block
}

// A kind of block is named by the first word of its fence.
type kind struct {
	name string
	// argument describes the one word that may follow; in brackets if it is optional.
	argument string
	hasBody  bool
	// ofBenchmark: it is skipped in a lab that runs the user's program.
	ofBenchmark bool
	build       func(d definition) (block, error)
}

func kindNamed(name string) kind {
	for _, k := range kinds() {
		if k.name == name {
			return k
		}
	}
	return kind{}
}

func kinds() []kind {
	return []kind{
		{name: environmentKind, build: newEnvironment},
		{name: "sh", argument: "[NAME]", hasBody: true, build: newShell},
		{name: "fio", build: newFio},
		{name: "estimate", ofBenchmark: true, build: newEstimate},
		{name: "sequential", ofBenchmark: true, build: newSequential},
		{name: "baseline", build: newBaseline},
		{name: "scaling", ofBenchmark: true, argument: "weak|strong", build: newScaling},
		{name: "sweep", argument: "SECTION", build: newSweep},
		{name: "h5dump", build: newH5dump},
		{name: "h5stat", build: newH5stat},
		{name: "ior", ofBenchmark: true, build: newIOR},
		{name: "h5perf", ofBenchmark: true, build: newH5perf},
		{name: "stack", ofBenchmark: true, build: newStack},
		{name: "gperftools", ofBenchmark: true, build: newGperftools},
		{name: "darshan", build: newDarshan},
		{name: "recorder", build: newRecorder},
		{name: "expect", argument: "[NAME]", hasBody: true, build: newExpectations},
		{name: "symptoms", argument: "[NAME]", hasBody: true, build: newSymptoms},
		{name: "contradictions", build: newContradictions},
		{name: "profile", build: newProfile},
		{name: "effects", argument: "SECTION", build: newEffects},
		{name: "findings", build: newFindings},
		{name: "imports", build: newImports},
		{name: "goal", build: newGoal},
		{name: "fruit", build: newFruit},
		{name: "proposals", build: newProposals},
		{name: "hypothesis", argument: "SECTION", build: newHypothesis},
		{name: hypothesesKind, build: newHypotheses},
		{name: searchKind, build: newSearch},
		{name: "pitfalls", build: newPitfalls},
		{name: conclusionKind, build: newConclusion},
	}
}

// A definition is what a block is built from.
type definition struct {
	notebook.Block
	file, argument string
	lab            config.Lab
}

func (d definition) section() (config.Section, error) {
	section, ok := d.lab.Section(d.argument)
	if !ok {
		var names []string
		for _, s := range d.lab.Experiments {
			names = append(names, s.Name)
		}
		return section, fmt.Errorf("%s has no section [%s]; %s", iniName, d.argument, usertext.Suggest(d.argument, names, "add it, or delete this block"))
	}
	return section, nil
}

// A step is a block in its place in the notebook.
type step struct {
	block
	name, kind, argument string
	phase                int
}

func buildSteps(file string, fences []notebook.Block, lab config.Lab) ([]step, error) {
	var steps []step
	var errs []error
	uses := map[string]int{}
	for _, fence := range fences {
		d := definition{Block: fence, file: file, argument: strings.ToLower(strings.Join(fence.Words[1:], " ")), lab: lab}
		b, err := buildBlock(d)
		if err != nil && !errors.As(err, new(usertext.Problems)) {
			err = usertext.Problem{File: file, Line: fence.Line, Message: err.Error()}
		}
		errs = append(errs, err)
		name := blockName(strings.Join(fence.Words, " "))
		if uses[name]++; uses[name] > 1 {
			name = fmt.Sprintf("%s-%d", name, uses[name])
		}
		steps = append(steps, step{b, name, fence.Words[0], d.argument, fence.Phase})
	}
	return steps, usertext.Join(errs...)
}

func blockName(words string) string { return strings.ToLower(strings.Join(strings.Fields(words), "-")) }

func buildBlock(d definition) (block, error) {
	var names []string
	for _, k := range kinds() {
		names = append(names, k.name)
	}
	k := kindNamed(d.Words[0])
	if k.build == nil {
		return nil, fmt.Errorf("unknown block %s; %s", usertext.Quote(d.Words[0]), usertext.Suggest(d.Words[0], names, "the kinds are "+strings.Join(names, ", ")))
	}
	required := k.argument != "" && !strings.HasPrefix(k.argument, "[")
	choices := strings.Split(k.argument, "|")
	switch {
	case k.argument == "" && d.argument != "", required && d.argument == "", len(choices) > 1 && !slices.Contains(choices, d.argument):
		return nil, fmt.Errorf("cannot read %s; write `%s`", usertext.Quote(strings.Join(d.Words, " ")), strings.TrimSpace("hdf5lab "+k.name+" "+k.argument))
	case !k.hasBody && strings.TrimSpace(d.Body) != "":
		return nil, fmt.Errorf("a %s block has no body; move %s to %s or to the prose", k.name, usertext.Quote(strings.TrimSpace(d.Body)), iniName)
	case k.ofBenchmark && d.lab.Baseline.First().Command != "":
		return derived{k.name, func(_ *view, b *outcome.Block) bool {
			b.State, b.Summary = outcome.Skipped, "It is about the benchmark, and this lab runs a program."
			return false
		}}, nil
	}
	return k.build(d)
}

// choose finds the steps that a word of the run command stands for: all, a phase, a block's name, a kind or a section.
func choose(steps []step, target string) ([]step, error) {
	target = blockName(target)
	known := []string{"all", "phase1", "phase2", "phase3", "phase4"}
	for _, matches := range []func(step) bool{
		func(s step) bool {
			return target == "all" || s.phase > 0 && strings.Replace(target, "-", "", 1) == fmt.Sprintf("phase%d", s.phase)
		},
		func(s step) bool { return s.name == target },
		func(s step) bool { return s.kind == target || target != "" && blockName(s.argument) == target },
	} {
		if chosen := without(steps, func(s step) bool { return !matches(s) }); len(chosen) > 0 {
			return chosen, nil
		}
	}
	if slices.Contains(known, target) {
		return nil, nil
	}
	for _, s := range steps {
		known = append(known, s.name)
	}
	return nil, usertext.Errorf("%s has no block %s; %s", notebookName, usertext.Quote(target), usertext.Suggest(target, known, "give one of "+strings.Join(known, ", ")))
}
