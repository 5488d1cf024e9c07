// Command preload measures what it costs to record a program: the same loop with and without the library, interleaved.
// It also measures the size of the trace, and the memory that ten million calls need.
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
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/native"
)

var (
	hdf5lab = flag.String("hdf5lab", "bin/hdf5lab", "the program")
	tmpfs   = flag.String("dir", "/dev/shm", "a directory in memory, where the library's share is largest")
	rounds  = flag.Int("rounds", 30, "runs of each loop in each way")
	darshan = flag.String("darshan", "", "the path of a libdarshan.so with the HDF5 module, to measure beside")
)

type loop struct {
	driver, datasets     string
	rows, columns, tiles int
}

var loops = []loop{
	{"posix", "one", 100, 200, 10_000}, {"mpi-io", "one", 100, 200, 10_000}, {"mpi-io", "many", 100, 200, 3000},
	{"posix", "one", 4, 4, 100_000}, {"mpi-io", "one", 4, 4, 50_000}, {"mpi-io", "many", 4, 4, 5000},
}

// calls counts the HDF5 calls: a selection and a write, and with many datasets a creation and a close.
func (l loop) calls() float64 {
	if l.datasets == "many" {
		return 4 * float64(l.tiles)
	}
	return 2 * float64(l.tiles)
}

type bench struct {
	binaries      native.Binaries
	program, data string
}

func (b bench) argv(l loop) []string {
	return []string{b.program, filepath.Join(b.data, "out.h5"), l.driver, strconv.Itoa(l.rows), strconv.Itoa(l.columns),
		strconv.Itoa(l.tiles), l.datasets}
}

func (b bench) timed(l loop, env ...string) float64 {
	seconds, err := strconv.ParseFloat(strings.TrimSpace(string(drive.Run(env, b.argv(l)...).Stdout)), 64)
	drive.Check(err)
	return seconds
}

func callsBytes(trace string) (bytes float64) {
	files, _ := filepath.Glob(filepath.Join(trace, "*.calls"))
	for _, name := range files {
		info, err := os.Stat(name)
		drive.Check(err)
		bytes += float64(info.Size())
	}
	return bytes
}

func ratio(times, plain []float64) string {
	if times == nil {
		return "not measured"
	}
	c := stats.Compare(times, plain, 1)
	return fmt.Sprintf("%.3f (%.3f to %.3f)", c.Speedup, c.Low, c.High)
}

// darshanConfig makes Darshan watch all of the loop. Left alone, it ignores /dev/shm and all but 1024 datasets.
func (b bench) darshanConfig() string {
	path := filepath.Join(b.data, "darshan.conf")
	config := "NAME_INCLUDE ^" + b.data + " *\nMAX_RECORDS 12000 H5D\nMODMEM 32\nNAMEMEM 8\n"
	drive.Check(os.WriteFile(path, []byte(config), 0o666))
	return path
}

func (b bench) compare(l loop) {
	trace := filepath.Join(b.data, "trace")
	ways := [][]string{nil, {"LD_PRELOAD=" + b.binaries.Library(), "HDF5LAB_OBSERVE=" + trace}}
	if *darshan != "" {
		ways = append(ways, []string{"LD_PRELOAD=" + *darshan, "DARSHAN_LOGPATH=" + trace,
			"DARSHAN_CONFIG_PATH=" + b.darshanConfig()})
	}
	var times [3][]float64
	var extra []float64
	var bytes float64
	for round := range *rounds {
		for turn := range ways {
			way := (round + turn) % len(ways)
			drive.Check(os.Mkdir(trace, 0o777))
			times[way] = append(times[way], b.timed(l, ways[way]...))
			bytes = max(bytes, callsBytes(trace))
			drive.Check(os.RemoveAll(trace))
		}
		extra = append(extra, (times[1][round]-times[0][round])/l.calls()*1e6)
	}
	fmt.Printf("| %d bytes | %s | %s | %s | %.2f | %.1f | %s |\n", l.rows*l.columns*8, l.driver, l.datasets,
		ratio(times[1], times[0]), stats.Median(extra), bytes/l.calls(), ratio(times[2], times[0]))
}

func (b bench) tenMillion() {
	trace := filepath.Join(b.data, "trace")
	argv := b.argv(loop{"posix", "one", 4, 4, 10_000_000})
	plain := drive.Run(nil, argv...)
	recording := drive.Run(nil, append([]string{*hdf5lab, "record", "-o", trace, "--"}, argv...)...)
	replay := drive.Run(nil, *hdf5lab, "replay", trace)
	fmt.Printf("\nTen million writes: the trace has %.0f MB. The largest process has %.0f MB in a plain run, %.0f MB "+
		"in recording, and %.0f MB in replaying, which takes %.0f s in all.\n%s",
		callsBytes(trace)/1e6, plain.PeakMB, recording.PeakMB, replay.PeakMB, replay.Seconds, replay.Stdout)
}

func main() {
	flag.Parse()
	data := drive.TempDir(*tmpfs, false)
	defer drive.CleanUp()
	build := drive.TempDir("", false)
	defer drive.CleanUp()
	b := bench{program: filepath.Join(build, "writes"), data: data}
	var err error
	b.binaries, err = native.Build(build, runner.Compiler(context.Background()))
	drive.Check(err)
	drive.CompileC(b.program, "bench/preload/testdata/writes.c")

	fmt.Println("| Write | Driver | Datasets | Recorded over plain | µs more a call | Bytes a call | Darshan over plain |")
	fmt.Println("|---|---|---|---|---|---|---|")
	for _, l := range loops {
		b.compare(l)
	}
	b.tenMillion()
}
