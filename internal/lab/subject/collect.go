package subject

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/trace"
)

// collect turns the trace in a run's scratch directory into the summary that the run keeps, and tells the digest
// program which HDF5 can read the output.
func collect(scratch string, header trace.Header, noSample bool) error {
	t := &trace.Trace{Dir: scratch, Header: header}
	var err error
	if t.Processes, err = trace.Processes(scratch); err != nil || len(t.Processes) == 0 {
		return err
	}
	summary, err := profile.Summarise(t)
	if err != nil || summary.Observation() == nil {
		return err
	}
	if !noSample {
		_ = summary.KeepExcerpts(t) // the lines are shown without their text
	}
	memory, _ := host.AvailableMemory() // 0 stands for an unknown amount
	summary.SetMemory(memory)
	var lines bytes.Buffer
	err = errors.Join(summary.Write(&lines), header.Write(scratch),
		os.WriteFile(filepath.Join(scratch, profile.ObservedFile), lines.Bytes(), 0o666))
	if places := summary.Places(); places != "" {
		err = errors.Join(err, os.WriteFile(filepath.Join(scratch, evidence.PlacesFile), []byte(places), 0o666))
	}
	var libraries []string
	for _, facts := range summary.Facts {
		for _, l := range facts.Libraries {
			libraries = usertext.AppendNew(libraries, l.Path)
		}
	}
	list := strings.Join(libraries, "\n")
	return errors.Join(err, os.WriteFile(filepath.Join(scratch, librariesFile), []byte(list), 0o666),
		linkLibraries(scratch, list))
}

// librariesFile has the paths of the HDF5 libraries that a run has used, one on each line.
const librariesFile = "libraries.txt"

func linkLibraries(scratch, list string) (err error) {
	for i, library := range strings.FieldsFunc(list, func(r rune) bool { return r == '\n' }) {
		err = errors.Join(err, os.Symlink(library, filepath.Join(scratch, fmt.Sprint("library-", i+1))))
	}
	return err
}

// recordingFiles are those of a trace.
var recordingFiles = []string{
	trace.HeaderFile, trace.LinesFile, trace.ExcerptsFile,
	"*" + trace.CallsEnding, "*" + trace.PackEnding, "*" + trace.LiveEnding, "*" + trace.SampleEnding,
}
