// Package explain reads the output of other tools, and says what it shows. It needs no lab.
package explain

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/stored"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/tools/darshan"
	"hdf5lab/internal/trace"
)

// A Source is the output of another tool: one file, or one for each rank of a trace.
type Source struct {
	Format, Name string
	Files        []string
	// Describer lists the objects of an HDF5 file. Without it, such a file cannot be explained.
	Describer func(path string) (string, error)
	// RanksPerNode is for a directory of logs, and may be 0.
	RanksPerNode int
	open         evidence.Opener
	// runs names the import that holds it, if it is in a lab.
	runs []string
}

// ImportedPrefix starts the names of a source's files in the run that holds it. A number follows.
const ImportedPrefix = "imported-"

// Imported returns the source that a run of a lab holds.
func Imported(r *evidence.Run) Source {
	return Source{
		Format: r.Params["format"], Name: r.Label, Files: r.Files(ImportedPrefix + "*"), open: r.Open, runs: []string{r.ID},
	}
}

// A format is known by how a file starts. Its name is stored in labs.
type format struct {
	name    string
	matches func(start []byte) bool
	explain func(Source, *model.Diagnosis) error
}

func asText(matches func(string) bool) func([]byte) bool {
	return func(start []byte) bool { return matches(usertext.Text(start)) }
}

func containing(part string) func([]byte) bool {
	return asText(func(text string) bool { return strings.Contains(text, part) })
}

var formats = []format{
	{evidence.DarshanKind, darshan.IsLog, explainDarshan},
	{evidence.RecorderKind, asText(func(text string) bool { return tools.IsRecorderText([]byte(text)) }), explainRecorder},
	{evidence.FioKind, containing(`"fio version"`), explainFio},
	{evidence.IORKind, containing(`"tests"`), explainIOR},
	{"hdf5-iotest", asText(tools.IsIotestCSV), explainCSV},
	{TraceFormat, func([]byte) bool { return false }, explainTrace},
	{FileFormat, func([]byte) bool { return false }, explainFile},
	{LogsFormat, func([]byte) bool { return false }, explainLogs},
}

// Identify sorts the user's files into sources, and reports those that it cannot. Recorder's files of one directory
// are one trace, and the directory may stand for them.
func Identify(paths []string) (sources []Source, err error) {
	var errs []error
	traceIn := map[string]int{}
	for _, path := range expandDirectories(paths) {
		name, err := formatOf(path)
		if err != nil {
			errs = append(errs, usertext.Problem{File: path, Message: err.Error()})
			continue
		}
		if name != evidence.RecorderKind {
			sources = append(sources, Source{Format: name, Name: path, Files: []string{path}, open: usertext.Open})
			continue
		}
		dir := filepath.Dir(path)
		if _, begun := traceIn[dir]; !begun {
			traceIn[dir] = len(sources)
			sources = append(sources, Source{Format: name, Name: dir, open: usertext.Open})
		}
		trace := &sources[traceIn[dir]]
		trace.Files = append(trace.Files, path)
	}
	for _, s := range sources {
		// The files of a trace are named by rank, so the shorter name comes first.
		slices.SortFunc(s.Files, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	}
	return sources, usertext.Join(errs...)
}

func expandDirectories(paths []string) (files []string) {
	for _, path := range paths {
		ranks := append(rankFiles(path), rankFiles(filepath.Join(path, "_text"))...)
		if len(ranks) == 0 {
			ranks = []string{path}
		}
		files = append(files, ranks...)
	}
	return files
}

func rankFiles(dir string) (files []string) {
	entries, _ := os.ReadDir(dir) // a file has no entries
	for _, entry := range entries {
		if rank, isText := strings.CutSuffix(entry.Name(), ".txt"); isText && strings.Trim(rank, "0123456789") == "" {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// formatOf leaves the path out of its errors.
func formatOf(path string) (string, error) {
	const enough = 16 << 10
	if processes, _ := trace.Processes(path); trace.Is(path) || len(processes) > 0 {
		return TraceFormat, nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return LogsFormat, nil
	}
	file, err := usertext.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	if _, isHDF5 := stored.Superblock(file); isHDF5 {
		return FileFormat, nil
	}
	start, err := io.ReadAll(io.LimitReader(file, enough))
	if err != nil {
		return "", errors.Unwrap(err)
	}
	for _, f := range formats {
		if f.matches(start) {
			return f.name, nil
		}
	}
	if strings.HasPrefix(string(start), "\x1f\x8b") {
		return "", errors.New("this file is compressed; unpack it with tar xf or gunzip. " +
			"Logs of Darshan 2 cannot be read")
	}
	if strings.HasPrefix(string(start), "CDF") {
		return "", errors.New("this is a classic netCDF file, which is not HDF5; only netCDF-4 is")
	}
	return "", errors.New("this is none of: a trace, an HDF5 file, a Darshan 3 log, the text of recorder2text, " +
		"JSON from IOR or fio, a CSV of hdf5-iotest with a `wall [s]` column")
}

// Explain reads the source.
func (s Source) Explain() (model.Diagnosis, error) {
	d := model.Diagnosis{
		File: s.Name, Format: s.Format, Totals: map[string]float64{}, Findings: []diagnose.Finding{}, Notes: []string{},
	}
	i := slices.IndexFunc(formats, func(f format) bool { return f.name == s.Format })
	if i < 0 || len(s.Files) == 0 {
		return d, fmt.Errorf("%s: its files are missing, or of an unknown format", s.Name)
	}
	err := formats[i].explain(s, &d)
	if err != nil && !errors.As(err, new(usertext.Problems)) {
		err = usertext.Problem{File: s.Name, Message: err.Error()}
	}
	d.Block.Name, d.Block.Title, d.Block.State = filepath.Base(s.Name), s.Name, model.Done
	d.Block.Summary, d.Block.Warnings = d.Summary, d.Notes
	d.Notes = usertext.AppendNew(d.Notes, d.Sharing)
	return d, err
}

func (s Source) text() (string, error) {
	const limit = 64 << 20
	file, err := s.open(s.Files[0])
	if err != nil {
		return "", err
	}
	defer file.Close()
	return usertext.ReadFile(file, limit)
}
