package phases_test

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hdf5lab/internal/testing/testbed"
	"hdf5lab/phases"
	"hdf5lab/reports"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func expectGolden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", "golden", name)
	if *update {
		testbed.Check(t, os.WriteFile(path, []byte(got), 0o666))
	}
	want := testbed.Read(t, path)
	if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" {
		t.Errorf("%s differs; if that is meant, run the test with -update (-want +got):\n%.6000s", name, diff)
	}
}

func digest(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

var listOfRuns = regexp.MustCompile(`data-runs="[^"]{40,}"`)

// pinned is what a page says: neither its style nor its scripts, and digests in place of its long lists of runs.
func pinned(page string) string {
	_, page, _ = strings.Cut(page, "<body>")
	page, _, _ = strings.Cut(page, "<footer>")
	page, appendix, _ := strings.Cut(page, `<section id="runs">`)
	page = listOfRuns.ReplaceAllStringFunc(page, func(list string) string { return `data-runs="` + digest(list) + `"` })
	return page + "All runs: " + digest(appendix) + "\n"
}

func TestStoredLabsGiveTheirGoldenOutput(t *testing.T) {
	// The first release made these labs. They are never changed.
	top := testbed.Unpack(t, "phases/testdata/labs.tar.gz")
	for _, name := range []string{"starter", "program", "sweep", "failed", "import"} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(top, name)
			lab, err := phases.Open(dir)
			testbed.Check(t, err)
			book, err := lab.Logbook()
			testbed.Check(t, err)
			runs, damaged, err := phases.Export(dir)
			testbed.Check(t, err)
			var page, status, export bytes.Buffer
			testbed.Check(t, reports.HTML(&page, book, lab.Evidence()))
			testbed.Check(t, reports.JSON(&status, book))
			testbed.Check(t, reports.JSON(&export, runs))
			expectGolden(t, name+".html", pinned(page.String()))
			expectGolden(t, name+".json", status.String())
			summary := fmt.Sprintf("%d runs, %d damaged: %s\n", len(runs), len(damaged), digest(export.String()))
			expectGolden(t, name+".export", summary)
		})
	}
}
