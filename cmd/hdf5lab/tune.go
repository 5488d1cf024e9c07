package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/units"
	"hdf5lab/phases"
	"hdf5lab/reports"
)

func (a *app) tryCommand() *cobra.Command {
	return &cobra.Command{
		Use: "try KEY=VALUE...", Short: "Test one hypothesis against the baseline", Args: cobra.MinimumNArgs(1),
		Example: "  hdf5lab try layout=chunked chunk=tile",
		RunE: func(cmd *cobra.Command, args []string) error {
			lab, err := phases.Open(a.dir)
			if err != nil {
				return err
			}
			progress := reports.NewProgress(a.stderr)
			book, tested, err := lab.Try(cmd.Context(), args, progress)
			if progress.Close(); tested == nil {
				return errors.Join(err, a.writeLogbook(lab, book))
			}
			err = a.publish(lab, book, func(t reports.Terminal) { t.Tested(strings.Join(args, " "), *tested) }, tested)
			if err == nil && (tested.Verdict == outcome.Crashed || tested.Verdict == outcome.Unsafe) {
				return errReported
			}
			return err
		},
	}
}

func (a *app) tuneCommand() *cobra.Command {
	var options phases.RunOptions
	command := &cobra.Command{
		Use: "tune", Short: "Diagnose, search for the best settings, and confirm them", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			lab, err := a.openOrStart(phases.Starter{})
			if err != nil {
				return err
			}
			progress := reports.NewProgress(a.stderr)
			options.Progress = progress
			book, tuned, err := lab.Tune(cmd.Context(), options)
			if progress.Close(); tuned == nil {
				return errors.Join(err, a.writeLogbook(lab, book))
			}
			return a.publish(lab, book, func(t reports.Terminal) {
				t.Tested("The search stopped after "+units.Plural(tuned.Candidates, "candidate")+" ("+tuned.Stopped+")", tuned.Tested)
			}, tuned)
		},
	}
	command.Flags().BoolVar(&options.Again, "again", false, "start over, and measure everything again")
	return command
}
