package blocks_test

import (
	"slices"
	"strings"
	"testing"

	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/fake"
	"hdf5lab/internal/testing/testbed"
)

func tableOf(t *testing.T, b model.Block, title string) *model.Table {
	t.Helper()
	for _, part := range b.Parts {
		if part.Table != nil && part.Table.Title == title {
			return part.Table
		} else if part.Chart != nil && part.Chart.Title == title {
			return part.Chart.Table
		}
	}
	t.Fatalf("%s has no table %q", b.Name, title)
	return nil
}

func TestASweepWithNoHDF5CallIsJudgedOnTheWholeRun(t *testing.T) {
	s := fake.NewSubject(fake.Gains{"env.NAP=0.02": 20})
	s.Unseen, s.Is.RunsProgram = true, true
	l := fake.NewLab(t, s, "[naps]\nenv.NAP = 0.4, 0.02", "baseline", "sweep naps", "effects naps", "findings", "goal")
	l.Run("all", false)
	testbed.Contains(t, l.Block("sweep-naps").Summary, "Fastest of 2 cases: env.NAP=0.02", "for the whole run")
	testbed.Contains(t, l.Block("effects-naps").Summary, "env.NAP=0.02 against 0.4: ", "from 992 ms to 49.3 ms, or 20.1×")
	testbed.Contains(t, l.Book().Headline, "program takes 99", "no HDF5 call")
	expectOnlyNumbers(t, l.Book())
}

func TestASweepHasTheSafetyChecksOfTry(t *testing.T) {
	s := fake.NewSubject(fake.Gains{"env.SPOIL=1": 9, "env.RISK=1": 9})
	s.Is.RunsProgram = true
	l := fake.NewLab(t, s, "[all]\nenv.SPOIL = default, 1\nenv.RISK = default, 1\nenv.A = 1", "sweep all")
	l.Run("all", false)
	b := l.Block("sweep-all")
	testbed.Contains(t, b.Summary, "Fastest of 1 case: env.SPOIL=default env.RISK=default", "3 unsafe cases left out")
	spoilt := 0
	for _, r := range l.Record.Runs {
		if r.Case.Text("env.RISK") != "" {
			t.Errorf("run %s has a hazard", r.ID)
		} else if r.Case.Text("env.SPOIL") != "" {
			spoilt++
		}
	}
	if spoilt != 1 || b.State != model.Done {
		t.Errorf("the case that changes the data ran %d times, and the block is %s", spoilt, b.State)
	}
}

// With two repeats, the median of the rates is not the rate of the median time.
func TestASweepIsRankedByWhatItShows(t *testing.T) {
	s := fake.NewSubject(nil)
	s.Noise = 0.8
	l := fake.NewLab(t, s, "repeats = 2\n[all]\nenv.A = 1, 2, 3, 4, 5, 6\nenv.B = 1, 2, 3, 4, 5, 6, 7, 8", "sweep all")
	l.Run("all", false)
	table := tableOf(t, l.Block("sweep-all"), "Ranking")
	var totals []float64
	for _, row := range table.Rows {
		totals = append(totals, *row.Cells[slices.Index(table.Columns, "Total")].Value)
	}
	if len(totals) != 48 || !slices.IsSorted(totals) {
		t.Errorf("the totals by place are %v", totals)
	}
}

func TestCasesThatFailOrRepeatAreListed(t *testing.T) {
	l := fake.NewLab(t, fake.NewSubject(nil), "[all]\nenv.FAIL = default, 1\nchunk = auto, tile", "sweep all")
	l.Run("all", false)
	b := l.Block("sweep-all")
	testbed.Contains(t, strings.Join(b.Warnings, " "), "2 cases skipped", "settings that have no effect")
	if b.State != model.Failed || len(tableOf(t, b, "Failed runs").Rows) != 1 {
		t.Errorf("%+v", b)
	}
}
