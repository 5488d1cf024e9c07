package main

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/logbook/explain"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/safety/privacy"
	"hdf5lab/phases"
	"hdf5lab/reports"
)

const outsideFormats = "a Darshan log, the text of recorder2text (its files or their directory), " +
	"JSON from IOR or fio, or a CSV of hdf5-iotest"

type diagnoseFlags struct {
	page, format string
	redact       bool
	ranksPerNode int
}

func (f diagnoseFlags) isCSV() bool { return strings.EqualFold(f.format, "csv") }

func (f diagnoseFlags) check(paths []string, asJSON bool) error {
	switch {
	case f.redact && f.page == "":
		return usertext.Errorf("--redact is for a page; add --html FILE.html")
	case f.ranksPerNode < 1:
		return usertext.Errorf("--ranks-per-node %d: give at least 1", f.ranksPerNode)
	case !strings.EqualFold(f.format, "text") && (!f.isCSV() || asJSON):
		return usertext.Errorf("--format %s: give text or csv, and csv without --json", f.format)
	case f.isCSV() && len(paths) > 1:
		return usertext.Errorf("--format csv takes one directory of Darshan logs")
	case f.page != "":
		return checkPage("--html", f.page)
	}
	return nil
}

func (a *app) diagnoseCommand() *cobra.Command {
	var flags diagnoseFlags
	command := &cobra.Command{
		Use:   "diagnose FILE...",
		Short: "Explain a trace, an HDF5 file, Darshan logs or another tool's output, with no lab",
		Args:  cobra.MinimumNArgs(1),
		Long: "Explain a trace of hdf5lab record, an HDF5 or netCDF-4 file, " + outsideFormats +
			".\nThe Darshan logs under a directory are ranked by the node-hours that could be saved." +
			"\nWith --json, one file gives an object and several give an array.",
		RunE: func(_ *cobra.Command, args []string) error {
			if err := flags.check(args, a.out.json); err != nil {
				return err
			}
			diagnoses, book, badFiles := phases.Diagnose(args, flags.ranksPerNode)
			if book == nil {
				return badFiles
			}
			printErr := a.out.answerDiagnoses(diagnoses, flags.isCSV(), badFiles == nil)
			next, first := book.Next, diagnoses[0]
			hasOwnNext := slices.Contains([]string{explain.TraceFormat, explain.FileFormat, explain.LogsFormat}, first.Format)
			if flags.page == "" && (next == "" || !hasOwnNext) {
				next = "hdf5lab diagnose --html diagnosis.html " + usertext.ShellLine(args...)
			}
			return errors.Join(badFiles, printErr, a.pages().finishDiagnosis(book, args, flags, next))
		},
	}
	command.Flags().StringVar(&flags.page, "html", "", "also write a page with charts to this `file`")
	command.Flags().BoolVar(&flags.redact, "redact", false, redactHelp)
	command.Flags().StringVar(&flags.format, "format", "text", "text, or csv for a directory of Darshan logs")
	command.Flags().IntVar(&flags.ranksPerNode, "ranks-per-node", explain.UsualRanksPerNode,
		"the `number` from which a ranking of Darshan logs counts nodes")
	return command
}

// answerDiagnoses prints the diagnoses. The JSON is an object if there is one diagnosis and no file failed, and
// otherwise an array.
func (o *output) answerDiagnoses(all []model.Diagnosis, asCSV, areAllRead bool) error {
	switch first := all[0]; {
	case asCSV && first.Ranking == nil:
		return usertext.Errorf("--format csv is for a directory of Darshan logs, and %s is none; use --json", first.File)
	case asCSV:
		for _, note := range first.Notes {
			o.warn("%s", note)
		}
		return reports.RankingCSV(o.stdout, first.Ranking)
	}
	var value any = all
	if len(all) == 1 && areAllRead {
		value = all[0]
	}
	return o.answer(value, func(t reports.Terminal) {
		for _, d := range all {
			t.Diagnosis(d)
			t.Line("")
		}
	})
}

// finishDiagnosis writes the page if --html was given, and prints the next command if there is one.
func (p pages) finishDiagnosis(book *model.Logbook, files []string, flags diagnoseFlags, next string) error {
	page, redact := flags.page, flags.redact
	t := reports.NewTerminal(p.out.stdout)
	if p.out.json || flags.isCSV() {
		t = reports.NewTerminal(io.Discard)
	}
	var quoted []string
	if redact {
		book = phases.RedactDiagnoses(book)
	} else {
		for _, file := range files {
			quoted = append(quoted, privacy.Contents(file)...)
		}
	}
	if page != "" {
		if err := p.writePage(page, book, nil, quoted); err != nil {
			return err
		}
		t.Line("Page: %s", page)
	}
	if redact {
		t.Line(redactedNote)
	}
	if next != "" {
		t.Next(next)
	}
	return nil
}

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use: "import FILE...", Short: "Add a Darshan log or another tool's output to the lab", Args: cobra.MinimumNArgs(1),
		Long: "Add to the lab " + outsideFormats + ".\nThe notebook's imports block shows them.",
		RunE: func(cmd *cobra.Command, args []string) error {
			lab, err := phases.Open(a.out.dir)
			if err != nil {
				return err
			}
			ids, badFiles := lab.Import(cmd.Context(), args, a.newProgress().Note)
			if len(ids) == 0 {
				return badFiles
			}
			book, err := lab.Logbook()
			if err != nil {
				return err
			}
			details := func(t reports.Terminal) { t.Line("In the lab as %s.", strings.Join(ids, ", ")) }
			return errors.Join(badFiles, a.pages().publish(lab, book, details, map[string][]string{"runs": ids}))
		},
	}
}
