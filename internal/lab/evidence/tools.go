package evidence

import (
	"errors"
	"fmt"

	"hdf5lab/internal/tools"
)

// The kinds of run that are no timing of the subject. They are stored in labs.
const (
	EnvironmentKind = "environment"
	FioKind         = "fio"
	IORKind         = "ior"
	H5perfKind      = "h5perf"
	DarshanKind     = "darshan"
	RecorderKind    = "recorder"
	ImportKind      = "import"
	// ProposalKind reads the user's source, and keeps the patches that it proposes.
	ProposalKind = "proposal"
)

// ReadTool reads the run of an outside tool. A kind that has no metrics is left as it is.
func ReadTool(r *Run) error {
	switch r.Kind {
	case FioKind:
		return readFio(r)
	case IORKind:
		return readIOR(r)
	case H5perfKind:
		return readH5perf(r)
	case DarshanKind:
		return readDarshanRun(r)
	case RecorderKind:
		return readRecorderRun(r)
	}
	return nil
}

// FioNodeReports holds the reports of a run of fio on several nodes.
const FioNodeReports = "nodes.json"

func readFio(r *Run) error {
	name := "fio.out"
	if r.Params["nodes"] != "" {
		name = FioNodeReports
	}
	output, err := r.Read(name)
	if err != nil {
		return err
	}
	m, err := tools.ParseFio(output)
	if err == nil && (m.Write == nil || m.Read == nil) {
		err = errors.New("fio reported a rate of zero")
	}
	r.SetTransfers(m)
	return err
}

// reportBytes is more than the report of IOR or h5perf has.
const reportBytes = 1 << 20

func readH5perf(r *Run) error {
	output := []byte(r.Excerpt("h5perf.out", reportBytes))
	m, err := tools.ParseH5perf(output, float64(r.Case.Benchmark().PayloadBytes()), r.Case.Ranks())
	r.SetTransfers(m)
	return err
}

// EvictCommand drops IOR's file from the page cache between its two passes.
const EvictCommand = "evict"

func readIOR(r *Run) error {
	written := r.iorPass(Write)
	if written == nil {
		return errors.New(r.Remark)
	}
	if exit, _ := r.Exit(EvictCommand); exit.Problem != "" {
		return errors.New("the file could not be evicted from the page cache, so the read would not be cold")
	}
	r.SetTransfers(tools.Measurement{Write: written, Read: r.iorPass(Read)})
	return nil
}

// iorPass returns what IOR measured in one direction, or nil. If anything went wrong, the run's remark says what.
func (r *Run) iorPass(side Side) *tools.Transfer {
	command := string(side)
	output := []byte(r.Excerpt(command+".out", reportBytes) + r.Excerpt(command+".err", ExcerptBytes))
	results, err := tools.ParseIOR(output)
	switch exit, _ := r.Exit(command); {
	case err != nil:
		r.Remark = fmt.Sprintf("%s has no %s: %v.", r.Label, side, err)
		return nil
	case results[0].Tasks != r.Case.Ranks():
		r.Remark = fmt.Sprintf("IOR saw %d ranks in place of %d; it was built with another MPI.",
			results[0].Tasks, r.Case.Ranks())
		return nil
	case exit.Problem != "":
		r.Remark = fmt.Sprintf("%s: %s. Its results are kept.", r.Label, tools.IORDeath(output))
	}
	return &results[0].Transfer
}

// FileSpace reads the output of a run of h5stat.
func (r *Run) FileSpace() (tools.FileSpace, error) {
	output, err := r.Read("h5stat.out")
	if err != nil {
		return tools.FileSpace{}, err
	}
	return tools.ParseH5stat(output)
}
