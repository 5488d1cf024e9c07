package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"hdf5lab/bench/internal/drive"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/logbook/model"
)

// gate takes the cured form of each program as the baseline. Its slow form has to trip the gate, and its cured form
// must not, however often it runs beside a load on every core.
func gate(dirs []string) {
	fmt.Println("\n| Program | Counts that trip | Named | Its slowest line | False alarms |\n|---|---|---|---|---|")
	var isLoaded atomic.Bool
	each(dirs, func(p program) {
		if !strings.Contains(p.source, "--fixed") {
			return
		}
		inputs, _ := filepath.Glob("*")
		record := func(args ...string) {
			removeAllBut(append(inputs, "baseline.json"))
			p.Run(slices.Concat([]string{"record", "-o", "trace"}, p.args, args)...)
		}
		judge := func(args ...string) (c model.Comparison) {
			record(args...)
			argv := []string{"compare", "--json", "--fail-over", "10%", "baseline.json", "trace"}
			printed, _ := exec.CommandContext(context.Background(), *hdf5lab, argv...).Output() // its status is 1 if it trips
			drive.Check(json.Unmarshal(printed, &c))
			return c
		}
		record("--fixed")
		baseline, _ := json.Marshal(drive.Ask[model.Diagnosis](p.Lab, "diagnose", "trace")) // it was JSON
		drive.Check(os.WriteFile("baseline.json", baseline, 0o666))
		var counts, places []string
		for _, count := range judge().Counts {
			if count.Regression {
				counts, places = append(counts, count.Name), usertext.AppendNew(places, count.Where)
			}
		}
		slowest, alarms := drive.Ask[model.Diagnosis](p.Lab, "diagnose", "trace").Lines[0].Where, 0
		isLoaded.Store(true)
		for range runtime.NumCPU() {
			go func() {
				for isLoaded.Load() {
					runtime.Gosched()
				}
			}()
		}
		for range *rounds {
			alarms += min(1, judge("--fixed").Regressions)
		}
		isLoaded.Store(false)
		fmt.Printf("| %s | %s | %s | %s | %d of %d |\n", p.name, strings.Join(counts, ", "), strings.Join(places, ", "),
			slowest, alarms, *rounds)
	})
}
