// Command tuner compares the result of hdf5lab tune with the best case of an exhaustive sweep.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/bench/internal/drive"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/logbook/model"
)

var (
	program = flag.String("hdf5lab", "bin/hdf5lab", "the program")
	parent  = flag.String("dir", ".", "a directory on the file system to measure")
)

var workloads = []struct{ name, ini string }{
	{"Narrow tiles, 200 x 50", "steps = 4\narrays = 50\nrows = 200\ncolumns = 50"},
	{"Many small tiles, 16 x 16", "steps = 10\narrays = 300\nrows = 16\ncolumns = 16"},
	{"Few tall tiles, 20000 x 8", "steps = 3\narrays = 4\nrows = 20000\ncolumns = 8"},
}

// The axes are those of hdf5-iotest's own 96 cases.
const sweep = `[all]
repeats = 3
dataset-rank = 2, 3, 4
slowest-dimension = step, array
layout = contiguous, chunked
fill-values = true, false
libver-bound-low = earliest, latest
mpi-io = independent, collective
`

// finalists is how many of the sweep's fastest cases are measured again.
// The best of them then counts, which favours the sweep.
const finalists = 3

func main() {
	flag.Parse()
	dir := drive.TempDir(*parent, false)
	defer drive.CleanUp()
	fmt.Println("| Workload | Candidates | Runs | The tuner's fix | Its speed-up | " +
		"Its time over the sweep's best | Share of fio's rate |\n|---|---|---|---|---|---|---|")
	for i, w := range workloads {
		ini := "[DEFAULT]\nprocess-columns = 2\nsync = true\ncold-read = true\n" + w.ini + "\n"
		lab := func(name, more string, blocks ...string) drive.Lab {
			return drive.NewLab(*program, filepath.Join(dir, fmt.Sprint(name, i)), ini+more, blocks...)
		}
		tuned := drive.Ask[model.Tuned](lab("tune", "", "fio", "baseline"), "tune")
		var fix []string
		for _, key := range slices.Sorted(maps.Keys(tuned.Settings)) {
			if tuned.Confirmed {
				fix = append(fix, key+"="+tuned.Settings[key])
			}
		}
		final := lab("final", "repeats = 12\n[baseline]\n"+strings.Join(fix, "\n"), "fio", "baseline")
		var best model.Tested
		for _, settings := range fastest(lab("sweep", sweep, "sweep all")) {
			tested := drive.Ask[model.Tested](final, tryArgs(settings, tuned.Settings)...)
			if tested.Speedup.Speedup == nil {
				continue
			}
			if best.Speedup.Speedup == nil || *tested.Speedup.Speedup > *best.Speedup.Speedup {
				best = tested
			}
		}
		fmt.Printf("| %s | %d | %d | `%s` | %s | %s | %.0f%% |\n",
			w.name, tuned.Candidates, tuned.Runs, strings.Join(fix, " "),
			interval(tuned.Speedup), interval(best.Speedup), 100*shareOfFio(final))
	}
}

// fastest runs the sweep, and returns the labels of its finalists, which are their settings.
func fastest(lab drive.Lab) []string {
	lab.Run("run", "all")
	times := map[string][]float64{}
	for _, r := range drive.Ask[[]model.Run](lab, "export") {
		times[r.Label] = append(times[r.Label], r.Metrics["total_s"])
	}
	byMedian := func(a, b string) int { return cmp.Compare(stats.Median(times[a]), stats.Median(times[b])) }
	return slices.SortedFunc(maps.Keys(times), byMedian)[:finalists]
}

// tryArgs returns the arguments that change the tuner's fix into a case of the sweep.
// Settings of the fix that the sweep does not vary are reset.
func tryArgs(label string, fix map[string]string) []string {
	args := append([]string{"try"}, strings.Fields(label)...)
	for key := range fix {
		if !strings.Contains(" "+label, " "+key+"=") {
			args = append(args, key+"=as-is")
		}
	}
	return args
}

func shareOfFio(lab drive.Lab) float64 {
	lab.Run("run", "phase1")
	rates := map[string][]float64{}
	for _, r := range drive.Ask[[]model.Run](lab, "export") {
		rates[r.Block] = append(rates[r.Block], (r.Metrics["payload_bytes"]+r.Metrics["read_bytes"])/r.Metrics["total_s"])
	}
	return stats.Median(rates["baseline"]) / stats.Median(rates["fio"])
}

func interval(s model.Speedup) string {
	if s.Speedup == nil || s.Low == nil {
		return "none"
	}
	return fmt.Sprintf("%.2f (%.2f to %.2f)", *s.Speedup, *s.Low, *s.High)
}
