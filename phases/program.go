package phases

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"hdf5lab/config"
	"hdf5lab/internal/handover"
	"hdf5lab/internal/inject"
	"hdf5lab/internal/record"
	"hdf5lab/internal/result"
	"hdf5lab/internal/runner"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/units"
)

// programKind is also the name of the command that starts the user's program.
const programKind, digestCommand, checkCommand, programScript = "program", "digest", "check", "program.sh"

// inheritHints appends the hints that ROMIO would have read, since it reads one file only. The first line of a hint wins.
const inheritHints = `cat "${ROMIO_HINTS:-/etc/romio-hints}" >> hints 2>/dev/null || true`

// ownProgram is the trial that runs the user's program once. The inspections run while its output is still there.
func (v *view) ownProgram(label string, launch inject.Launch, inspections ...record.Command) record.Trial {
	c := launch.Case
	t := record.Trial{Purpose: record.Purpose{Kind: programKind}, Label: label, Case: c, Inputs: map[string]string{}, Keep: []string{inject.ObservedFile}}
	shell := func(name, line string) {
		if line != "" {
			t.Commands = append(t.Commands, record.Command{Name: name, Argv: []string{"sh", "-c", line}, Dir: c.Directory, Always: name == "cleanup"})
		}
	}
	launch.Kit, launch.Directory = inject.Kit(v.program(tools.Preload)), runner.InLab(v.dir, c.Directory)
	shell("prepare", c.Prepare)
	if hints := handover.HintsFile(c); hints != "" {
		files := map[string]string{"ROMIO_HINTS": "hints"}
		maps.Copy(files, launch.Files)
		t.Inputs["hints"], launch.Files = hints, files
		t.Commands = append(t.Commands, record.Command{Name: "hints", Argv: []string{"sh", "-c", inheritHints}})
	}
	t.Inputs[programScript] = launch.Script()
	patterns, _ := shellquote.Split(c.Compare) // checked when it was set
	if !comparesData(c) {
		patterns = []string{"!/"} // the sizes of the files are still wanted
	}
	t.Commands = append(t.Commands,
		record.Command{Name: programKind, Ranks: c.ProgramRanks, Env: c.Environment(), Argv: []string{"sh", programScript}},
		record.Command{Name: digestCommand, Env: c.Family("env."), Argv: append([]string{launch.Kit.Digest(), inject.WrittenFile}, patterns...)})
	t.Commands = append(t.Commands, inspections...)
	shell(checkCommand, c.Check)
	shell("cleanup", c.Cleanup)
	return t
}

func comparesData(c config.Case) bool { return c.Check == "" || c.Compare != "" }

// observation is nil for a program in which the library saw no HDF5 call. It is not kept: it grows with the ranks.
func (r *run) observation() (*inject.Observation, error) {
	report, err := r.Stream(inject.ObservedFile)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer report.Close()
	return inject.Read(report)
}

// keptObservation is for the few runs that each candidate is checked against.
func (r *run) keptObservation() *inject.Observation {
	if r.observed == nil {
		r.observed, _ = r.observation() // it was read when the run was
	}
	return r.observed
}

func (r *run) digest() inject.Digest {
	output, _ := r.Read(digestCommand + ".out") // a program that writes no file leaves none
	return inject.ParseDigest(string(output))
}

func readProgram(r *run) error {
	o, err := r.observation()
	if err != nil {
		return err
	}
	exit, _ := r.Exit(programKind)
	r.metrics[wallS], r.policy = exit.Seconds, result.Policy(r.Case.Sync && !r.Mount.InMemory(), r.Case.ColdRead && !r.Mount.InMemory())
	if o == nil {
		r.metrics[totalS], r.remark, r.policy = exit.Seconds, unobserved(r), "the whole run"
		return nil
	}
	if ranks := r.Case.ProgramRanks; ranks > 1 && o.WorldSize == 1 {
		return fmt.Errorf("the launcher started %d programs of one rank each, so it is not the one of the program's MPI (%s); put the right mpiexec first on PATH, or set tool.mpiexec", ranks, o.Library.MPI)
	}
	writeSeconds, readSeconds := o.Times()
	r.library = o.Library
	r.setPlacement(len(o.Ranks), func(rank int) string { return o.Ranks[rank].Host })
	maps.Copy(r.metrics, map[string]float64{
		writeS: writeSeconds, readS: readSeconds, totalS: writeSeconds + readSeconds, fileBytes: r.digest().FileBytes,
		payloadBytes: o.Sum(func(d inject.Dataset) float64 { return d.Write.Bytes }), readBytes: o.Sum(func(d inject.Dataset) float64 { return d.Read.Bytes }),
	})
	return nil
}

// unobserved explains a run in which no HDF5 call was seen.
func unobserved(r *run) string {
	cause := map[string]string{
		record.FullyStatic: "The program is statically linked, so no library can be preloaded into it",
		record.StaticHDF5:  "HDF5 is statically linked into the program, so the preload library cannot see its calls",
		"":                 "No HDF5 call was seen: the program makes none, has HDF5 linked in statically, or ends by _exit",
	}[r.Site.Program.Linking]
	text := cause + ". Times are those of the whole run, and only hints, MCA parameters and variables can be tuned."
	if r.Case.Check == "" {
		text += " Its output is not compared; set check for that."
	}
	return text
}

// outputDoubt says why runs of one case give no output to hold a candidate's against, or returns "".
func outputDoubt(runs []*run) string {
	const remedy = "; in lab.ini, name what to compare, as in compare = !/@date, or give a check command. If it builds on the last run's files, use prepare or cleanup"
	if len(runs) == 0 || runs[0].Kind != programKind || !comparesData(runs[0].Case) {
		return ""
	}
	first := runs[0].digest()
	switch {
	case first.Unreadable != "":
		return "the program's output cannot be compared, since " + first.Unreadable + " cannot be read" + remedy
	case first.Files > 0 && runs[0].Case.Compare != "" && !first.HasData():
		return fmt.Sprintf("compare = %s matches nothing in the program's output; give paths inside the files, such as /fields/*, or remove it and give a check command", runs[0].Case.Compare)
	}
	for _, r := range runs[1:] {
		if difference := first.Difference(r.digest()); difference != "" {
			return fmt.Sprintf("the program's output differs from run to run with the same settings (in runs %s and %s, %s)%s", runs[0].ID, r.ID, difference, remedy)
		}
	}
	return ""
}

// announcer returns a function that says, before the first launch, how often the user's program will run,
// and how long that will take as soon as one run of it is known.
func announcer(v *view, steps []step, progress Progress) func(left []record.Trial) {
	// A search takes a few short duels and a confirmation, or up to about twenty duels.
	const leastSearch, mostSearch = 25, 120
	var counted, timed bool
	return func(left []record.Trial) {
		if v.baseline.Command == "" || timed {
			return
		}
		least := len(without(left, func(t record.Trial) bool { return t.Inputs[programScript] == "" }))
		most := least
		if slices.ContainsFunc(steps, func(s step) bool { return s.kind == searchKind }) {
			least, most = least+leastSearch, most+mostSearch
		}
		between := func(each float64, word func(float64) string) string {
			return strings.Join(slices.Compact([]string{word(each * float64(least)), word(each * float64(most))}), " to ")
		}
		if most > 0 && !counted {
			counted = true
			often := between(1, units.Count) + " times"
			if most == 1 {
				often = "once"
			}
			progress.Note(fmt.Sprintf("Your program will run %s, and write its output each time. To reset things around each run, set prepare and cleanup in lab.ini. Ctrl-C stops; the same command goes on.", often))
		}
		for _, r := range slices.Backward(v.runs) {
			if timed = r.Kind == programKind && r.Status == record.OK && r.Site.Comparable(v.site); timed && most > 0 {
				progress.Note(fmt.Sprintf("One run takes %s, so expect %s.", units.Seconds(r.ElapsedS()), between(r.ElapsedS(), func(s float64) string {
					return time.Duration(s * float64(time.Second)).Round(time.Second).String()
				})))
				return
			}
		}
	}
}
