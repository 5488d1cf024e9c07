package wording

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/patch"
)

// ProgramName is the script of a command, or else its executable.
func ProgramName(c config.Case) string {
	argv := c.Program().Argv()
	script := slices.IndexFunc(
		argv,
		func(word string) bool { return slices.Contains([]string{".py", ".sh"}, filepath.Ext(word)) },
	)
	return filepath.Base(argv[max(0, script)])
}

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

// PatchHeadline is for a patch that is proven.
func PatchHeadline(s search.Search, p *model.Patch) string {
	same := "same output"
	if s.Patching().Handed().Output.State != evidence.Equal {
		same = "same files"
	}
	return fmt.Sprintf("%s: %s to %s with %s; %s.", ProgramName(s.Lab.Baseline), units.Seconds(p.BeforeS),
		units.Seconds(p.AfterS), p.File, same)
}

func patchOf(s search.Search, a *search.Attempt, name string) *model.Patch {
	patching, directory := s.Patching(), s.Lab.Baseline.Directory
	p := &model.Patch{File: name, Price: a.Price(), Diff: diagnose.Private(a.Diff()), Apply: "patch -p1 < " + name}
	if filepath.Clean(directory) != "." {
		p.Apply = "patch -p1 -d " + usertext.ShellLine(directory) + " < " + name
	}
	if a.Outcome != search.NotRun {
		p.BeforeS, p.AfterS = patching.BeforeS(), a.Run.Seconds(evidence.Wall)
		p.Speedup = p.BeforeS / p.AfterS
	}
	p.Summary = basisOf(patching, a)
	head := []string{p.Summary, "Price: " + p.Price}
	if a.Outcome == search.Proven {
		head[0] = PatchHeadline(s, p)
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
			sentences = append(sentences, "A patch for "+a.Edits[0].Where+" was dropped: "+why()+".")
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

// Verified words the run of the user's own edit.
func Verified(v *search.Verification) *model.Verified {
	name := ProgramName(v.Run.Case)
	result := &model.Verified{Output: v.Output.State.String(), Lines: []model.VerifiedLine{}}
	if !v.Run.OK() {
		result.Failed, result.Summary = true, name+" has failed with your edit."
		result.Detail = usertext.Sentence("in " + v.Run.Failure())
		return result
	}
	result.BeforeS, result.AfterS = v.First.Seconds(evidence.Wall), v.Run.Seconds(evidence.Wall)
	result.Speedup = result.BeforeS / result.AfterS
	words := map[evidence.OutputState]string{evidence.Equal: "same output", evidence.Different: "the output differs"}
	output := words[v.Output.State]
	if v.Output.FilesEqual {
		output = "same files"
	}
	result.Summary = fmt.Sprintf("%s: %s to %s with your edit; %s.", name, units.Seconds(result.BeforeS),
		units.Seconds(result.AfterS), cmp.Or(output, "the output was not compared"))
	result.Detail = "That is one run against the lab's first, both recorded, so it has no interval."
	if v.Output.Reason != "" {
		result.Detail += " In the output, " + v.Output.Reason + "."
	}
	for _, change := range v.Lines {
		line := model.VerifiedLine{Now: []string{}}
		if before := change.Before; before != nil {
			line.Where, line.BeforeS, line.BeforeCalls = before.Where, before.Seconds, before.Calls
		}
		for _, after := range change.After {
			line.Now = append(line.Now, after.Where)
			line.AfterS, line.AfterCalls = line.AfterS+after.Seconds, line.AfterCalls+after.Calls
		}
		result.Lines = append(result.Lines, line)
	}
	return result
}
