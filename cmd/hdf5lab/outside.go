package main

import (
	"errors"
	"io"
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

func (a *app) diagnoseCommand() *cobra.Command {
	var page string
	var redact bool
	command := &cobra.Command{
		Use:   "diagnose FILE...",
		Short: "Explain a trace, an HDF5 file, a Darshan log or another tool's output, with no lab",
		Args:  cobra.MinimumNArgs(1),
		Long: "Explain a trace of hdf5lab record, an HDF5 or netCDF-4 file, " + outsideFormats +
			".\nWith --json, one file gives an object and several give an array.",
		RunE: func(_ *cobra.Command, args []string) error {
			if redact && page == "" {
				return usertext.Errorf("--redact is for a page; add --html FILE.html")
			}
			if page != "" {
				if err := checkPage("--html", page); err != nil {
					return err
				}
			}
			diagnoses, book, badFiles := phases.Diagnose(args)
			if book == nil {
				return badFiles
			}
			var value any = diagnoses
			if len(diagnoses) == 1 && badFiles == nil {
				value = diagnoses[0]
			}
			printed := a.out.answer(value, func(t reports.Terminal) {
				for _, d := range diagnoses {
					t.Diagnosis(d)
					t.Line("")
				}
			})
			next, format := book.Next, diagnoses[0].Format
			if page == "" && (next == "" || format != explain.TraceFormat && format != explain.FileFormat) {
				next = "hdf5lab diagnose --html diagnosis.html " + usertext.ShellLine(args...)
			}
			return errors.Join(badFiles, printed, a.pages().finishDiagnosis(book, args, page, redact, next))
		},
	}
	command.Flags().StringVar(&page, "html", "", "also write a page with charts to this `file`")
	command.Flags().BoolVar(&redact, "redact", false, redactHelp)
	return command
}

// finishDiagnosis writes the page, if it has a name, and names the next command, if there is one.
func (p pages) finishDiagnosis(book *model.Logbook, files []string, page string, redact bool, next string) error {
	t := reports.NewTerminal(p.out.stdout)
	if p.out.json {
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
