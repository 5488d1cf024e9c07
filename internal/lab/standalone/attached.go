package standalone

import (
	"context"
	"os"
	"time"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/patch"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/source"
)

// An Attachment is what a running Python needs to record itself: the library to load, and the variables for the
// processes that it starts.
type Attachment struct {
	Library string            `json:"library"`
	Loading map[string]string `json:"loading"`
}

// Attach returns the attachment. It builds the library on first use.
func Attach(ctx context.Context) (Attachment, error) {
	binaries, err := runner.NativeBinaries(ctx)
	if err != nil {
		return Attachment{}, err
	}
	library, err := binaries.Attachable(runner.Compiler(ctx))
	return Attachment{library, binaries.Loading()}, err
}

// Attached is what such a Python reports about a trace that it has finished recording.
type Attached struct {
	Command   []string `json:"command"`
	Directory string   `json:"directory"`
	// StartedS counts from 1970.
	StartedS float64 `json:"started"`
	Seconds  float64 `json:"seconds"`
	// Cells are those that a notebook has run, the recorded one last.
	Cells []source.Cell `json:"cells"`
}

// Finish completes the trace in a directory, as Record does with its own.
func (a Attached) Finish(dir string) (*trace.Trace, error) {
	started := time.Unix(0, 0).Add(units.Duration(a.StartedS)).UTC()
	return finishTrace(dir, trace.Header{Command: a.Command, Directory: a.Directory, Started: started, Seconds: a.Seconds},
		a.Cells, true)
}

// ProposeForCells runs the patcher on a notebook's trace. Nothing has measured the settings.
func ProposeForCells(
	ctx context.Context,
	t *trace.Trace,
	cells []source.Cell,
	settings map[string]string,
) (patch.CellProposal, error) {
	facts, err := patch.Gather(t, settings, 0)
	if err != nil || facts.Interpreter == "" {
		return patch.CellProposal{}, err
	}
	scratch, err := os.MkdirTemp(t.Dir, "patching-")
	if err != nil {
		return patch.CellProposal{}, err
	}
	defer os.RemoveAll(scratch)
	notebook := patch.JoinCells(&facts, cells)
	if err := patch.Prepare(scratch, facts, false); err != nil {
		return patch.CellProposal{}, err
	}
	if _, err := runner.OutputIn(ctx, scratch, patch.Command...); err != nil {
		return patch.CellProposal{}, err
	}
	return notebook.Finish(scratch)
}
