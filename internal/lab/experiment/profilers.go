package experiment

import (
	"maps"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/tools"
)

// UnderProfiler is one run of the baseline that is never counted as a timing. Its kind is also its label.
func (v *View) UnderProfiler(kind string, p subject.Profiler) store.Trial {
	return v.Subject.Trial(kind, v.Baseline, v.Place, subject.Instrument{Kind: kind, Profiler: &p})
}

// DarshanWant wants the baseline under Darshan.
func (v *View) DarshanWant() evidence.Want {
	p := subject.Profiler{WithoutMPI: map[string]string{"DARSHAN_ENABLE_NONMPI": "1"}}
	p.Env, p.Files = tools.DarshanEnv(v.Tool("darshan"))
	trial := v.UnderProfiler(evidence.DarshanKind, p)
	inputs := map[string]string{tools.DarshanConfigFile: tools.DarshanConfig}
	maps.Copy(inputs, trial.Inputs)
	trial.Inputs = inputs
	trial.Keep = []string{tools.DarshanLog}
	return evidence.NewWant(trial, 1)
}

// RecorderWant wants the baseline under Recorder.
func (v *View) RecorderWant() evidence.Want {
	const dir = "recorder"
	trial := v.UnderProfiler(evidence.RecorderKind, subject.Profiler{
		Env: map[string]string{"LD_PRELOAD": v.Tool("recorder")}, Files: map[string]string{"RECORDER_TRACES_DIR": dir},
	})
	toText := []string{"sh", "-c", tools.RecorderToText, "sh", v.Tool("recorder2text"), dir}
	trial.Commands = append(trial.Commands, store.Command{Name: "recorder2text", Argv: toText})
	trial.Keep = []string{dir + "/*/*/_text/*.txt.gz"}
	return evidence.NewWant(trial, 1)
}

// InspectionWant wants the baseline's file written once more, and a tool run on it.
func (v *View) InspectionWant(tool string, flags ...string) evidence.Want {
	inspect := store.Command{Name: tool, Argv: append([]string{v.Tool(tool)}, flags...)}
	with := subject.Instrument{Kind: tool, Inspect: &inspect}
	return evidence.NewWant(v.Subject.Trial(tool, v.Baseline, v.Place, with), 1)
}
