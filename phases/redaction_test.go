package phases_test

import (
	"path/filepath"
	"strings"
	"testing"

	"hdf5lab/internal/cure"
	"hdf5lab/internal/testing/testbed"
	"hdf5lab/phases"
)

func TestARedactedLogbookKeepsItsAnswer(t *testing.T) {
	top := testbed.Unpack(t, "phases/testdata/labs.tar.gz")
	for _, name := range []string{"starter", "program"} {
		lab, err := phases.Open(filepath.Join(top, name))
		testbed.Check(t, err)
		book, err := lab.Logbook()
		testbed.Check(t, err)
		shared, _ := lab.Sharing().Redact(book, nil)
		expectKept := func(whole, redacted string) {
			if whole = strings.ReplaceAll(whole, "read_columns.py", shared.Subject); whole != redacted &&
				!strings.Contains(whole, "/table") {
				t.Errorf("%s: %q became %q", name, whole, redacted)
			}
		}
		if strings.Contains(shared.Subject+shared.Headline, "read_columns") {
			t.Errorf("the program is named in %q", shared.Headline)
		}
		expectKept(book.Headline+book.Detail+book.Chart.Reading, shared.Headline+shared.Detail+shared.Chart.Reading)
		expectKept(strings.Join(book.Caveats, " "), strings.Join(shared.Caveats, " "))
		for i, b := range book.Blocks {
			for j, part := range b.Parts {
				for k, f := range part.Findings {
					kept := shared.Blocks[i].Parts[j].Findings[k]
					expectKept(f.Title+f.Advice+cure.Words(f.Try, " "), kept.Title+kept.Advice+cure.Words(kept.Try, " "))
					expectKept(f.Evidence, kept.Evidence)
				}
			}
		}
	}
}
