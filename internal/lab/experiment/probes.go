package experiment

import (
	"maps"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/tools"
)

// Probes describes the runs that measure something beside the baseline's time: the storage, the baseline under a
// profiler or on other numbers of ranks, and the file that it writes.
type Probes struct{ setup *Setup }

// ProbesOf returns the probes that fit a view's baseline.
func ProbesOf(v *View) Probes { return Probes{&v.Setup} }

// underProfiler is one run of the baseline that is never counted as a timing. Its kind is also its label.
func (p Probes) underProfiler(kind string, profiler subject.Profiler) store.Trial {
	with := subject.Instrument{Kind: kind, Profiler: &profiler}
	return p.setup.Subject.Trial(kind, p.setup.Baseline, p.setup.Place, with)
}

// Darshan wants the baseline under Darshan.
func (p Probes) Darshan() evidence.Want {
	profiler := subject.Profiler{WithoutMPI: map[string]string{"DARSHAN_ENABLE_NONMPI": "1"}}
	profiler.Env, profiler.Files = tools.DarshanEnv(p.setup.Tool("darshan"))
	trial := p.underProfiler(evidence.DarshanKind, profiler)
	inputs := map[string]string{tools.DarshanConfigFile: tools.DarshanConfig}
	maps.Copy(inputs, trial.Inputs)
	trial.Inputs = inputs
	trial.Keep = []string{tools.DarshanLog}
	return evidence.NewWant(trial, 1)
}

// Recorder wants the baseline under Recorder.
func (p Probes) Recorder() evidence.Want {
	const dir = "recorder"
	trial := p.underProfiler(evidence.RecorderKind, subject.Profiler{
		Env: map[string]string{"LD_PRELOAD": p.setup.Tool("recorder")}, Files: map[string]string{"RECORDER_TRACES_DIR": dir},
	})
	toText := []string{"sh", "-c", tools.RecorderToText, "sh", p.setup.Tool("recorder2text"), dir}
	trial.Commands = append(trial.Commands, store.Command{Name: "recorder2text", Argv: toText})
	trial.Keep = []string{dir + "/*/*/_text/*.txt.gz"}
	return evidence.NewWant(trial, 1)
}

// CPUProfiles is the pattern of the files that a run under gperftools keeps.
const CPUProfiles = "rank-*.pb.gz"

// Gperftools wants the baseline sampled.
func (p Probes) Gperftools() evidence.Want {
	trial := p.underProfiler("gperftools", subject.Profiler{Sampler: p.setup.Tool("gperftools")})
	trial.Keep = []string{CPUProfiles}
	return evidence.NewWant(trial, 1)
}

// Inspection wants the baseline's file written once more, and a tool run on it.
func (p Probes) Inspection(tool string, flags ...string) evidence.Want {
	inspect := store.Command{Name: tool, Argv: append([]string{p.setup.Tool(tool)}, flags...)}
	with := subject.Instrument{Kind: tool, Inspect: &inspect}
	return evidence.NewWant(p.setup.Subject.Trial(tool, p.setup.Baseline, p.setup.Place, with), 1)
}
