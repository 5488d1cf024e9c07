package explain

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/notebook"
)

// Page puts diagnoses on one page, and leads with the costliest. It needs at least one.
func Page(all []model.Diagnosis) *model.Logbook {
	book := &model.Logbook{Prose: notebook.Prose{Pieces: []string{"<h1>I/O diagnosis</h1>"}}}
	for _, d := range all {
		if len(all) == 1 {
			d.Block.Warnings = nil // the first screen has them
		}
		book.Blocks = append(book.Blocks, d.Block)
		book.Prose.Pieces = append(book.Prose.Pieces, "")
	}
	worst := slices.MaxFunc(all, func(a, b model.Diagnosis) int { return cmp.Compare(topCost(a), topCost(b)) })
	book.Headline, book.Caveats, book.Findings = worst.Summary, worst.Block.Warnings, diagnose.Leading(worst.Findings)
	book.LeadFile = worst.File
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
		book.Detail = strings.TrimSuffix(book.Detail, ".") +
			". If the program uses HDF5, record it once; hdf5lab tune --trace can then test these cures with no more runs."
	}
	return book
}

func topCost(d model.Diagnosis) float64 {
	if leading := diagnose.Leading(d.Findings); len(leading) > 0 {
		return leading[0].CostS
	}
	return 0
}
