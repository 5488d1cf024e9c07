package wording

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/patch"
)

// Patches words the patch of a search, and why there is none.
func Patches(s search.Search) (all model.Patches) {
	p := s.Patching()
	if p == nil || p.Proposing == nil {
		return all
	}
	if a := p.Handed(); a != nil && a.Outcome == search.Proven {
		all.Patch = patchOf(s, a, patch.FixName)
	} else if a != nil {
		all.Untested = patchOf(s, a, patch.UntestedName)
	}
	all.NoPatch = whyNoPatch(p)
	return all
}

func patchOf(s search.Search, a *search.Attempt, name string) *model.Patch {
	patching, directory := s.Patching(), s.Lab.Baseline.Directory
	p := &model.Patch{File: name, Price: a.Price(), Diff: diagnose.Private(a.Diff()), Apply: "patch -p1 < " + name}
	if filepath.Clean(directory) != "." {
		p.Apply = "patch -p1 -d " + usertext.ShellLine(directory) + " < " + name
	}
	if a.Outcome != search.NotRun && a.Outcome != search.GainUnknown {
		p.BeforeS, p.AfterS = patching.BeforeS(), a.Run.Seconds(evidence.Wall)
		p.Speedup = p.BeforeS / p.AfterS
	}
	p.Summary = basisOf(patching, a)
	head := []string{p.Summary, "Price: " + p.Price}
	if a.Outcome == search.Proven {
		head[0] = WithPatch(s, p).Headline
	}
	for _, edit := range a.Edits {
		p.Edits = append(p.Edits, model.PatchEdit{Where: edit.Where, What: diagnose.Private(edit.What)})
		head = append(head, edit.Where+": "+edit.What+".")
	}
	p.Text = diagnose.Private(patch.FileText(a.Diff(), head...))
	return p
}

func basisOf(p *search.Patching, a *search.Attempt) string {
	against := "your own first run"
	if len(p.Plain) > 0 {
		against = "the faster of your own first run and a plain one"
	}
	switch basis := "That is one private run of a patched copy, against " + against + "."; {
	case a.Outcome == search.Proven && a.Output.State != evidence.Equal:
		return basis + " Its HDF5 files are equal, but " + a.Output.Reason + "."
	case a.Outcome == search.Proven:
		return basis
	case a.Outcome == search.OutputUnknown:
		return "This patch has run and was faster, but its output was not compared: " + a.Output.Reason + "."
	case a.Outcome == search.GainUnknown:
		return "This patch has run and gave the same output. Its gain is not known, since no plain run has succeeded."
	case p.NoPrivateRun != nil:
		return "This patch was not run. The program can have no private run, since " + NoPrivateRun(p.NoPrivateRun) + "."
	case a.Run != nil:
		return "This patch has run once, but was not checked: that needs a plain run too, which hdf5lab tune makes."
	}
	return "This patch was not run yet; hdf5lab tune does that."
}

func whyNoPatch(p *search.Patching) (sentences []string) {
	if !p.Proposing.OK() {
		return []string{"No patch, since hdf5lab has failed to read the source, in " + p.Proposing.Failure() + "."}
	}
	if p.Edited != nil {
		return []string{"The patch is out of date, since " + strings.Join(p.Edited, " and ") + " changed."}
	}
	for _, a := range p.Attempts {
		why := map[search.Outcome]func() string{
			search.PatchFailed:   func() string { return "it failed, in " + a.Run.Failure() },
			search.OutputDiffers: func() string { return "its output differs: " + a.Output.Reason },
			search.NotFaster: func() string {
				return fmt.Sprintf("the whole run took %s with it, and %s without", units.Seconds(a.Run.Seconds(evidence.Wall)),
					units.Seconds(p.BeforeS()))
			},
		}[a.Outcome]
		if why != nil && !p.HasProof() {
			sentences = append(sentences, fmt.Sprintf("A patch for %s, with %s, was dropped: %s.", a.Edits[0].Where,
				units.Plural(len(a.Edits), "edit"), why()))
		}
	}
	var edits []patch.Edit
	if handed := p.Handed(); handed != nil {
		edits = handed.Edits
	}
	return append(sentences, Refusals(p.Refusals, edits)...)
}

// Refusals words the first few that are about lines without an edit.
func Refusals(all []patch.Refusal, edits []patch.Edit) (sentences []string) {
	const most = 3
	for _, r := range all[:min(most, len(all))] {
		if !slices.ContainsFunc(edits, func(e patch.Edit) bool { return e.Where == r.Where }) {
			sentences = append(sentences, "No patch for "+cmp.Or(r.Where, "the program")+": "+r.Why+".")
		}
	}
	return sentences
}
