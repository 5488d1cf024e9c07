// Command private measures what it costs an example to run privately and watched: against a plain run, in turns.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hdf5lab/bench/internal/drive"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/logbook/model"
)

var (
	hdf5lab = flag.String("hdf5lab", "bin/hdf5lab", "the program")
	python  = flag.String("python", "/usr/bin/python3", "a Python with a parallel h5py")
	rounds  = flag.Int("rounds", 15, "runs of each example in each way")
	// A virtual machine gives free pages back to its host after 2 s. A run that starts sooner after the removal of a
	// file gets that file's pages, and writes much faster for it.
	pause = flag.Duration("pause", 3*time.Second, "the wait before each run")
)

// A private run does not find the first run's output either, and emptying that takes time.
func removeOutput(dir string) {
	files, err := filepath.Glob(filepath.Join(dir, "*.h5"))
	drive.Check(err)
	for _, path := range files {
		if filepath.Base(path) != "table.h5" {
			drive.Check(os.Remove(path))
		}
	}
}

func compare(name, dir, ranks string, argv ...string) {
	ini := fmt.Sprintf("[DEFAULT]\ncommand = %s\nranks = %s\nrepeats = 1\n", usertext.ShellLine(argv...), ranks)
	lab := drive.NewLab(*hdf5lab, dir, ini, "baseline")
	if ranks != "none" {
		argv = slices.Concat([]string{"mpiexec", "-n", ranks}, argv)
	}
	lab.Run("run", "baseline")
	var plain, private []float64
	for round := range 2 * *rounds {
		removeOutput(dir)
		time.Sleep(*pause)
		if (round+round/2)%2 == 0 {
			lab.Run("run", "baseline", "--again")
		} else {
			plain = append(plain, drive.Run(nil, append([]string{"env", "-C", dir}, argv...)...).Seconds)
		}
	}
	for _, r := range drive.Ask[[]model.Run](lab, "export")[1:] {
		private = append(private, r.Metrics["wall_s"])
	}
	c := stats.Compare(private, plain, 1)
	fmt.Printf("| `%s` | %.2f s | %.2f (%.2f–%.2f) |\n", name, c.AfterS, c.Speedup, c.Low, c.High)
}

func main() {
	flag.Parse()
	defer drive.CleanUp()
	examples, err := filepath.Abs("examples")
	drive.Check(err)
	fmt.Println("| Example | Plain | Private over plain |\n|---|---|---|")
	dir := drive.TempDir("", false)
	drive.Run(nil, "env", "-C", dir, *python, examples+"/read_columns.py", "--make-table")
	compare("read_columns.py", dir, "none", *python, examples+"/read_columns.py")
	for _, name := range []string{"write_chunks.py", "write_columns.py"} {
		compare(name, drive.TempDir("", false), "2", *python, filepath.Join(examples, name))
	}
	dir = drive.TempDir("", false)
	drive.CompileC(dir+"/simulation", examples+"/simulation.c")
	compare("simulation.c", dir, "2", dir+"/simulation")
}
