package explain

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/notebook"
	"hdf5lab/internal/logbook/wording"
)

// Page puts diagnoses on one page, and leads with the costliest. It needs at least one.
func Page(all []model.Diagnosis) *model.Logbook {
	book := &model.Logbook{Prose: notebook.Prose{Pieces: []string{"<h1>I/O diagnosis</h1>"}}}
	for _, d := range all {
		if len(all) == 1 {
			// The first screen has these.
			d.Block.Warnings, d.Block.Summary = nil, ""
			d.Block.Parts = slices.DeleteFunc(slices.Clone(d.Block.Parts), func(p model.Part) bool {
				return p.Table != nil && p.Table.Title == chart.SlowLinesTitle
			})
		}
		book.Blocks = append(book.Blocks, d.Block)
		book.Prose.Pieces = append(book.Prose.Pieces, "")
	}
	worst := slices.MaxFunc(all, func(a, b model.Diagnosis) int { return cmp.Compare(topCost(a), topCost(b)) })
	book.Headline, book.Caveats, book.Findings = worst.Summary, worst.Block.Warnings, diagnose.Leading(worst.Findings)
	// A headline has three lines at most, and the rest of a long summary follows it.
	const longest = 170
	end := strings.LastIndex(worst.Summary[:min(longest, len(worst.Summary))], ". ")
	if end > 0 && len(worst.Summary) > longest {
		book.Headline, book.Leads = worst.Summary[:end+1], []string{worst.Summary[end+2:]}
	}
	book.LeadFile, book.Lines, book.Subject = worst.File, worst.Lines, filepath.Base(worst.File)
	if worst.Block.Command != "" && len(all) == 1 {
		book.Where = []model.Fact{{Name: "Command", Value: worst.Block.Command}}
		book.Subject = wording.ProgramName(strings.Fields(worst.Block.Command))
	}
	switch {
	case len(all) == 1:
		book.Detail = worst.File
	case topCost(worst) == 0:
		book.Detail = fmt.Sprintf("%s is the first of %d files.", worst.File, len(all))
	default:
		book.Detail = fmt.Sprintf("%s has the costliest finding of these %d files.", worst.File, len(all))
	}
	if worst.Ranking != nil {
		book.Subject, book.Tables = "Darshan logs", []*model.Table{worst.Ranking.Table}
		if log := worst.Ranking.Executables[0].Log; log != "" {
			book.Next = "hdf5lab diagnose " + usertext.ShellLine(filepath.Join(worst.File, log))
		}
	}
	isTestable := func(f diagnose.Finding) bool { return len(f.Try)+len(f.Cures) > 0 }
	switch {
	case !slices.ContainsFunc(book.Findings, isTestable):
	case worst.Format == TraceFormat:
		book.Next = "hdf5lab tune --trace " + usertext.ShellLine(worst.File)
	case worst.Format == FileFormat:
		book.Next = "hdf5lab tune -- PROGRAM"
	default:
		book.Next = "hdf5lab record -- PROGRAM"
		record := "If the program uses HDF5, record it once"
		if worst.UsesHDF5 {
			record = "Record the program once"
		}
		book.Detail = strings.TrimSuffix(book.Detail, ".") + ". " + record +
			"; hdf5lab tune --trace can then test these cures with no more runs."
	}
	return book
}

func topCost(d model.Diagnosis) float64 {
	if leading := diagnose.Leading(d.Findings); len(leading) > 0 {
		return leading[0].CostS
	}
	return 0
}
