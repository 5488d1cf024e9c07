package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hdf5lab/bench/internal/drive"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/logbook/model"
)

//go:embed reword.py
var reword string

// A variant is a Python program in a directory of its own, with its inputs.
type variant struct {
	dir    string
	argv   []string
	inputs []string
}

// run starts from the inputs alone, and returns the seconds and what it has printed.
func (v variant) run() (float64, string) {
	drive.Check(os.Chdir(v.dir))
	removeAllBut(v.inputs)
	start := time.Now()
	printed, err := exec.CommandContext(context.Background(), v.argv[0], v.argv[1:]...).Output()
	drive.Check(err)
	return time.Since(start).Seconds(), string(printed)
}

func (v variant) copied(ending string, args ...string) variant {
	drive.Run(nil, "cp", "-a", v.dir, v.dir+ending)
	return variant{v.dir + ending, slices.Concat(v.argv, args), v.inputs}
}

// verifies reports whether verify accepts a program in place of the lab's.
func (p program) verifies(source string, args ...string) bool {
	drive.Check(os.WriteFile(filepath.Join(p.Dir, "edited.py"), []byte(source), 0o666))
	argv := append([]string{"-C", p.Dir, "verify", "--", *python, "edited.py"}, args...)
	return exec.CommandContext(context.Background(), *hdf5lab, argv...).Run() == nil
}

// verdictsOfVerify tries verify on the person's cure, and on one that prints something else. It is right to refuse a
// cure that changes the structure of a file.
func (p program) verdictsOfVerify() string {
	switch {
	case p.verifies(strings.Replace(p.source, "print(", "print(7654321, ", 1), "--fixed"):
		return "ACCEPTS A WRONG EDIT"
	case !p.verifies(p.source, "--fixed"):
		return "refuses the cure"
	}
	return "right"
}

// patches takes the person's cure out of each Python program, rewords it, and sets the patch of one tune against that
// cure. All times are of whole plain runs that take turns.
func patches(dirs []string, form string) {
	fmt.Printf("\n| Program, %s | Plain | Patched | The person's | Share | tune | Starts | Output | verify |\n", form)
	fmt.Println("|---|---|---|---|---|---|---|---|---|")
	each(dirs, func(p program) {
		if filepath.Ext(p.name) != ".py" || !strings.Contains(p.source, "--fixed") {
			return
		}
		plain := variant{dir: p.Dir, argv: []string{*python, p.name}}
		plain.inputs, _ = filepath.Glob("*")
		plain.inputs = append(plain.inputs, "storage.py")
		person := plain.copied(" by hand", "--fixed")
		drive.Run(nil, *python, "-c", reword, p.name, form)
		patched, plain := plain.copied(" patched"), plain.copied(" plain")
		p.Run(append([]string{"init"}, p.args...)...)
		start := time.Now()
		tuned := drive.Ask[model.Tuned](p.Lab, "tune")
		waitS, verdict := time.Since(start).Seconds(), ""
		if form == "plain" {
			verdict = p.verdictsOfVerify()
		}
		variants, output := []variant{plain, person}, ""
		if tuned.Patch != nil {
			drive.Run(nil, "patch", "-p1", "-d", patched.dir, "-i", filepath.Join(p.Dir, tuned.Patch.File))
			variants = append(variants, patched)
		}
		seconds, printed := make([][]float64, len(variants)), make([]string, len(variants))
		for range min(3, *rounds) {
			for i, v := range variants {
				own, text := v.run()
				seconds[i], printed[i] = append(seconds[i], own), text
			}
		}
		plainS, personS := stats.Median(seconds[0]), stats.Median(seconds[1])
		patchedS := plainS
		if tuned.Patch != nil {
			patchedS = stats.Median(seconds[2])
			output = map[bool]string{true: "equal", false: "DIFFERENT"}[printed[0] == printed[2]]
		}
		fmt.Printf("| %s | %.2f s | %.2f s | %.2f s | %.0f%% | %.1f s | %d | %s | %s |\n", p.name, plainS, patchedS, personS,
			100*(plainS-patchedS)/max(0.01, plainS-personS), waitS, tuned.ProgramRuns, output, verdict)
		for _, v := range append(variants, patched) {
			drive.Check(os.RemoveAll(v.dir))
		}
	})
}
