package phases

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/darshan"
	"hdf5lab/internal/notebook"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/usertext"
)

// An outside source is the output of another tool: one file, or one for each rank of a trace.
type outside struct {
	format string
	name   string
	files  []string
	open   opener
	// runs is the import that holds it, if it is in a lab.
	runs []*run
}

// A format of outside files is known by how a file starts.
type format struct {
	name    string
	matches func(start []byte) bool
	explain func(o outside, d *outcome.Diagnosis) error
}

func textHas(part string) func([]byte) bool {
	return func(start []byte) bool { return strings.Contains(usertext.Text(start), part) }
}

var formats = []format{
	{darshanKind, darshan.IsLog, explainDarshan},
	{recorderKind, func(start []byte) bool { return tools.IsRecorderText([]byte(usertext.Text(start))) }, explainRecorder},
	{fioKind, textHas(`"fio version"`), explainFio},
	{iorKind, textHas(`"tests"`), explainIOR},
	{"hdf5-iotest", func(start []byte) bool { return tools.IsIotestCSV(usertext.Text(start)) }, explainCSV},
}

// identify sorts the user's files into sources. Recorder's files of one directory are one trace, and the directory may stand for them.
func identify(paths []string) ([]outside, error) {
	var sources []outside
	var errs []error
	for _, path := range expandDirectories(paths) {
		name, err := formatOf(path)
		if err != nil {
			errs = append(errs, usertext.Problem{File: path, Message: err.Error()})
		} else if i := slices.IndexFunc(sources, func(o outside) bool { return o.format == recorderKind && o.name == filepath.Dir(path) }); name == recorderKind && i >= 0 {
			sources[i].files = append(sources[i].files, path)
			slices.SortFunc(sources[i].files, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
		} else {
			sources = append(sources, outside{format: name, name: either(name == recorderKind, filepath.Dir(path), path), files: []string{path}, open: os.Open})
		}
	}
	return sources, usertext.Join(errs...)
}

func expandDirectories(paths []string) (files []string) {
	for _, path := range paths {
		found := len(files)
		for _, dir := range []string{path, filepath.Join(path, "_text")} {
			entries, _ := os.ReadDir(dir) // a file has no entries
			for _, entry := range entries {
				if rank, isText := strings.CutSuffix(entry.Name(), ".txt"); isText && strings.Trim(rank, "0123456789") == "" {
					files = append(files, filepath.Join(dir, entry.Name()))
				}
			}
		}
		if len(files) == found {
			files = append(files, path)
		}
	}
	return files
}

func formatOf(path string) (string, error) {
	const enough = 16 << 10
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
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
		return "", errors.New("this file is compressed; unpack it with gunzip. Logs of Darshan 2 cannot be read")
	}
	return "", errors.New("this is none of: a Darshan 3 log, the text of recorder2text, JSON from IOR or fio, a CSV of hdf5-iotest with a `wall [s]` column")
}

func (o outside) explain() (outcome.Diagnosis, error) {
	d := outcome.Diagnosis{File: o.name, Format: o.format, Totals: map[string]float64{}, Findings: []outcome.Finding{}, Notes: []string{}}
	i := slices.IndexFunc(formats, func(f format) bool { return f.name == o.format })
	if i < 0 || len(o.files) == 0 {
		return d, fmt.Errorf("%s: its files are missing, or of an unknown format", o.name)
	}
	err := formats[i].explain(o, &d)
	if err != nil && !errors.As(err, new(usertext.Problems)) {
		err = usertext.Problem{File: o.name, Message: err.Error()}
	}
	d.Block.Name, d.Block.Title, d.Block.State, d.Block.Summary, d.Block.Warnings = filepath.Base(o.name), o.name, outcome.Done, d.Summary, d.Notes
	return d, err
}

func (o outside) text() (string, error) {
	const limit = 64 << 20
	file, err := o.open(o.files[0])
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if len(data) > limit {
		return "", fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	return usertext.Text(data), err
}

// Diagnose explains the outputs of other tools, with no lab. The logbook holds them all, for a page.
func Diagnose(paths []string) ([]outcome.Diagnosis, *outcome.Logbook, error) {
	sources, err := identify(paths)
	errs := []error{err}
	var all []outcome.Diagnosis
	book := &outcome.Logbook{Prose: notebook.Prose{Pieces: []string{"<h1>I/O diagnosis</h1>"}}}
	for _, o := range sources {
		d, err := o.explain()
		all, errs = append(all, d), append(errs, err)
		book.Blocks, book.Prose.Pieces = append(book.Blocks, d.Block), append(book.Prose.Pieces, "")
	}
	if err := usertext.Join(errs...); err != nil {
		return nil, nil, err
	}
	worst := slices.MaxFunc(all, func(a, b outcome.Diagnosis) int { return cmp.Compare(topCost(a), topCost(b)) })
	book.Headline, book.Caveats, book.Findings = worst.Summary, worst.Notes, costliest(worst.Findings)
	book.Detail = worst.File + only(len(all) > 1, fmt.Sprintf(" has the costliest finding of these %d files.", len(all)))
	if len(all) > 1 && topCost(worst) == 0 {
		book.Detail = fmt.Sprintf("%s is the first of %d files.", worst.File, len(all))
	}
	if len(book.Findings) > 0 {
		book.Detail = strings.TrimSuffix(book.Detail, ".") + ". To test a setting, first make a lab of the program: hdf5lab init -n RANKS -- PROGRAM"
	}
	return all, book, nil
}

func topCost(d outcome.Diagnosis) float64 {
	if top := costliest(d.Findings); len(top) > 0 {
		return top[0].CostS
	}
	return 0
}
