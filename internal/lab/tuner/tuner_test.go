package tuner_test

import (
	"strings"
	"testing"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/testing/testbed"
)

func newSearch(t *testing.T, ini string, leads ...string) tuner.Search {
	lab, err := config.ParseLab("lab.ini", "[DEFAULT]\nprocess-columns = 2\n"+ini)
	if err != nil {
		t.Fatal(err)
	}
	return tuner.Search{
		Baseline: lab.Baseline.First(), Choices: lab.Search, BaselineS: 1, Style: tuner.Thorough,
		Library: config.Library{HDF5: "1.10.8", MPI: "Open MPI 4.1.4"},
		Veto:    func(config.Case) bool { return false },
		Leads: func(config.Case) (moves []map[string]string) {
			for _, lead := range leads {
				moves = append(moves, tuner.Parse(lead))
			}
			return moves
		},
	}
}

// gains makes a workload in which each change speeds it up by a factor, if all of its settings are there.
func gains(factors map[string]float64) func(config.Case) float64 {
	return func(c config.Case) float64 {
		seconds := 1.0
		for change, factor := range factors {
			if with, _ := c.WithAll(tuner.Parse(change)); len(with.Differences(c)) == 0 {
				seconds /= factor
			}
		}
		return seconds
	}
}

// play runs a search to its end. The verdict is that of the confirmation, or same without one.
func play(s *tuner.Search, m *testbed.Machine, seconds func(config.Case) float64) (tuner.State, stats.Verdict) {
	verdict := stats.Same
	for state := s.State(); ; state = s.State() {
		if state.Next == nil {
			return state, verdict
		}
		d := *state.Next
		for d.Pairs = stats.MinPairs; d.Result() == tuner.Open; {
			from, to := m.Pair(seconds(d.From), seconds(d.To))
			d.FromS, d.ToS, d.Runs, d.Elapsed = append(d.FromS, from), append(d.ToS, to), d.Runs+2, d.Elapsed+2*time.Second
		}
		if s.Steps = append(s.Steps, d); d.Stage == tuner.Confirmation {
			verdict = stats.Compare(d.FromS, d.ToS, 1).Verdict
		}
	}
}

func TestAWholeSearchSurvivesNoise(t *testing.T) {
	t.Parallel()
	searches := 200
	if testing.Short() {
		searches = 40
	}
	var fooled, found int
	for seed := range searches {
		s := newSearch(t, "")
		_, verdict := play(&s, testbed.NewMachine(seed, 0.15), gains(nil))
		if verdict == stats.Faster || verdict == stats.Slower {
			fooled++
		}
		s = newSearch(t, "", "mpi-io=collective", "fill-values=false")
		state, verdict := play(&s, testbed.NewMachine(seed, 0.15), gains(map[string]float64{"fill-values=false": 1.5}))
		if verdict == stats.Faster && !state.Best.FillValues {
			found++
		}
		if state.Candidates > 20 {
			t.Fatalf("seed %d: %d candidates", seed, state.Candidates)
		}
	}
	t.Logf("of %d searches, %d saw a gain in identical settings, and %d confirmed a true 1.5", searches, fooled, found)
	if fooled > searches*5/100 || found < searches*90/100 {
		t.Fail()
	}
}

// expectMostly uses a quiet machine. That still has outliers, so one search in ten may go astray.
func expectMostly(
	t *testing.T, build func() tuner.Search, workload map[string]float64, want string, stopped tuner.Stop,
) {
	t.Helper()
	const seeds = 10
	var wrong []string
	for seed := range seeds {
		s := build()
		state, _ := play(&s, testbed.NewMachine(seed, 0.01), gains(workload))
		if state.Best.Change(s.Baseline) != want || state.Stopped != stopped {
			wrong = append(wrong, state.Best.Change(s.Baseline)+": "+string(state.Stopped))
		}
	}
	if len(wrong) > 1 {
		t.Errorf("want %s: %s, but got %s", want, stopped, strings.Join(wrong, "; "))
	}
}

func TestWhatTheSearchFindsAndWhyItStops(t *testing.T) {
	t.Parallel()
	two := map[string]float64{"fill-values=false": 2, "mpi-io=collective": 2}
	leads := []string{"fill-values=false", "mpi-io=collective"}
	for name, c := range map[string]struct {
		ini           string
		leads         []string
		goal, ceiling float64
		workload      map[string]float64
		want          string
		stopped       tuner.Stop
	}{
		"a pair": {leads: leads[1:], workload: map[string]float64{"mpi-io=collective mca.io=romio321": 2},
			want: "mpi-io=collective mca.io=romio321", stopped: tuner.DiminishingReturns},
		"a passenger": {leads: []string{"layout=chunked meta-block-size=1MiB"}, ini: "budget = 1\n",
			workload: map[string]float64{"layout=chunked": 2}, want: "layout=chunked", stopped: tuner.BudgetSpent},
		"the goal": {leads: leads, goal: 0.7, workload: two, want: "fill-values=false", stopped: tuner.GoalMet},
		"the ceiling": {leads: leads[:1], ceiling: 0.47, workload: map[string]float64{"fill-values=false": 2},
			want: "fill-values=false", stopped: tuner.NearCeiling},
		"a time": {leads: leads, ini: "budget = 3s\n", workload: two, want: "fill-values=false",
			stopped: tuner.BudgetSpent},
		"a fixed one": {leads: leads, ini: "[search]\nfill-values = true\n", workload: two, want: "mpi-io=collective",
			stopped: tuner.DiminishingReturns},
		"a list": {ini: "[search]\neffort = environment\nhint.cb_nodes = 1, 2\n", leads: leads,
			workload: map[string]float64{"hint.cb_nodes=2": 2, "fill-values=false": 2},
			want:     "hint.cb_nodes=2", stopped: tuner.DiminishingReturns},
		"no knob": {leads: []string{"sync=true", "steps=1"}, ini: "effort = environment\n",
			workload: map[string]float64{"sync=true": 9, "steps=1": 9}, stopped: tuner.DiminishingReturns},
	} {
		t.Run(name, func(t *testing.T) {
			expectMostly(t, func() tuner.Search {
				s := newSearch(t, c.ini, c.leads...)
				s.GoalS, s.CeilingS = c.goal, c.ceiling
				return s
			}, c.workload, c.want, c.stopped)
		})
	}
}

func TestAVetoedCaseIsNeverRun(t *testing.T) {
	s := newSearch(t, "", "fill-values=false", "layout=chunked")
	s.Veto = func(c config.Case) bool { return !c.FillValues }
	state, _ := play(&s, testbed.NewMachine(1, 0.05),
		gains(map[string]float64{"fill-values=false": 3, "layout=chunked": 3}))
	for _, d := range s.Steps {
		if !d.To.FillValues {
			t.Errorf("%s was run", d.To.Change(s.Baseline))
		}
	}
	if state.Best.Layout != "chunked" {
		t.Errorf("ended at %s", state.Best.Change(s.Baseline))
	}
}

func TestTheMPIIOLayerIsTheInstallationsOwn(t *testing.T) {
	for _, c := range []struct {
		mpi, fileSystem string
		components      []string
		first           string
	}{
		{"Open MPI 5.0.11", "lustre", []string{"ompio", "romio341"}, "mpi-io=collective mca.io=romio341"},
		{"Open MPI 6.0.0", "lustre", []string{"ompio"}, "mpi-io=collective"},
		{"Open MPI 5.0.11", "ext4", []string{"ompio", "romio341"}, "mpi-io=collective"},
	} {
		s := newSearch(t, "", "mpi-io=collective")
		s.Library.MPI, s.FileSystem, s.IOComponents = c.mpi, c.fileSystem, c.components
		if first := s.State().Next.To.Change(s.Baseline); first != c.first {
			t.Errorf("%+v begins with %s", c, first)
		}
	}
	for fileSystem, want := range map[string]string{"gpfs": "1", "nfs": ""} {
		s := newSearch(t, "")
		s.Library.MPI, s.FileSystem = "Intel(R) MPI 2021.17", fileSystem
		if got := s.State().Next.To.Text("env.I_MPI_EXTRA_FILESYSTEM"); got != want {
			t.Errorf("on %s, Intel's own driver is %q", fileSystem, got)
		}
	}
}
