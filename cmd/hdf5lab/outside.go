package main

import (
	"errors"
	"io"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"hdf5lab/internal/explain"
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
			if page != "" || redact {
				if err := checkPageName("--html", page); err != nil {
					return err
				}
			}
			diagnoses, book, badFiles := phases.Diagnose(args)
			if book == nil {
				return badFiles
			}
			if redact {
				phases.RedactDiagnoses(book)
			}
			if page != "" {
				if err := a.writeWhole(page, func(w io.Writer) error { return reports.HTML(w, book, nil) }); err != nil {
					return errors.Join(badFiles, err)
				}
			}
			var value any = diagnoses
			if len(diagnoses) == 1 && badFiles == nil {
				value = diagnoses[0]
			}
			return errors.Join(badFiles, a.answer(value, func(t reports.Terminal) {
				for _, d := range diagnoses {
					t.Diagnosis(d)
					t.Line("")
				}
				switch {
				case page == "" && diagnoses[0].Format == explain.TraceFormat:
					t.Next("hdf5lab tune --trace " + shellquote.Join(diagnoses[0].File))
				case page == "" && diagnoses[0].Format == explain.FileFormat:
					t.Next("hdf5lab tune -- PROGRAM")
				case page == "":
					t.Next("hdf5lab diagnose --html diagnosis.html " + shellquote.Join(args...))
				default:
					t.Line("Page: %s", page)
					t.Next("hdf5lab tune -n RANKS -- PROGRAM")
				}
			}))
		},
	}
	command.Flags().StringVar(&page, "html", "", "also write a page with charts to this `file`")
	command.Flags().BoolVar(&redact, "redact", false, "leave paths and the files' names out of the page")
	return command
}

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use: "import FILE...", Short: "Add a Darshan log or another tool's output to the lab", Args: cobra.MinimumNArgs(1),
		Long: "Add to the lab " + outsideFormats + ".\nThe notebook's imports block shows them.",
		RunE: func(cmd *cobra.Command, args []string) error {
			lab, err := phases.Open(a.dir)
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
			return errors.Join(badFiles, a.publish(lab, book, details, map[string][]string{"runs": ids}))
		},
	}
}
