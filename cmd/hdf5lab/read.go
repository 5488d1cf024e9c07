package main

import (
	"strings"

	"github.com/spf13/cobra"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/phases"
	"hdf5lab/reports"
)

func openLogbook(dir string) (*phases.Lab, *model.Logbook, error) {
	lab, err := phases.Open(dir)
	if err != nil {
		return nil, nil, err
	}
	book, err := lab.Logbook()
	return lab, book, err
}

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Show each block's state and the answer so far", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			lab, book, err := openLogbook(a.out.dir)
			if err != nil {
				return err
			}
			book.MeasuredOn = lab.MeasuredOn()
			if book.MeasuredOn != "" {
				book.Caveats = append(book.Caveats, "hdf5lab is still measuring in this lab, on "+book.MeasuredOn+".")
				book.Next = "hdf5lab status"
			}
			return a.out.answer(book, func(t reports.Terminal) {
				t.Blocks(book.Blocks)
				t.Overview(book.Overview)
				t.Next(a.out.inLab(book.Next))
			})
		},
	}
}

func (a *app) reportCommand() *cobra.Command {
	var redact bool
	var page string
	command := &cobra.Command{
		Use: "report", Short: "Write the logbook again from the recorded runs", Args: cobra.NoArgs,
		Example: "  hdf5lab report --redact --output to-send.html",
		RunE: func(*cobra.Command, []string) error {
			lab, book, err := openLogbook(a.out.dir)
			if err != nil {
				return err
			}
			if page == "" {
				page, err = a.pages().logbookPath()
			} else {
				err = checkPage("--output", page)
			}
			if err != nil {
				return err
			}
			a.pages().unseal(lab)
			evidence, quoted, next := lab.Evidence(), lab.Sharing().Quoted(), book.Next
			if redact {
				book, evidence = lab.Sharing().Redact(book, evidence)
				quoted = nil
			}
			if err := a.pages().writePage(page, book, evidence, quoted); err != nil {
				return err
			}
			return a.out.answer(map[string]string{"logbook": page}, func(t reports.Terminal) {
				t.Overview(book.Overview)
				t.Line("Logbook: %s", page)
				if redact {
					t.Line(redactedNote)
				}
				t.Next(a.out.inLab(next))
			})
		},
	}
	command.Flags().BoolVar(&redact, "redact", false, redactHelp)
	command.Flags().StringVarP(&page, "output", "o", "",
		"write this `file` instead of logbook.html, which the next run replaces")
	return command
}

func (a *app) exportCommand() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use: "export", Short: "Print every run with its settings and metrics", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			format = strings.ToLower(format)
			if a.out.json && !cmd.Flags().Changed("format") {
				format = "json"
			}
			if format != "json" && (format != "csv" || a.out.json) {
				return usertext.Errorf("--format %s: give csv or json, and csv without --json", format)
			}
			runs, damaged, err := phases.Export(a.out.dir)
			if err != nil {
				return err
			}
			for _, message := range damaged {
				reports.NewTerminal(a.out.stderr).Line("%s", message)
			}
			if format == "json" {
				return reports.JSON(a.out.stdout, runs)
			}
			return reports.CSV(a.out.stdout, runs)
		},
	}
	command.Flags().StringVar(&format, "format", "csv", "csv or json")
	return command
}

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor [script|mpi|benchmark]", Short: "Describe the environment, and check that it serves what you want to do",
		Long: "Describe the Python, the HDF5 and the MPI on PATH, and check a script, an MPI job or the benchmark.\n" +
			"The status is 1 if that is not ready. By default it is what the lab measures, or else a script.",
		Args: cobra.MaximumNArgs(1), ValidArgs: phases.Uses(),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.watchdog.inRun.Store(true) // the launch has files to remove
			checkup, err := phases.Doctor(cmd.Context(), a.out.dir, strings.Join(args, ""))
			if err != nil {
				return err
			}
			err = a.out.answer(checkup, func(t reports.Terminal) {
				t.Checkup(checkup)
				if len(checkup.Problems) == 0 {
					t.Next(a.out.inLab(checkup.Next))
				}
			})
			if err == nil && len(checkup.Problems) > 0 {
				return errReported
			}
			return err
		},
	}
}
