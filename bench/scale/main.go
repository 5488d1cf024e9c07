// Command scale times the commands that read a lab, on labs that it simulates from one real run.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"hdf5lab/bench/internal/drive"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/testing/simulate"
)

var (
	program = flag.String("hdf5lab", "bin/hdf5lab", "the program")
	keep    = flag.String("keep", "", "make the labs in this `directory`, and leave them there")
)

const (
	workload = "[DEFAULT]\nsteps = 4\narrays = 5\nrows = 8\ncolumns = 8\nprocess-columns = 2\n"
	rounds   = 7
)

var commands = [][]string{{"status"}, {"report"}, {"export", "--format", "csv"}, {"export", "--format", "json"}}

func main() {
	flag.Parse()
	dir := *keep
	if dir == "" {
		dir = drive.TempDir("", false)
		defer drive.CleanUp()
	}
	seed := drive.NewLab(*program, filepath.Join(dir, "seed"), workload+"repeats = 1\n", "baseline")
	seed.Run("run", "all")
	simulated := func(name, ini string) drive.Lab {
		lab := drive.NewLab(*program, filepath.Join(dir, name), ini,
			"sweep all", "effects all", "baseline", "findings", "profile")
		drive.Check(simulate.Lab(seed.Dir, lab.Dir, "all"))
		return lab
	}
	sweep := func(cases int) string {
		list := "2048"
		for i := 1; i < cases/4; i++ {
			list += fmt.Sprint(", ", 2048+i)
		}
		return workload + "repeats = 10\n[all]\nlayout = contiguous, chunked\nmpi-io = independent, collective\n" +
			"meta-block-size = " + list + "\n"
	}
	compareSizes(simulated("1000", sweep(100)), simulated("10000", sweep(1000)))

	wide := simulated("wide", workload+"process-rows = 32768\nranks-per-node = 128\nrepeats = 6\n[all]\n")
	report := wide.Run("report")
	fmt.Printf("\n65,536 ranks, 6 runs: one run has %.1f MB on disk; "+
		"report takes %.1f s and %.0f MB; the page has %.1f MB.\n",
		megabytes(wide.Dir, "runs/000001-*/*"), report.Seconds, report.PeakMB, megabytes(wide.Dir, "logbook.html"))
}

func compareSizes(small, large drive.Lab) {
	fmt.Println("| Command | 1,000 runs | 10,000 runs | Ratio | Peak MB at 10,000 |\n|---|---|---|---|---|")
	for _, command := range commands {
		var few, many []float64
		var peak float64
		for range rounds {
			first, second := small.Run(command...), large.Run(command...)
			few, many = append(few, first.Seconds), append(many, second.Seconds)
			peak = max(peak, second.PeakMB)
		}
		ratio := stats.Compare(many, few, 1)
		fmt.Printf("| %s | %.2f s | %.2f s | %.1f (%.1f to %.1f) | %.0f |\n",
			command, stats.Median(few), stats.Median(many), ratio.Speedup, ratio.Low, ratio.High, peak)
	}
}

func megabytes(dir, pattern string) (total float64) {
	names, err := filepath.Glob(filepath.Join(dir, pattern))
	drive.Check(err)
	for _, name := range names {
		info, err := os.Stat(name)
		drive.Check(err)
		total += float64(info.Size()) / 1e6
	}
	return total
}
