// Command peer times hdf5_iotest against the C program that it replaces, interleaved, on the same cases.
package main

import (
	"encoding/csv"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"gonum.org/v1/gonum/stat"

	"hdf5lab/internal/base/stats"
)

type workload struct{ steps, arrays, rows, columns, ranks int }

// Each case takes tens of milliseconds or more, so that the CSV's four decimals are enough.
var workloads = []workload{{4, 50, 100, 200, 1}, {4, 50, 100, 200, 2}, {10, 200, 4, 4, 1}, {10, 200, 4, 4, 2}}

var (
	ours   = flag.String("ours", "bin/hdf5_iotest", "our benchmark")
	peer   = flag.String("peer", "", "the C program, built with the same HDF5 and MPI")
	rounds = flag.Int("rounds", 6, "launches of each program for each workload")
	tmpfs  = flag.String("dir", "/dev/shm", "a directory in memory")
	asRank = flag.Bool("as-rank", false, "run the arguments and print their peak memory; used under mpiexec")
)

func main() {
	flag.Parse()
	work := compare
	if *asRank {
		work = reportMemory
	} else if *peer == "" {
		log.Fatal("name the C program: make bench PEER=path/to/hdf5_iotest")
	}
	if err := work(); err != nil {
		log.Fatal(err)
	}
}

func reportMemory() error {
	cmd := exec.Command(flag.Arg(0), flag.Args()[1:]...)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return err
	}
	fmt.Printf("peak %d KiB\n", cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	return nil
}

// A launch has the wall time of each case, by its settings, and the peak memory of the largest rank.
type launch struct {
	wall   map[string]float64
	peakMB float64
}

func run(program string, w workload, extra string) (launch, error) {
	l := launch{wall: map[string]float64{}}
	dir, err := os.MkdirTemp(*tmpfs, "hdf5lab-bench-")
	if err != nil {
		return l, err
	}
	defer os.RemoveAll(dir)
	// With # in its name, every case starts with no file in both programs.
	ini := fmt.Sprintf("[DEFAULT]\nversion=0\nsteps=%d\narrays=%d\nrows=%d\ncolumns=%d\n"+
		"process-rows=1\nprocess-columns=%d\nscaling=weak\n"+
		"alignment-increment=1\nalignment-threshold=0\nmeta-block-size=2048\nsingle-process=posix\n"+
		"libver-bound-high=latest\nhdf5-file=out.#.h5\ncsv-file=out.csv\n%s\n",
		w.steps, w.arrays, w.rows, w.columns, w.ranks, extra)
	if err := os.WriteFile(filepath.Join(dir, "case.ini"), []byte(ini), 0o666); err != nil {
		return l, err
	}
	self, _ := os.Executable()
	program, _ = filepath.Abs(program)
	cmd := exec.Command("mpiexec", "-n", strconv.Itoa(w.ranks), self, "-as-rank", program, "case.ini")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		return l, fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	for _, match := range regexp.MustCompile(`peak (\d+) KiB`).FindAllSubmatch(output, -1) {
		kibibytes, _ := strconv.ParseFloat(string(match[1]), 64)
		l.peakMB = max(l.peakMB, kibibytes*1024/1e6)
	}
	return l, l.readCSV(filepath.Join(dir, "out.csv"))
}

func (l launch) readCSV(path string) error {
	const rankColumn, layoutColumn, wallColumn = 8, 13, 18
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	for i := 1; i < len(rows) && err == nil; i++ {
		row := rows[i]
		name := fmt.Sprintf("rank %s %s|%q", row[rankColumn], row[layoutColumn], row[:wallColumn])
		l.wall[name], err = strconv.ParseFloat(row[wallColumn], 64)
	}
	return err
}

func compare() error {
	fmt.Println("| Tile | Ranks | Cases | Ours / C | 95% interval |\n|---|---|---|---|---|")
	var all []float64
	for _, w := range workloads {
		// Each round gives each group one value: the geometric mean of the ratios of its cases.
		groups := map[string][]float64{}
		for round := range *rounds {
			launches, err := runBoth(w, "", round%2)
			if err != nil {
				return err
			}
			ratios := map[string][]float64{}
			for name, theirs := range launches[1].wall {
				group, _, _ := strings.Cut(name, "|")
				ratios[group] = append(ratios[group], launches[0].wall[name]/theirs)
			}
			for group, values := range ratios {
				groups[group] = append(groups[group], stat.GeometricMean(values, nil))
				all = append(all, values...)
			}
		}
		for _, group := range slices.Sorted(maps.Keys(groups)) {
			s := stats.Summarise(groups[group])
			fmt.Printf("| %dx%d | %d | %s | %.2f | %.2f to %.2f |\n", w.rows, w.columns, w.ranks, group, s.Median, s.Low, s.High)
		}
	}
	fmt.Printf("\nGeometric mean over %d pairs of cases: %.3f\n\n", len(all), stat.GeometricMean(all, nil))
	return compareMemory()
}

func runBoth(w workload, extra string, first int) (launches [2]launch, err error) {
	for i := 0; i < 2 && err == nil; i++ {
		which := (first + i) % 2
		launches[which], err = run([]string{*ours, *peer}[which], w, extra)
	}
	return launches, err
}

// compareMemory uses one contiguous dataset, where HDF5's own caches do not grow with the steps.
func compareMemory() error {
	fmt.Println("| Tile | Steps | Peak MB, ours | Peak MB, C |\n|---|---|---|---|")
	for _, w := range []workload{{4, 50, 100, 200, 2}, {10, 100, 4, 4, 2}, {1000, 100, 4, 4, 2}, {10000, 100, 4, 4, 2}} {
		launches, err := runBoth(w, "one-case=65", 0)
		if err != nil {
			return err
		}
		fmt.Printf("| %dx%d | %d | %.0f | %.0f |\n",
			w.rows, w.columns, w.steps, math.Ceil(launches[0].peakMB), math.Ceil(launches[1].peakMB))
	}
	return nil
}
