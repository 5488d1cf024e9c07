// Command preload measures what it costs to observe a program: the same loop with and without the library, interleaved.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"hdf5lab/bench/internal/drive"
	"hdf5lab/internal/inject"
	"hdf5lab/internal/runner"
	"hdf5lab/internal/stats"
)

var (
	tmpfs  = flag.String("dir", "/dev/shm", "a directory in memory, where the library's share is largest")
	rounds = flag.Int("rounds", 40, "pairs of runs of each loop")
)

var loops = []struct {
	driver, datasets     string
	rows, columns, tiles int
}{
	{"posix", "one", 100, 200, 4000}, {"mpi-io", "one", 100, 200, 4000}, {"mpi-io", "many", 100, 200, 1000},
	{"posix", "one", 4, 4, 50_000}, {"mpi-io", "one", 4, 4, 50_000}, {"mpi-io", "many", 4, 4, 5000},
}

func main() {
	flag.Parse()
	data, err := os.MkdirTemp(*tmpfs, "hdf5lab-bench-")
	drive.Check(err)
	defer os.RemoveAll(data)
	build, err := os.MkdirTemp("", "hdf5lab-bench-")
	drive.Check(err)
	defer os.RemoveAll(build)
	kit, err := inject.Build(build, runner.Compiler(context.Background()))
	drive.Check(err)
	program := filepath.Join(build, "writes")
	flags := strings.Fields(os.Getenv("HDF5_CFLAGS") + " " + os.Getenv("HDF5_LDFLAGS"))
	drive.Run(nil, append([]string{"cc", "-O2", "-o", program, "bench/preload/testdata/writes.c"}, flags...)...)

	fmt.Println("| Write | Driver | Datasets | Observed over plain | µs more for each call |\n|---|---|---|---|---|")
	for _, loop := range loops {
		var plain, observed, extra []float64
		calls := loop.tiles
		if loop.datasets == "many" {
			calls *= 3 // create, write and close
		}
		timed := func(env ...string) float64 {
			output := drive.Run(env, program, filepath.Join(data, "out.h5"), loop.driver,
				strconv.Itoa(loop.rows), strconv.Itoa(loop.columns), strconv.Itoa(loop.tiles), loop.datasets).Stdout
			seconds, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
			drive.Check(err)
			return seconds
		}
		for round := range *rounds {
			for turn := range 2 {
				if turn == round%2 {
					plain = append(plain, timed())
					continue
				}
				observed = append(observed, timed("LD_PRELOAD="+kit.Library(), "HDF5LAB_OBSERVE="+data))
				states, _ := filepath.Glob(filepath.Join(data, "process-*"))
				drive.Check(os.Remove(states[0])) // there is none if nothing was observed
			}
			extra = append(extra, (observed[round]-plain[round])/float64(calls)*1e6)
		}
		ratio, more := stats.Compare(observed, plain, 1), stats.Summarise(extra)
		fmt.Printf("| %d bytes | %s | %s | %.3f (%.3f to %.3f) | %.2f (%.2f to %.2f) |\n",
			loop.rows*loop.columns*8, loop.driver, loop.datasets,
			ratio.Speedup, ratio.Low, ratio.High, more.Median, more.Low, more.High)
	}
}
