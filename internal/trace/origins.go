package trace

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/safety/privacy"
)

// CopiedFiles are the patterns of the files that hold the user's data and source.
var CopiedFiles = []string{"*" + SampleEnding, ExcerptsFile}

// Origins returns the user's files that the trace tells of: those that the command names, the source of its excerpts,
// and the HDF5 files of the processes that can take samples.
func (t *Trace) Origins() []string { return t.originsWith(t.OpenedFiles()) }

// OpenedFiles returns the HDF5 files opened by the processes that can take samples, and whether each was created.
func (t *Trace) OpenedFiles() map[string]bool {
	files := map[string]bool{}
	note := func(e *Event) {
		if e.Opening != nil && !e.Failed() {
			files[e.Opening.Path] = files[e.Opening.Path] || e.Opening.Created
		}
	}
	for _, p := range t.Processes {
		if p.Packed == nil {
			_, _ = p.Read(Visitor{Detail: Skim, Event: note}) // one that is cut short has named its files up to there
		}
	}
	return files
}

func (t *Trace) originsWith(files map[string]bool) []string {
	origins := append(privacy.NamedBy(t.Directory, t.Command...), SourcesOf(t.Directory, t.Excerpts())...)
	for path, isCreated := range files {
		// An output that is gone is judged by its directory. An input that is gone stays in the list, and has no readers.
		for ; isCreated && path != filepath.Dir(path); path = filepath.Dir(path) {
			if _, err := os.Stat(path); err == nil {
				break
			}
		}
		origins = append(origins, path)
	}
	return origins
}

// SourcesOf returns the files that some excerpts are from. dir is where the program ran.
func SourcesOf(dir string, excerpts map[string]Excerpt) (files []string) {
	for place := range excerpts {
		path, _ := SplitPlace(place)
		if notebook, _, isCell := strings.Cut(path, ".ipynb cell "); isCell {
			path = notebook + ".ipynb"
		}
		files = append(files, privacy.Existing(dir, path)...)
	}
	return files
}

// LimitReaders makes the trace readable only for users who can read all its Origins. Before this call, the samples and
// the excerpts are readable only for their owner.
func (t *Trace) LimitReaders(openedFiles map[string]bool) error {
	header, err := os.Stat(filepath.Join(t.Dir, HeaderFile))
	if err != nil {
		return err
	}
	readers := privacy.ReadersOf(t.Dir, t.originsWith(openedFiles)...)
	entries, err := os.ReadDir(t.Dir)
	for _, entry := range entries {
		name := entry.Name()
		if slices.Contains(Endings, filepath.Ext(name)) ||
			slices.Contains([]string{HeaderFile, LinesFile, ExcerptsFile}, name) {
			err = errors.Join(err, readers.Limit(filepath.Join(t.Dir, name), header.Mode()))
		}
	}
	return err
}
