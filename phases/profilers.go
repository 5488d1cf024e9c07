package phases

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"hdf5lab/internal/darshan"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/inject"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/units"
	"hdf5lab/internal/usertext"
)

const darshanKind, recorderKind = "darshan", "recorder"

// profiled is the baseline under a profiler. Its own kind keeps it from ever being counted as a timing.
// The values of files name files in the run's scratch directory. The flags are for the benchmark.
func (v *view) profiled(kind string, env, files map[string]string, flags ...string) (trial record.Trial) {
	if v.baseline.Command != "" {
		trial = v.ownProgram(kind, inject.Launch{Case: v.baseline, Env: env, Files: files})
	} else {
		trial = v.benchmark(kind, v.baseline)
		ranks := &trial.Commands[len(trial.Commands)-1]
		ranks.Argv = slices.Insert(ranks.Argv, 1, append(flags, "--profiled")...)
		maps.Copy(ranks.Env, env)
		maps.Copy(ranks.Env, files)
	}
	trial.Kind, trial.Keep = kind, nil
	return trial
}

// A profiler block blames the profiler for a crash that the baseline does not have without it.
type profiler struct{ measuring }

func newProfiler(title string, needs []string, wanted func(*view) want, show func(*run, *outcome.Block)) profiler {
	return profiler{measuring{
		title: title, needs: append(needs, benchmarkNeeds...), wants: func(v *view) []want { return []want{wanted(v)} },
		show: func(_ *view, samples []sample, b *outcome.Block) { show(samples[0].newest(), b) },
	}}
}

func (p profiler) Assess(v *view) outcome.Block {
	b := p.measuring.Assess(v)
	if b.State == outcome.Failed && len(v.sample(v.baselineWant()).runs) > 0 {
		b.Summary = fmt.Sprintf("The baseline runs without %s, so the fault is the profiler's; check that it was built for this MPI and HDF5. In %s", p.title, b.Summary)
	}
	return b
}

func newDarshan(definition) (block, error) {
	return newProfiler("Darshan", []string{"darshan"}, (*view).darshanWant, showTrace), nil
}

func (v *view) darshanWant() want {
	env, files := tools.DarshanEnv(v.program("darshan"))
	if v.baseline.Command != "" && v.baseline.ProgramRanks == 0 {
		env["DARSHAN_ENABLE_NONMPI"] = "1"
	}
	trial := v.profiled(darshanKind, env, files)
	trial.Inputs[tools.DarshanConfigFile], trial.Keep = tools.DarshanConfig, []string{tools.DarshanLog}
	return want{trial, 1}
}

func newRecorder(definition) (block, error) {
	return newProfiler("Recorder", []string{"recorder", "recorder2text"}, (*view).recorderWant, showTrace), nil
}

func (v *view) recorderWant() want {
	const dir = "recorder"
	trial := v.profiled(recorderKind, map[string]string{"LD_PRELOAD": v.program("recorder")}, map[string]string{"RECORDER_TRACES_DIR": dir})
	trial.Commands = append(trial.Commands, record.Command{Name: "recorder2text", Argv: []string{"sh", "-c", tools.RecorderToText, "sh", v.program("recorder2text"), dir}})
	trial.Keep = []string{dir + "/*/*/_text/*.txt.gz"}
	return want{trial, 1}
}

func readRecorder(r *run) error {
	if traced := len(r.Files("*.txt.gz")); int64(traced) != r.Case.Ranks() {
		return fmt.Errorf("the trace is lost or incomplete: it has %d of %d ranks", traced, r.Case.Ranks())
	}
	return nil
}

// profile returns the run's I/O profile, from whichever source the run has.
func (r *run) profile() (p *diagnose.Profile, err error) {
	if r.profiled != nil {
		return r.profiled, nil
	}
	switch r.Kind {
	case darshanKind:
		var log *darshan.Log
		if log, err = readDarshan(r.Open, tools.DarshanLog); errors.Is(err, os.ErrNotExist) {
			return nil, errors.New("the log was lost: Darshan wrote none, though the run ended well")
		} else if err == nil {
			p = diagnose.FromDarshan(log)
		}
	case recorderKind:
		p, err = readTraces(r.Open, r.Files("*.txt.gz"))
	case programKind:
		o, err := r.observation()
		if o == nil {
			return nil, cmp.Or(err, errors.New("no HDF5 call was seen"))
		}
		return diagnose.FromProgram(o, r.metrics[wallS]), nil
	default:
		full, err := r.result()
		if err != nil {
			return nil, err
		}
		return diagnose.FromBenchmark(full, r.Case), nil // cheap to make, and large to keep
	}
	if err == nil {
		p.Library, r.profiled = r.Site.Library, p
	}
	return p, err
}

// An opener opens the files of a run, or the user's.
type opener func(name string) (*os.File, error)

func readDarshan(open opener, name string) (*darshan.Log, error) {
	file, err := open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return darshan.Read(file, info.Size())
}

// readTraces takes a file of Recorder's text for each rank.
func readTraces(open opener, names []string) (*diagnose.Profile, error) {
	tracer := diagnose.NewTracer()
	for _, name := range names {
		tracer.StartRank()
		if err := readTrace(open, name, tracer); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return tracer.Profile(), nil
}

func readTrace(open opener, name string, tracer *diagnose.Tracer) error {
	file, err := open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(name, ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return err
		}
	}
	return tools.ReadRecorder(usertext.Decode(text), tracer.Add)
}

func showTrace(r *run, b *outcome.Block) {
	p, err := r.profile()
	if err != nil {
		b.State, b.Summary = outcome.Failed, fmt.Sprintf("run %s: %v", r.ID, err)
		return
	}
	b.Summary = fmt.Sprintf("%s HDF5 calls became %s requests to the file system.", units.Count(p.HDF5.Calls()), units.Count(p.POSIX.Calls()))
	if p.HDF5.Calls() == 0 {
		b.Summary = fmt.Sprintf("%s requests to the file system; this build of the profiler does not see HDF5.", units.Count(p.POSIX.Calls()))
	}
	warn(b, p.Notes...)
	b.Add(outcome.Part{Table: layerTable(p, []string{r.ID})})
}
