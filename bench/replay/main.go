// Command replay measures how well a replay stands for its program: its time, and the speed-up that it predicts. Its
// arguments are directories of programs in C, C++, Fortran and Python. One that names MPI runs on two ranks, and one
// that names an option --make... is first run with it.
package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hdf5lab/bench/internal/drive"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/logbook/model"
)

var (
	hdf5lab = flag.String("hdf5lab", "bin/hdf5lab", "the program")
	python  = flag.String("python", "/usr/bin/python3", "a Python with h5py")
	rounds  = flag.Int("rounds", 7, "recordings and replays of each program")
	parts   = flag.String("parts", "launches,time,prediction,cures,reports,unseen,patches,examples", "what to measure")
	forms   = flag.String("forms", "plain", "the rewordings of reword.py that are patched, with commas between them")
)

// A program has been built in a directory of its own, with its input. args follow the name of a command of hdf5lab.
type program struct {
	name, source string
	args         []string
	drive.Lab
}

func prepare(work, source string) (program, bool) {
	text, err := os.ReadFile(source)
	drive.Check(err)
	p := program{name: filepath.Base(source), source: string(text)}
	p.Lab = drive.Lab{Program: *hdf5lab, Dir: filepath.Join(work, p.name)}
	drive.Check(os.Mkdir(p.Dir, 0o777))
	drive.Check(os.Chdir(p.Dir))
	drive.Check(os.WriteFile(p.name, text, 0o666))
	argv := []string{"./program"}
	switch filepath.Ext(source) {
	case ".py":
		argv = []string{*python, p.name}
	case ".c":
		if strings.Contains(p.source, "nc_create") {
			drive.Run(nil, "cc", "-g", "-o", "program", p.name, "-lnetcdf")
		} else {
			drive.CompileC("program", p.name)
		}
	case ".cpp":
		flags := strings.Fields(os.Getenv("HDF5_CFLAGS") + " " + os.Getenv("HDF5_LDFLAGS"))
		drive.Run(nil, append([]string{"mpicxx", "-g", "-o", "program", p.name}, flags...)...)
	case ".f90":
		drive.Run(nil, "h5pfc", "-shlib", "-g", "-o", "program", p.name)
	default:
		return p, false
	}
	if option := regexp.MustCompile(`--make[\w-]*`).FindString(p.source); option != "" {
		drive.Run(nil, append(argv, option)...)
	}
	if p.args = append([]string{"--"}, argv...); strings.Contains(p.source, "MPI") {
		p.args = append([]string{"-n", "2"}, p.args...)
	}
	return p, true
}

func each(dirs []string, measure func(program)) {
	work := drive.TempDir("", false)
	defer drive.CleanUp()
	for _, dir := range dirs {
		sources, _ := filepath.Glob(filepath.Join(dir, "*.*"))
		for _, source := range sources {
			if p, ok := prepare(work, source); ok {
				measure(p)
			}
			drive.Check(os.RemoveAll(filepath.Join(work, filepath.Base(source))))
		}
	}
}

func changesOf(settings map[string]string) (changes []string) {
	for key, value := range settings {
		changes = append(changes, key+"="+value)
	}
	slices.Sort(changes)
	return changes
}

func launches(dir string) {
	fmt.Println("| Program | Starts | Fix | On the replay | In the program | Output | Line named | Slow line " +
		"|\n|---|---|---|---|---|---|---|---|")
	each([]string{dir}, func(p program) {
		p.Run(append([]string{"init"}, p.args...)...)
		tuned := drive.Ask[model.Tuned](p.Lab, "tune")
		before, _, _ := strings.Cut(p.source, "the slow line")
		if !tuned.Confirmed || tuned.Checked == nil {
			fmt.Printf("| %s | %d | %s |\n", p.name, tuned.ProgramRuns, tuned.Summary)
			return
		}
		fmt.Printf("| %s | %d | %s | %.2f× | %.2f× | %s | %s | %d |\n", p.name, tuned.ProgramRuns, changesOf(tuned.Settings),
			*tuned.Speedup.Speedup, tuned.Checked.Speedup, tuned.Output,
			drive.Ask[model.Logbook](p.Lab, "status").Findings[0].Where[0], 1+strings.Count(before, "\n"))
	})
}

func offBy(ratio float64) float64 { return math.Abs(ratio - 1) }

func printErrors(what string, misses []float64) {
	fmt.Printf("%s: %.1f%% at the median, %.1f%% at worst.\n", what, 100*stats.Median(misses), 100*slices.Max(misses))
}

func removeAllBut(kept []string) {
	names, _ := filepath.Glob("*") // the pattern is sound
	for _, name := range names {
		if !slices.Contains(kept, name) {
			drive.Check(os.RemoveAll(name))
		}
	}
}

// removeLab removes all but some names, and uses some memory. A hypervisor takes back memory that has been free for
// seconds, and a write to the page cache then takes five times as long.
func removeLab(kept []string) {
	removeAllBut(kept)
	drive.Run(nil, "dd", "if=/dev/zero", "of=filler", "bs=1M", "count=600")
	drive.Check(os.Remove("filler"))
}

// times records and replays in turn. The program's noise is the same figure between two series of its own recordings.
func times(dirs []string) {
	fmt.Println("\n| Program | Recorded | Replay over recorded | Recorded over recorded |\n|---|---|---|---|")
	var ofReplay, ofProgram []float64
	each(dirs, func(p program) {
		var recorded, replayed, again []float64
		inputs, _ := filepath.Glob("*")
		record := func() {
			removeLab(inputs)
			p.Run(append([]string{"record", "-o", "trace"}, p.args...)...)
		}
		for range *rounds {
			record()
			removeLab(append([]string{"trace"}, inputs...))
			r := drive.Ask[model.Replayed](p.Lab, "replay", "trace")
			record()
			other := drive.Ask[model.Diagnosis](p.Lab, "diagnose", "trace").Totals["HDF5_SECONDS"]
			recorded, replayed, again = append(recorded, r.RecordedS), append(replayed, r.TotalS), append(again, other)
		}
		base := stats.Median(recorded)
		replay, noise := stats.Median(replayed)/base, stats.Median(again)/base
		ofReplay, ofProgram = append(ofReplay, offBy(replay)), append(ofProgram, offBy(noise))
		fmt.Printf("| %s | %.3f s | %.2f | %.2f |\n", p.name, base, replay, noise)
	})
	printErrors("\nThe replay is off by", ofReplay)
	printErrors("The program is off itself by", ofProgram)
}

// predictions tests each fix from a replay on the program, in 10 interleaved pairs.
func predictions(dirs []string) {
	fmt.Println("\n| Program | Fix | Predicted | Measured | Whole run |\n|---|---|---|---|---|")
	var misses []float64
	each(dirs, func(p program) {
		p.Run(append([]string{"init"}, p.args...)...)
		// tune ends with status 1 if it gives the replay up, since it may not search on the program.
		search := exec.CommandContext(context.Background(), *hdf5lab, "tune", "--max-runs", "2")
		if output, err := search.CombinedOutput(); err != nil {
			lines := strings.Split(strings.TrimSpace(string(output)), "\n")
			fmt.Printf("| %s | %s |\n", p.name, lines[len(lines)-1])
			return
		}
		tuned := drive.Ask[model.Tuned](p.Lab, "tune", "--max-runs", "2")
		if len(tuned.Settings) == 0 || tuned.Speedup.Speedup == nil {
			fmt.Printf("| %s | %s |\n", p.name, tuned.Summary)
			return
		}
		changes := changesOf(tuned.Settings)
		tested := drive.Ask[model.Tested](p.Lab, append([]string{"try"}, changes...)...)
		if !tuned.Confirmed {
			changes = append(changes, "(not confirmed)")
		} else {
			misses = append(misses, offBy(*tuned.Speedup.Speedup / *tested.Speedup.Speedup))
		}
		fmt.Printf("| %s | %s | %.2f× | %.2f× (%.2f to %.2f) | %.2f× |\n", p.name, strings.Join(changes, " "),
			*tuned.Speedup.Speedup, *tested.Speedup.Speedup, *tested.Low, *tested.High, *tested.Wall.Speedup)
	})
	printErrors("\nThe prediction is off by", misses)
}

func absolute(path string) string {
	path, err := filepath.Abs(path)
	drive.Check(err)
	return path
}

func main() {
	flag.Parse()
	*hdf5lab = absolute(*hdf5lab)
	own, dirs := absolute("bench/replay/testdata"), flag.Args()
	for i := range dirs {
		dirs[i] = absolute(dirs[i])
	}
	if strings.Contains(*parts, "launches") {
		launches(own)
	}
	if strings.Contains(*parts, "time") {
		times(dirs)
	}
	if strings.Contains(*parts, "prediction") {
		predictions(dirs)
	}
	if strings.Contains(*parts, "cures") {
		cures(dirs)
	}
	for _, part := range []string{"reports", "unseen"} {
		if strings.Contains(*parts, part) {
			cures([]string{filepath.Join(own, part)})
		}
	}
	for form := range strings.SplitSeq(*forms, ",") {
		if strings.Contains(*parts, "patches") {
			patches(dirs, form)
		}
	}
	if strings.Contains(*parts, "gate") {
		gate(dirs)
	}
	if strings.Contains(*parts, "examples") {
		examples()
	}
}
