package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/bench/internal/drive"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/language"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/applied"
	"hdf5lab/internal/trace/transform"
)

// recordOnce returns the diagnosis of a new recording in the working directory.
func recordOnce(lab drive.Lab, dir string, args ...string) model.Diagnosis {
	drive.Check(os.RemoveAll(dir))
	lab.Run(append([]string{"record", "-o", dir}, args...)...)
	return drive.Ask[model.Diagnosis](lab, "diagnose", dir)
}

func rulesOf(d model.Diagnosis) (rules []string) {
	for _, f := range diagnose.Leading(d.Findings) {
		rules = append(rules, f.Rule)
	}
	return rules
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

// cures sets what one tune gains against the cure of a person, which a program applies under --fixed. The share is that
// of the time in HDF5 which the person saves.
func cures(dirs []string) {
	fmt.Println("\n| Program | Top finding | Its line | Cure | Candidates | Gains | --fixed gains | Share | " +
		"Findings of --fixed |\n|---|---|---|---|---|---|---|---|---|")
	each(dirs, func(p program) {
		if !strings.Contains(p.source, "--fixed") {
			return
		}
		var slow, fixed model.Diagnosis
		var ratios []float64
		for range 3 {
			slow, fixed = recordOnce(p.Lab, "trace", p.args...), recordOnce(p.Lab, "trace", append(p.args, "--fixed")...)
			ratios = append(ratios, slow.Totals["HDF5_SECONDS"]/fixed.Totals["HDF5_SECONDS"])
		}
		p.Run(append([]string{"init"}, p.args...)...)
		tuned, top, line := drive.Ask[model.Tuned](p.Lab, "tune"), "none", ""
		if findings := drive.Ask[model.Logbook](p.Lab, "status").Findings; len(findings) > 0 && findings[0].Where != nil {
			_, digits, _ := strings.Cut(findings[0].Where[0], ":")
			number, _ := strconv.Atoi(digits) // a function has none
			top, line = findings[0].Rule, strings.TrimSpace(strings.Split("\n"+p.source, "\n")[number])
		}
		settings, speedup := bestOf(tuned)
		byHand := stats.Median(ratios)
		fmt.Printf("| %s | %s | `%s` | %s | %d | %.1f× | %.1f× | %.0f%% | %s |\n", p.name, top, line, changesOf(settings),
			tuned.Candidates, speedup, byHand, 100*(1-1/speedup)/(1-1/byHand), rulesOf(fixed))
	})
}

// sizes give each example some tenths of a second in HDF5.
var sizes = map[string]int{
	"keep-open": 2000, "flush-less": 10_000, "final-size": 20_000, "join": 20_000, "read-block": 200_000,
	"same-shape": 200_000, "file-type": 1_000_000, "one-dataset": 10_000, "one-table": 2000, "match-calls": 4000,
	"broadcast": 1_000_000, "write-block": 40_000, "by-slices": 300,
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
	for _, r := range transform.All {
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
