package blocks_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hdf5lab/config"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/blocks"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

// openStored reads one of the labs that the first release made.
func openStored(t *testing.T, name string) (*blocks.Notebook, *experiment.View, *model.Logbook) {
	dir := filepath.Join(testbed.Unpack(t, "phases/testdata/labs.tar.gz", "./"+name), name)
	lab, err := config.ParseLab("lab.ini", testbed.Read(t, dir, "lab.ini"))
	testbed.Check(t, err)
	n, err := blocks.Parse("doit.md", testbed.Read(t, dir, "doit.md"), lab, subject.Of)
	testbed.Check(t, err)
	store, err := store.Load(dir)
	testbed.Check(t, err)
	r := compare.NewRecord(subject.Of, store.Runs)
	n.Cover(r)
	v := experiment.NewView(r, lab, subject.Place{LabDir: dir, Site: r.NewestSite()})
	book, err := n.Logbook(v, nil, os.DirFS(dir))
	testbed.Check(t, err)
	return n, v, book
}

// expectOnlyNumbers fails on a figure that is no number.
func expectOnlyNumbers(t *testing.T, book *model.Logbook) {
	t.Helper()
	for _, b := range book.Blocks {
		for _, part := range b.Parts {
			table := part.Table
			if part.Chart != nil {
				table = part.Chart.Table
			}
			for i := 0; table != nil && i < len(table.Rows); i++ {
				for _, cell := range table.Rows[i].Cells {
					if cell.Value != nil && (math.IsNaN(*cell.Value) || math.IsInf(*cell.Value, 0)) ||
						strings.Contains(cell.Text+cell.Note+b.Summary, "NaN") {
						t.Errorf("%s, %s: %+v", b.Name, table.Title, cell)
					}
				}
			}
		}
	}
}

func TestAFinishedLabOfTheFirstReleaseNeedsNoRun(t *testing.T) {
	for name, target := range map[string]string{"starter": "phase1", "program": "search", "sweep": "all",
		"import": "imports"} {
		n, v, book := openStored(t, name)
		expectOnlyNumbers(t, book)
		entries, err := n.Choose(target)
		testbed.Check(t, err)
		if plan := entries.Plan(v); entries.Describe(v, plan).Launches > 0 {
			t.Errorf("%s: %d launches, the first of them %s of %s", name, len(plan), plan[0].Label, plan[0].Block)
		}
	}
}

func TestTheProfileAndTheBaselineAgreeOnOpeningAndClosing(t *testing.T) {
	_, _, book := openStored(t, "starter")
	sum := func(block, chart string) (seconds float64) {
		for _, b := range book.Blocks {
			if b.Name != block {
				continue
			}
			for _, row := range tableOf(t, b, chart).Rows {
				for _, cell := range row.Cells[1:] {
					if strings.Contains(row.Cells[0].Text, "open") {
						seconds += *cell.Value
					}
				}
			}
		}
		return seconds
	}
	baseline, profile := sum("baseline", "Where the time goes"), sum("profile", "Time by layer")
	if baseline == 0 || math.Abs(baseline-profile) > 1e-9 {
		t.Errorf("%v s in the baseline, %v s in the profile", baseline, profile)
	}
}
