package phases

import (
	"io"
	"testing"

	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/testing/fake"
	"hdf5lab/internal/testing/testbed"
)

type silent struct{}

func (silent) Starting(string, int)          {}
func (silent) Finished(string, string, bool) {}
func (silent) Note(string)                   {}
func (silent) Lines([]diagnose.Line, string) {}
func (silent) Attending(bool) io.Writer      { return io.Discard }

// The product has no line about this subject, and still takes it through the real run loop.
func TestAThirdSubjectNeedsNoEditElsewhere(t *testing.T) {
	dir, s := t.TempDir(), fake.NewSubject(fake.Gains{"env.A=1": 2})
	testbed.Write(t, dir, "lab.ini", "repeats = 2\neffort = environment\n[search]\nenv.A = 1")
	testbed.Write(t, dir, "doit.md", fake.Notebook("baseline", "findings", "goal", "search", "pitfalls", "conclusion"))
	lab, err := open(dir, s.Choose)
	testbed.Check(t, err)
	_, tuned, err := lab.Tune(t.Context(), RunOptions{Progress: silent{}})
	testbed.Check(t, err)
	_, failed, err := lab.Try(t.Context(), []string{"env.FAIL=1"}, RunOptions{Progress: silent{}})
	testbed.Check(t, err)
	if !tuned.Confirmed || failed.Verdict != compare.Failed {
		t.Errorf("%+v, then %+v", tuned, failed)
	}

	lab, err = open(dir, s.Choose)
	testbed.Check(t, err)
	book, err := lab.Logbook()
	testbed.Check(t, err)
	testbed.Contains(t, book.Headline, "faster with env.A = 1")
}
