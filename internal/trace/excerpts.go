package trace

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hdf5lab/internal/base/usertext"
)

// ExcerptsFile has a few lines of the user's source around each place with time in HDF5. It may be removed.
const ExcerptsFile = "source.json"

// An Excerpt is some lines of a file. First is the line number of the first line.
type Excerpt struct {
	First int      `json:"first"`
	Lines []string `json:"lines"`
}

// Excerpts returns the trace's excerpts by their places, which are "file:line".
func (t *Trace) Excerpts() (all map[string]Excerpt) {
	const limit = 4 << 20
	text, _ := usertext.Read(filepath.Join(t.Dir, ExcerptsFile), limit) // without it, there are none
	if json.Unmarshal([]byte(text), &all) != nil {
		return nil
	}
	return all
}

// KeepExcerpts reads the files that some places name. Only the command that has recorded the trace may call it, since
// a trace from elsewhere could name any file. cells has the texts of a notebook's cells, by their names.
func (t *Trace) KeepExcerpts(places []string, cells map[string]string) (map[string]Excerpt, error) {
	const around, mostPlaces, longestLine = 3, 40, 200
	all, files := map[string]Excerpt{}, map[string][]string{}
	for _, place := range places {
		path, number := SplitPlace(place)
		if number == 0 || len(all) == mostPlaces {
			continue
		}
		if files[path] == nil {
			text, isCell := cells[path]
			if !isCell {
				text = t.sourceAt(path)
			}
			files[path] = []string{}
			if text != "" {
				files[path] = strings.Split(strings.TrimRight(text, "\r\n"), "\n")
			}
		}
		if lines := files[path]; number >= 1 && number <= len(lines) {
			e := Excerpt{First: max(1, number-around)}
			for _, line := range lines[e.First-1 : min(number+around, len(lines))] {
				e.Lines = append(e.Lines, fmt.Sprintf("%.*s", longestLine, strings.TrimRight(line, " \r")))
			}
			all[place] = e
		}
	}
	if len(all) == 0 {
		return nil, nil
	}
	data, _ := json.MarshalIndent(all, "", " ")                               // strings always marshal
	return all, os.WriteFile(filepath.Join(t.Dir, ExcerptsFile), data, 0o600) // until LimitReaders
}

// sourceAt returns "" for a file that cannot be read, or that was edited since the program began.
func (t *Trace) sourceAt(path string) string {
	const mostBytes = 16 << 20
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.Directory, path)
	}
	if info, err := os.Stat(path); err != nil || !info.ModTime().Before(t.Started.Add(time.Second)) {
		return ""
	}
	text, _ := usertext.Read(path, mostBytes) // an unreadable file gives no text
	return text
}

// SharingNote says which of the user's data and source the trace holds, or returns "".
func (t *Trace) SharingNote() string {
	var parts, files []string
	if slices.ContainsFunc(t.Processes[:min(len(t.Processes), 1000)], Process.HasSample) {
		parts, files = append(parts, "a sample of the data"), append(files, "*"+SampleEnding)
	}
	if t.Excerpts() != nil {
		parts, files = append(parts, "a few lines of the source"), append(files, ExcerptsFile)
	}
	if parts == nil {
		return ""
	}
	return fmt.Sprintf("The trace holds %s. To share it without, remove %s from it.", strings.Join(parts, " and "),
		strings.Join(files, " and "))
}
