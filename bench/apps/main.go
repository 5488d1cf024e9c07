// Command apps records, replays and tunes programs that others wrote, and sets the gain against tuning them by hand.
// Each argument is a directory with an apps.json and the inputs.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/bench/internal/drive"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/testing/testbed"
)

var (
	hdf5lab = flag.String("hdf5lab", "bin/hdf5lab", "the program")
	parent  = flag.String("in", os.TempDir(), "a directory on the file system to measure; variables in it are expanded")
	only    = flag.String("only", "", "a pattern for the names of the programs")
	rounds  = flag.Int("rounds", 5, "interleaved recordings of each variant")
	keep    = flag.Bool("keep", false, "leave the labs")
)

// An app is a row of apps.json. Prepare is a line for the shell.
type app struct {
	Name, Prepare, Command string
	Ranks                  int
	// INI is a line for lab.ini, for a program whose output is never the same twice.
	INI    string
	ByHand []variant `json:"by_hand"`

	drive.Lab `json:"-"`
}

// A variant is the program with more variables and arguments, a line of ROMIO's hints, or under the lab's fix.
type variant struct {
	Env, Arguments, Hints string
	underFix              bool
}

func (v variant) String() string {
	return strings.Join(strings.Fields(v.Env+" "+v.Hints+" "+v.Arguments), " ")
}

func (a app) launch() []string {
	if a.Ranks == 0 {
		return append([]string{"--"}, strings.Fields(a.Command)...)
	}
	return append([]string{"-n", strconv.Itoa(a.Ranks), "--"}, strings.Fields(a.Command)...)
}

// record leaves a new trace, and returns its time in HDF5.
func (a app) record(v variant) float64 {
	drive.Check(os.RemoveAll("trace"))
	env := strings.Fields(v.Env)
	if v.Hints != "" {
		drive.Check(os.WriteFile("hints", []byte(v.Hints+"\n"), 0o666))
		env = append(env, "ROMIO_HINTS=hints")
	}
	argv := slices.Concat([]string{a.Program, "record", "-o", "trace"}, a.launch(), strings.Fields(v.Arguments))
	if v.underFix {
		argv = append([]string{a.Program, "exec", "--force", "--"}, argv...)
	}
	drive.Run(env, argv...)
	return drive.Ask[model.Diagnosis](a.Lab, "diagnose", "trace").Totals["HDF5_SECONDS"]
}

// replayOnce says what a replay has left out, and whether its files have the structure of the program's.
func (a app) replayOnce() string {
	a.record(variant{})
	faults := drive.Ask[model.Replayed](a.Lab, "replay", "trace", "--keep", "kept").Unreplayed
	dump := func(path string) string {
		_, below, _ := strings.Cut(string(drive.Run(nil, "h5dump", "-pH", path).Stdout), "\n")
		return testbed.Structure(below)
	}
	files := 0
	drive.Check(fs.WalkDir(os.DirFS("kept"), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if files++; dump(path) != dump(filepath.Join("kept", path)) {
				faults = append(faults, path+" differs")
			}
		}
		return err
	}))
	if len(faults) > 0 {
		return strings.Join(faults, "; ")
	}
	return "whole, " + units.Plural(files, "file") + " alike"
}

func (a app) measure() {
	replay := a.replayOnce()
	a.Run(append([]string{"init"}, a.launch()...)...)
	if a.INI != "" {
		ini, err := os.ReadFile("lab.ini")
		drive.Check(err)
		ini = bytes.Replace(ini, []byte("[DEFAULT]\n"), []byte("[DEFAULT]\n"+a.INI+"\n"), 1)
		drive.Check(os.WriteFile("lab.ini", ini, 0o666))
	}
	tuned := drive.Ask[model.Tuned](a.Lab, "tune")
	variants := append([]variant{{underFix: true}}, a.ByHand...)
	var recorded, replayed []float64
	gains := make([][]float64, len(variants))
	for range *rounds {
		plain := a.record(variant{})
		recorded = append(recorded, plain)
		replayed = append(replayed, drive.Ask[model.Replayed](a.Lab, "replay", "trace").TotalS)
		for i, v := range variants {
			gains[i] = append(gains[i], plain/a.record(v))
		}
	}
	best := 1
	for i := 1; i < len(variants); i++ {
		if stats.Median(gains[i]) > stats.Median(gains[best]) {
			best = i
		}
	}
	fix, advice := "none", "none"
	if tuned.Confirmed {
		fix = fmt.Sprintf("%.2f× `%s`", stats.Median(gains[0]), wordsOf(tuned.Settings))
	}
	if len(tuned.Advice) > 0 {
		advice = fmt.Sprintf("%.2f× `%s`", *tuned.Advice[0].Speedup.Speedup, wordsOf(tuned.Advice[0].Settings))
	}
	fmt.Printf("| %s | %s | %s | %+.0f%% | %d | %s | %s | %.2f× `%s` |\n", a.Name, units.Seconds(stats.Median(recorded)),
		replay, 100*(stats.Median(replayed)/stats.Median(recorded)-1), tuned.ProgramRuns, fix, advice,
		stats.Median(gains[best]), variants[best])
}

func wordsOf(settings map[string]string) string {
	var words []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		words = append(words, key+"="+settings[key])
	}
	return strings.Join(words, " ")
}

func absolute(path string) string {
	path, err := filepath.Abs(path)
	drive.Check(err)
	return path
}

func main() {
	flag.Parse()
	program, work := absolute(*hdf5lab), drive.TempDir(os.ExpandEnv(*parent), *keep)
	defer drive.CleanUp()
	var sources []string
	for _, dir := range flag.Args() {
		sources = append(sources, absolute(dir))
	}
	fmt.Println("| Program | In HDF5 | Replay | Its error | Starts | Our fix | Our advice | By hand |\n" +
		"|---|---|---|---|---|---|---|---|")
	for _, source := range sources {
		var apps []app
		table, err := os.ReadFile(filepath.Join(source, "apps.json"))
		drive.Check(err)
		drive.Check(json.Unmarshal(table, &apps))
		for _, a := range apps {
			if !regexp.MustCompile(*only).MatchString(a.Name) {
				continue
			}
			a.Lab = drive.Lab{Program: program, Dir: filepath.Join(work, a.Name)}
			drive.Check(os.CopyFS(a.Dir, os.DirFS(source)))
			drive.Check(os.Chdir(a.Dir))
			drive.Run(nil, "sh", "-c", a.Prepare)
			a.measure()
		}
	}
}
