package phases

import (
	"os"

	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/tools"
)

// Logbook returns what the recorded runs show. It starts no process.
func (l *Lab) Logbook() (*model.Logbook, error) { return l.logbook(l.view()) }

func (l *Lab) logbook(v *experiment.View) (*model.Logbook, error) {
	root, err := os.OpenRoot(l.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return l.notebook.Logbook(v, l.store.Damaged, root.FS())
}

// Evidence returns every run with its commands and an excerpt of its output. The excerpts shrink as the runs grow in
// number, so that the page stays a size that can be mailed.
func (l *Lab) Evidence() (all []model.Evidence) {
	const pageBytes, mostEach, leastEach = 600 << 10, 2 << 10, 256
	limit := min(mostEach, pageBytes/int64(max(1, len(l.record.Runs))))
	for _, r := range l.record.Runs {
		commands := ""
		for _, command := range r.Commands {
			commands += runner.CommandLine(command) + "\n"
		}
		files := []model.Raw{{Title: "Command", Text: commands}}
		if limit >= leastEach || !r.OK() {
			for _, name := range append([]string{tools.FioJobFile}, subject.InputsOf(r)...) {
				if text := r.Excerpt(name, mostEach); text != "" {
					files = append(files, model.Raw{Title: name, Text: text})
				}
			}
			files = append(files, chart.Outputs(r, max(limit, leastEach))...)
		}
		all = append(all, model.Evidence{ID: r.ID, Label: r.Label, Status: string(r.Status), Summary: r.Summary(),
			WarmUp: r.WarmUp, Files: files})
	}
	return all
}
