// Command growth gives each reader an input and one ten times its size, and then inputs that are past the limits.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"hdf5lab/bench/internal/drive"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
)

var program = flag.String("hdf5lab", "bin/hdf5lab", "the program")

const rounds = 6

// A reader is a command and the file of a lab that it is to read.
type reader struct {
	name, file, command string
	largeBytes          int
	make                func(size int) []byte
}

var readers = []reader{
	{"hdf5-iotest CSV", "in.csv", "diagnose in.csv", 63 << 20, iotestCSV},
	{"Darshan log", "in.darshan", "diagnose in.darshan", 100 << 20, darshanLog},
	{"Recorder text", "0.txt", "diagnose 0.txt", 63 << 20, recorderText},
	{"`lab.ini`", "lab.ini", "status", 1000 << 10, labINI},
	{"`lab.ini`", "lab.ini", "check", 152_000, labINI},
	{"`doit.md`", "doit.md", "report", 1000 << 10, notebook},
}

func main() {
	flag.Parse()
	dir := drive.TempDir("", false)
	defer drive.CleanUp()
	var err error
	*program, err = filepath.Abs(*program)
	drive.Check(err)
	fmt.Println("| Input | Command | Size | Time | Over a tenth | Peak memory | Over a tenth |")
	fmt.Println("|---|---|---|---|---|---|---|")
	for _, r := range readers {
		r.compareSizes(dir)
	}
	fmt.Println("\n| Past a limit | Refused in |\n|---|---|")
	for _, e := range excesses() {
		e.refuse(dir)
	}
}

// labWith returns a new lab that has a file.
func labWith(parent, file string, content []byte) string {
	dir, err := os.MkdirTemp(parent, "")
	drive.Check(err)
	drive.NewLab(*program, dir, "[DEFAULT]\n")
	drive.Check(os.WriteFile(filepath.Join(dir, file), content, 0o666))
	return dir
}

func (r reader) compareSizes(parent string) {
	var seconds, megabytes [2][]float64
	dirs := []string{labWith(parent, r.file, r.make(r.largeBytes/10)), labWith(parent, r.file, r.make(r.largeBytes))}
	// A child starts with its parent's peak of memory, so that is reset.
	debug.FreeOSMemory()
	drive.Check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	for range rounds {
		for i, dir := range dirs {
			result := drive.Run(nil, slices.Concat([]string{"env", "-C", dir, *program}, strings.Fields(r.command))...)
			seconds[i], megabytes[i] = append(seconds[i], result.Seconds), append(megabytes[i], result.PeakMB)
		}
	}
	ratio := stats.Compare(seconds[1], seconds[0], 1)
	fmt.Printf("| %s | `%s` | %s | %.2f s | %.1f (%.1f–%.1f) | %.0f MB | %.1f |\n",
		r.name, strings.Fields(r.command)[0], units.Bytes(float64(r.largeBytes)),
		stats.Median(seconds[1]), ratio.Speedup, ratio.Low, ratio.High,
		stats.Median(megabytes[1]), stats.Median(megabytes[1])/stats.Median(megabytes[0]))
}

// An excess is a file that a command has to refuse.
type excess struct {
	name, file, command string
	content             func() []byte
}

func excesses() []excess {
	text := func(s string) func() []byte { return func() []byte { return []byte(s) } }
	lines := func(head string, line func(int) string) func() []byte {
		return func() []byte { return repeated(1000<<10, head, line) }
	}
	return []excess{
		{"A `lab.ini` of 2 MiB", "lab.ini", "status", func() []byte { return labINI(2 << 20) }},
		{"A sweep of 10⁹ cases", "lab.ini", "status",
			text(fmt.Sprintf("[a]\nsteps = %s\nrows = %[1]s\ncolumns = %[1]s\n", list(1000)))},
		{"Sections with 10⁷ cases in all", "lab.ini", "status", lines("", func(i int) string {
			return fmt.Sprintf("[s%d]\nsteps = %s\nrows = %[2]s\n", i, list(100))
		})},
		{"A section of 70,000 keys", "lab.ini", "status",
			lines("", func(i int) string { return fmt.Sprintf("env.A%d = 1\n", i) })},
		{"A fault on each of 100,000 lines", "lab.ini", "status", lines("", func(int) string { return "stpes = 1\n" })},
		{"A `doit.md` of 2 MiB", "doit.md", "status", func() []byte { return notebook(2 << 20) }},
		{"9,000 levels of nesting", "doit.md", "status", text(strings.Repeat("> ", 9000))},
		{"A CSV of 65 MiB", "in.csv", "diagnose in.csv", func() []byte { return iotestCSV(65 << 20) }},
		{"A CSV of 30 million lines", "in.csv", "diagnose in.csv", func() []byte {
			return append(iotestCSV(1000), bytes.Repeat([]byte("1\n"), 30_000_000)...)
		}},
	}
}

// refuse ends the benchmark unless the command exits with the status of bad input, in 256 MiB of memory.
func (e excess) refuse(parent string) {
	const script = `cd "$0"; ulimit -d 262144; "$@"; test $? = 2`
	argv := []string{"sh", "-c", script, labWith(parent, e.file, e.content()), *program}
	fmt.Printf("| %s | %.2f s |\n", e.name, drive.Run(nil, append(argv, strings.Fields(e.command)...)...).Seconds)
}
