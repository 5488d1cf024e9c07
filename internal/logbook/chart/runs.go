package chart

import (
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/logbook/model"
)

// TimeRow is the times of some runs as a line of a chart.
func TimeRow(label string, runs evidence.Runs, side evidence.Side) Row {
	return Row{Label: label, Values: runs.Times(side), Runs: runs.IDs()}
}

// RateRow is the rates of some runs as a line of a chart.
func RateRow(label string, runs evidence.Runs, side evidence.Side) Row {
	return Row{Label: label, Values: runs.Rates(side), Runs: runs.IDs()}
}

// Outputs returns what a run's commands printed, each cut to limit bytes.
func Outputs(r *evidence.Run, limit int64) []model.Raw {
	var outputs []model.Raw
	isOfProgram := r.Case.Command != "" || r.Case.Trace != ""
	for _, command := range r.Commands {
		for _, name := range []string{command.Name + ".out", command.Name + ".err"} {
			if text := r.Excerpt(name, limit); text != "" {
				outputs = append(outputs, model.Raw{Title: name, Text: text, IsPrivate: isOfProgram})
			}
		}
	}
	return outputs
}
