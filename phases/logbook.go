package phases

import (
	"fmt"
	"os"
	"slices"
	"time"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/runner"
)

// Logbook returns what the recorded runs show. It starts no process.
func (l *Lab) Logbook() (*outcome.Logbook, error) { return l.logbook(l.view(l.evidence.newestSite())) }

func (l *Lab) logbook(v *view) (*outcome.Logbook, error) {
	book := &outcome.Logbook{Blocks: []outcome.Block{}}
	for _, s := range l.steps {
		b := s.Assess(v)
		b.Name, b.Phase = s.name, s.phase
		if b.State == outcome.Pending && b.Left > 0 && v.blocks[s.name] {
			b.State, b.Summary = outcome.Stale, "Its runs were made with other settings, or on another host or build."
		}
		book.Blocks = append(book.Blocks, b)
	}
	book.Overview = overview(v, book.Blocks, l.store.Damaged)
	root, err := os.OpenRoot(l.dir)
	if err != nil {
		return book, err
	}
	defer root.Close()
	book.Prose, err = l.notebook.Render(root.FS(), func(name string) bool {
		return slices.ContainsFunc(book.Blocks, func(b outcome.Block) bool { return b.Name == blockName(name) && b.State == outcome.Done })
	})
	return book, err
}

// Evidence returns every run with its commands and an excerpt of its output. The excerpts shrink
// as the runs grow in number, so that the page stays a size that can be mailed.
func (l *Lab) Evidence() []outcome.Evidence {
	const pageBudget, mostEach, leastEach = 600 << 10, 2 << 10, 256
	limit := min(mostEach, pageBudget/int64(max(1, len(l.evidence.runs))))
	var all []outcome.Evidence
	for _, r := range l.evidence.runs {
		e := outcome.Evidence{ID: r.ID, Label: r.Label, Status: string(r.Status), Summary: r.summary()}
		commands := ""
		for _, command := range r.Commands {
			commands += runner.CommandLine(command) + "\n"
		}
		e.Files = []outcome.Raw{{Title: "Command", Text: commands}}
		if limit >= leastEach || r.Status != record.OK {
			for _, input := range []string{"case.ini", "job.fio", programScript} {
				if text := r.Excerpt(input, mostEach); text != "" {
					e.Files = append(e.Files, outcome.Raw{Title: input, Text: text})
				}
			}
			e.Files = append(e.Files, r.outputs(max(limit, leastEach))...)
		}
		all = append(all, e)
	}
	return all
}

// Export returns the runs of a lab, and what is wrong with those that are damaged. It needs neither lab.ini nor doit.md.
func Export(dir string) (runs []outcome.Run, damaged []string, err error) {
	store, err := loadRuns(dir)
	if err != nil {
		return nil, nil, err
	}
	runs = []outcome.Run{}
	// Runs of one case share one map of settings.
	settings := map[string]map[string]string{}
	for _, recorded := range store.Runs {
		r := derive(recorded)
		own := r.Case.Settings()
		if text := fmt.Sprint(own); settings[text] == nil {
			settings[text] = own
		} else {
			own = settings[text]
		}
		runs = append(runs, outcome.Run{
			ID: r.ID, Block: r.Block, Kind: r.Kind, Label: r.Label, Status: string(r.Status), Message: r.Message,
			Started: r.Started.Format(time.RFC3339), Host: r.Site.Host, Policy: r.policy, Settings: own, Metrics: r.metrics,
			Stage: r.Series.Role, Arm: r.Arm, WarmUp: r.WarmUp,
		})
	}
	return runs, store.Damaged, nil
}
