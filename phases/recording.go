package phases

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/explain"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/trace"
)

// isRecording reports whether the path is a trace, or a file, which may be the diagnosis of a trace.
func isRecording(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.IsDir() || trace.Is(path))
}

// diagnosisAt returns a diagnosis with Counts: from a JSON file, a trace, or a lab's first run.
func diagnosisAt(path string) (model.Diagnosis, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return model.Diagnosis{}, usertext.Problem{File: path, Message: errors.Unwrap(err).Error() +
			"; give a trace, or the file that `hdf5lab diagnose TRACE --json` prints"}
	case !info.IsDir():
		return readDiagnosis(path)
	case !trace.Is(path):
		if path, err = firstTraceOf(path); err != nil {
			return model.Diagnosis{}, err
		}
	}
	return explain.Trace(path)
}

func firstTraceOf(lab string) (string, error) {
	runs, err := loadRuns(lab)
	if err != nil {
		return "", err
	}
	for _, run := range slices.Backward(runs.Runs) {
		if run.Guard == store.First && trace.Is(run.Dir) {
			return run.Dir, nil
		}
	}
	return "", usertext.Problem{
		File:    lab,
		Message: "this lab has recorded no program, so it cannot be set against a trace",
	}
}

func readDiagnosis(path string) (d model.Diagnosis, err error) {
	const mostBytes, remedy = 16 << 20, "; write it with `hdf5lab diagnose TRACE --json`"
	text, err := usertext.Read(path, mostBytes)
	if err != nil {
		return d, err
	}
	problem := usertext.Problem{File: path}
	err = json.Unmarshal([]byte(text), &d)
	if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		problem.Line = 1 + strings.Count(text[:syntax.Offset], "\n")
	}
	switch {
	case err != nil:
		problem.Message = "this is not the JSON of one diagnosis (" + err.Error() + ")" + remedy
	case d.Counts == nil || len(d.Counts.Counters) == 0:
		problem.Message = "it has no counts, so it is not the diagnosis of a trace, or one of an earlier release" + remedy
	case len(d.Counts.Lines) > profile.MostCountedLines+1:
		problem.Message = "it has more lines than hdf5lab writes" + remedy
	default:
		d.File = path
		return d, nil
	}
	return d, problem
}
