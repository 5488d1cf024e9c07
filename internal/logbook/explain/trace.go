package explain

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"hdf5lab/internal/advice"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/trace"
)

// TraceFormat is the format of a source that hdf5lab has recorded itself. Its one file is its directory.
const TraceFormat = "trace"

// Trace explains the trace in a directory.
func Trace(dir string) (model.Diagnosis, error) {
	return Source{Format: TraceFormat, Name: dir, Files: []string{dir}}.Explain()
}

func explainTrace(s Source, d *model.Diagnosis) error {
	t, err := trace.Open(s.Files[0])
	if err != nil {
		return err
	}
	summary, err := profile.Summarise(t)
	if err != nil {
		return err
	}
	seen := summary.Observation()
	gaps := summary.Gaps.Known()
	if seen == nil && gaps != "" {
		return errors.New("it is incomplete: " + gaps + "; copy the trace again, or record again")
	} else if seen == nil {
		return errors.New("it has no HDF5 call: " + store.Program{}.WhyUnseen())
	}
	p := profile.FromObservation(seen, max(t.Seconds, seen.SpanS))
	p.Source, p.Remote = "the trace", host.Mount{Type: t.FileSystem}.IsRemote()
	d.Totals = map[string]float64{
		"HDF5_WRITES": p.HDF5.Write.Calls, "HDF5_BYTES_WRITTEN": p.HDF5.Write.Bytes,
		"HDF5_READS": p.HDF5.Read.Calls, "HDF5_BYTES_READ": p.HDF5.Read.Bytes,
		"HDF5_SECONDS": p.IOSeconds, "WRAPPER_SECONDS": p.WrapperS, "BETWEEN_SECONDS": max(0, seen.SpanS-p.IOSeconds),
		"POSIX_WRITES": p.POSIX.Write.Calls, "POSIX_BYTES_WRITTEN": p.POSIX.Write.Bytes,
		"POSIX_READS": p.POSIX.Read.Calls, "POSIX_BYTES_READ": p.POSIX.Read.Bytes,
	}
	d.Software, d.Counts = seen.Releases(), summary.Census(p, t.Format)
	d.Counts.IsWhole = d.Counts.IsWhole && !t.Failed
	maps.Copy(d.Totals, map[string]float64{
		"HDF5_CALLS": float64(d.Counts.Total[profile.CallCount]), "ALL_HDF5_SECONDS": summary.AllS,
		"ALL_WAITING_SECONDS": summary.AllWaitingS,
	})
	d.Sharing, d.Block.Command = t.SharingNote(), usertext.ShellLine(t.Command...)
	d.Block.Add(model.Part{Facts: []model.Fact{
		{Name: "Command", Value: d.Block.Command}, {Name: "HDF5", Value: seen.Library.HDF5},
	}})
	d.Notes = notesOn(t, summary)
	explainProfile(p, s, d, func(place string) *advice.Code { return likelyCure(d.Findings, place, seen, t.Command) })
	found := new(model.Block).AddFindings(d.Findings, d.Lines...)
	d.Summary = summaryOf(p, units.Bytes(p.HDF5.Bytes())+" through HDF5", p.IOSeconds+p.WrapperS, "I/O", found)
	d.Summary = usertext.Sentences(diagnose.Outside(p), d.Summary)
	d.Renames = renamesOf(d, t.Directory)
	if gaps != "" {
		d.Summary = "This is only a part of the run, since " + gaps + ". " + d.Summary
	}
	return nil
}

func notesOn(t *trace.Trace, summary profile.Summary) []string {
	notes := append([]string{}, summary.Gaps.Warnings()...)
	if slices.ContainsFunc(summary.Facts, func(f trace.Facts) bool { return f.Failed }) {
		notes = append(notes, "The trace could not be written to its end, so it has only the start of the run.")
	}
	if t.Failed {
		notes = append(notes, "The program has failed, so this may be only the start of its work.")
	}
	if unended := summary.Unended(); unended > 0 {
		notes = append(notes, fmt.Sprintf("Of %s, %d did not exit; the trace has their calls up to the last whole one.",
			units.Plural(len(t.Processes), "process"), unended))
	}
	return notes
}
