package subject

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/patch"
	"hdf5lab/internal/trace"
)

// MayHavePatch tells from a command alone whether its source can be patched: it has a build line, or it is a script.
func MayHavePatch(c config.Case, at Place) bool {
	if c.Trace != "" || c.Command == "" || at.NoSample {
		return false
	}
	return c.Build != "" || at.Site.Program.IsScript || slices.ContainsFunc(c.Program().Argv(), func(word string) bool {
		return strings.HasPrefix(filepath.Base(word), "python") || slices.Contains([]string{".py", ".sh"}, filepath.Ext(word))
	})
}

// Proposing describes the run that reads the source of a recorded program and proposes patches. settings are those that
// have gained on its replay. savedS is what the settings that need no rewrite have saved alone.
func Proposing(recorded *evidence.Run, c config.Case, settings map[string]string, savedS float64) store.Trial {
	const name = "propose"
	var directory string
	return store.Trial{
		Purpose: store.Purpose{Kind: evidence.ProposalKind, Params: map[string]string{
			"of": recorded.ID, "settings": fmt.Sprint(settings), "build": c.Build,
		}},
		Label: "reading the source", Case: c, Keep: []string{patch.ProposalsFile},
		Commands: []store.Command{{Name: name, Argv: patch.Command}}, Observed: name,
		ByHand: []string{"echo 'This run has only read the source, and has measured nothing. hdf5lab tune makes it.'"},
		Prepare: func(scratch, _ string) error {
			t, err := trace.Open(recorded.Dir)
			if err != nil {
				return err
			}
			facts, err := patch.Gather(t, settings, savedS)
			if directory = t.Directory; err != nil {
				return err
			}
			return patch.Prepare(scratch, facts, c.Build != "")
		},
		Collect: func(scratch string, _ time.Time, exit store.Exit) error {
			if exit.Problem != "" {
				return nil
			}
			return patch.Finish(scratch, directory)
		},
	}
}

// ProposalsOf reads the patches of such a run. The run has none if the lab was shared without the user's source.
func ProposalsOf(r *evidence.Run) (patch.Proposals, error) {
	data, err := r.Read(patch.ProposalsFile)
	if err != nil {
		return patch.Proposals{}, err
	}
	return patch.Parse(data)
}

// EditedSince names the files of a proposal that the user has changed since it was made.
func EditedSince(p *patch.Proposal, c config.Case, at Place) []string {
	return p.Edited(runner.InLab(at.LabDir, c.Directory))
}
