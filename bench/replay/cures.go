package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hdf5lab/bench/internal/drive"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/language"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/applied"
)

// recordOnce returns the diagnosis of a new recording in the working directory.
func recordOnce(lab drive.Lab, dir string, args ...string) model.Diagnosis {
	drive.Check(os.RemoveAll(dir))
	lab.Run(append([]string{"record", "-o", dir}, args...)...)
	return drive.Ask[model.Diagnosis](lab, "diagnose", dir)
}

// bestOf returns the fix or the advice with the largest speed-up.
func bestOf(tuned model.Tuned) (settings map[string]string, speedup float64) {
	if speedup = 1; tuned.Confirmed {
		settings, speedup = tuned.Settings, *tuned.Speedup.Speedup
	}
	if len(tuned.Advice) > 0 && *tuned.Advice[0].Speedup.Speedup > speedup {
		return tuned.Advice[0].Settings, *tuned.Advice[0].Speedup.Speedup
	}
	return settings, speedup
}

// tuneInNewLab returns the result of a new lab, and the seconds that its user waits.
func (p program) tuneInNewLab(withRules bool) (model.Tuned, float64) {
	for _, name := range []string{"lab.ini", "doit.md", "runs"} {
		drive.Check(os.RemoveAll(name))
	}
	p.Run(append([]string{"init"}, p.args...)...)
	text, err := os.ReadFile("lab.ini")
	drive.Check(err)
	changed := strings.Replace(string(text), "[DEFAULT]\n", fmt.Sprintf("[DEFAULT]\nrules = %t\n", withRules), 1)
	drive.Check(os.WriteFile("lab.ini", []byte(changed), 0o666))
	start := time.Now()
	tuned := drive.Ask[model.Tuned](p.Lab, "tune")
	return tuned, time.Since(start).Seconds()
}

func (p program) plainSeconds() float64 {
	argv := p.args[slices.Index(p.args, "--")+1:]
	if p.args[0] == "-n" {
		argv = slices.Concat([]string{"mpiexec"}, p.args[:2], argv)
	}
	start := time.Now()
	drive.Run(nil, argv...)
	return time.Since(start).Seconds()
}

// cures sets what one tune gains against the cure of a person, which a program applies under --fixed. The share is that
// of the time in HDF5 which the person saves.
func cures(dirs []string) {
	fmt.Println("\n| Program | First line | Cure | Gains | --fixed gains | Share | Share without rules | Plain run | " +
		"tune |\n|---|---|---|---|---|---|---|---|---|")
	each(dirs, func(p program) {
		if !strings.Contains(p.source, "--fixed") {
			return
		}
		var ratios []float64
		for range min(3, *rounds) {
			slow, fixed := recordOnce(p.Lab, "trace", p.args...), recordOnce(p.Lab, "trace", append(p.args, "--fixed")...)
			ratios = append(ratios, slow.Totals["HDF5_SECONDS"]/fixed.Totals["HDF5_SECONDS"])
		}
		plainS, byHand := p.plainSeconds(), stats.Median(ratios)
		share := func(tuned model.Tuned) float64 {
			_, speedup := bestOf(tuned)
			return 100 * (1 - 1/speedup) / (1 - 1/byHand)
		}
		tuned, waitS := p.tuneInNewLab(true)
		line := ""
		if lines := drive.Ask[model.Logbook](p.Lab, "status").Lines; len(lines) > 0 {
			_, digits, _ := strings.Cut(lines[0].Where, ":")
			number, _ := strconv.Atoi(digits) // a function has none
			line = strings.TrimSpace(strings.Split("\n"+p.source, "\n")[number])
		}
		blind, _ := p.tuneInNewLab(false)
		settings, speedup := bestOf(tuned)
		fmt.Printf("| %s | `%s` | %s | %.1f× | %.1f× | %.0f%% | %.0f%% | %.1f s | %.1f s |\n", p.name, line,
			changesOf(settings), speedup, byHand, share(tuned), share(blind), plainS, waitS)
	})
}

// sizes give each example some tenths of a second in HDF5. That of read-runs must be no multiple of 7, its stride.
var sizes = map[string]int{
	"keep-open": 2000, "flush-less": 10_000, "final-size": 20_000, "join": 20_000, "read-block": 200_000,
	"same-shape": 200_000, "file-type": 1_000_000, "one-dataset": 10_000, "one-table": 2000, "match-calls": 4000,
	"broadcast": 1_000_000, "write-block": 40_000, "by-slices": 300, "flush-file": 2000, "iterate": 4000,
	"copy-chunks": 50_000, "read-once": 20_000, "read-runs": 50_000, "one-selection": 5000,
}

// examples sets the gain that a replay predicts for each rewrite against that of its example, in C.
func examples() {
	fmt.Println("\n| Rewrite | Predicted | Measured |\n|---|---|---|")
	work := drive.TempDir("", false)
	defer drive.CleanUp()
	drive.Check(os.Chdir(work))
	for _, name := range []string{"before", "after"} {
		source, err := applied.Source(language.C, name == "after")
		drive.Check(err)
		drive.Check(os.WriteFile(name+".c", []byte(source), 0o666))
		drive.CompileC(name, name+".c")
	}
	var misses []float64
	for _, r := range applied.Rewrites(language.C) {
		predicted, measured := gainsOf(drive.Lab{Program: *hdf5lab, Dir: work}, r.Name)
		misses = append(misses, offBy(predicted/measured))
		fmt.Printf("| %s | %.2f× | %.2f× |\n", r.Name, predicted, measured)
	}
	printErrors("\nThe prediction is off by", misses)
}

func gainsOf(lab drive.Lab, name string) (predicted, measured float64) {
	size, launch := strconv.Itoa(sizes[name]), []string{"--"}
	if ranks := applied.Ranks(name); ranks > 0 {
		launch = []string{"-n", strconv.Itoa(ranks), "--"}
	}
	inProgram := func(program string) (inHDF5, between float64) {
		drive.Check(os.RemoveAll("data.h5"))
		if applied.Reads(name) {
			drive.Run(nil, "./before", name, "make", size)
		}
		args := slices.Concat(launch, []string{filepath.Join(lab.Dir, program), name, "run", size})
		totals := recordOnce(lab, program+"-trace", args...).Totals
		return totals["HDF5_SECONDS"], totals["BETWEEN_SECONDS"]
	}
	onReplay := func(changes ...string) float64 {
		return drive.Ask[model.Replayed](lab, append([]string{"replay", "before-trace"}, changes...)...).TotalS
	}
	var ofReplay, ofProgram []float64
	for range *rounds {
		// The work that has moved into the program shows as more time between its calls.
		before, betweenBefore := inProgram("before")
		after, betweenAfter := inProgram("after")
		ofProgram = append(ofProgram, before/(after+max(0, betweenAfter-betweenBefore)))
		ofReplay = append(ofReplay, onReplay()/onReplay(cure.Rewriting(name).String()))
	}
	return stats.Median(ofReplay), stats.Median(ofProgram)
}
