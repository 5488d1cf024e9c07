package search_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/patch"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/testing/fake"
)

// patchableLab has a setting that gains on the replay, and a source for which one patch is proposed. The patched
// program takes patchedShare of the time.
func patchableLab(t *testing.T, patchedShare float64) *fake.Lab {
	const proposals = `{"proposals": [{"edits": [{"where": "program.c:1", "what": "Write once."}]}]}`
	l, proposalDir := recordedLab(t, 4, 4), t.TempDir()
	if err := os.WriteFile(filepath.Join(proposalDir, patch.ProposalsFile), []byte(proposals), 0o666); err != nil {
		t.Fatal(err)
	}
	l.Record.Index = evidence.NewIndex(func(r *evidence.Run) error {
		err := l.Record.Subjects.Read(r)
		switch {
		case r.Kind == evidence.ProposalKind:
			r.Dir = proposalDir
		case r.Params[evidence.PatchParam] != "":
			r.Metrics[evidence.WallS] *= patchedShare
		case r.Guard == store.First:
			// Only a recorded program that spends enough of its time in HDF5 is patched.
			r.Recorded = true
			r.Profile = func() (*profile.Profile, error) { return &profile.Profile{SitesS: r.Seconds(evidence.Wall)}, nil }
		}
		return err
	})
	return l
}

func TestWithABuildLineThePatchRunsBeforeTheSettingIsChecked(t *testing.T) {
	for buildLine, want := range map[string][]string{
		"build = make\n": {"patch 1", "check of " + cure},
		"":               {"check of " + cure, "patch 1"},
	} {
		l := patchableLab(t, 1)
		l.Edit(fake.ProgramINI, fake.ProgramINI+buildLine)
		tune(l, false)
		var labels []string
		for _, r := range l.Record.Runs {
			if r.Guard == store.Private {
				labels = append(labels, r.Label)
			}
		}
		if !slices.Equal(labels, want) {
			t.Errorf("with %q in lab.ini, the private runs are %q, want %q", buildLine, labels, want)
		}
	}
}

func TestASmallGainOfAPatchIsNotProvenWithoutAPlainRun(t *testing.T) {
	for _, plainRunFails := range []bool{false, true} {
		l := patchableLab(t, 0.8)
		l.Edit(fake.ProgramINI, fake.ProgramINI+"build = make\n")
		if plainRunFails {
			l.FailsLabel = "plain run"
		}
		tune(l, false)
		got := l.Book().Patches
		if got.Handed() == nil || (got.Patch == nil) != plainRunFails || (got.Handed().Speedup == 0) != plainRunFails {
			t.Errorf("the plain run fails: %t; the patch is %+v", plainRunFails, got.Handed())
		}
	}
}
