package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
	"hdf5lab/phases"
	"hdf5lab/reports"
)

func (a *app) tryCommand() *cobra.Command {
	var options phases.RunOptions
	command := &cobra.Command{
		Use: "try KEY=VALUE...", Short: "Test one hypothesis against the baseline", Args: cobra.MinimumNArgs(1),
		Example: "  hdf5lab try layout=chunked chunk=tile",
		RunE: func(cmd *cobra.Command, args []string) error {
			progress, err := a.beginMeasuring(cmd, &options)
			if err != nil {
				return err
			}
			lab, err := phases.Open(a.out.dir)
			if err != nil {
				return err
			}
			book, tested, err := lab.Try(cmd.Context(), args, options)
			progress.Close()
			if tested == nil {
				return errors.Join(err, a.pages().writeLogbook(lab, book))
			}
			err = a.pages().publish(lab, book, func(t reports.Terminal) {
				t.Tested(strings.Join(args, " "), withoutCaveats(*tested, book))
			}, tested)
			if err == nil && (tested.Verdict == compare.Failed || tested.Verdict == compare.Unsafe) {
				return errReported
			}
			return err
		},
	}
	addConsentFlags(command, &options)
	return command
}

func (a *app) tuneCommand() *cobra.Command {
	var options phases.RunOptions
	var starter phases.Starter
	command := &cobra.Command{
		Use: "tune [-- CMD...]", Short: "Find the slow lines, try their cures, and hand over a patch that has been run",
		Example: "  hdf5lab tune -n 4 -- ./my_simulation input.nml\n  hdf5lab tune -- python3 analyse.py",
	}
	workload := workloadFlags(command, &starter, 0)
	dryRun := command.Flags().Bool("dry-run", false, "say what it would cost, and start nothing")
	command.RunE = func(cmd *cobra.Command, args []string) error {
		if _, err := workload(args); err != nil {
			return err
		}
		progress, err := a.beginMeasuring(cmd, &options)
		if err != nil {
			return err
		}
		lab, err := a.openOrStart(starter)
		if err != nil {
			return err
		}
		if *dryRun {
			plan, err := lab.TuneDryRun(cmd.Context(), options)
			return a.out.answerPlan(plan, err, "hdf5lab tune"+flagsOfPlan(options))
		}
		book, tuned, err := lab.Tune(cmd.Context(), options)
		progress.Close()
		if tuned == nil {
			return errors.Join(err, a.pages().writeLogbook(lab, book))
		}
		return a.pages().publish(lab, book, func(t reports.Terminal) {
			if book.WholeRun == nil {
				t.Tested(wording.Stopped(*tuned), withoutCaveats(tuned.Tested, book))
			} else {
				t.Warnings(withoutCaveats(model.Tested{Warnings: tuned.Notices}, book).Warnings)
			}
		}, tuned)
	}
	addConsentFlags(command, &options)
	command.Flags().BoolVar(&options.NoSample, "no-sample", false, "keep none of the program's data or source in the lab")
	command.Flags().StringVar(&starter.Trace, "trace", "",
		"tune on the trace in this `directory`; the program never starts")
	command.Flags().BoolVar(&options.Again, "again", false, "start over with a new first run, which is real")
	return command
}

// withoutCaveats drops the warnings that the overview below them will give.
func withoutCaveats(tested model.Tested, book *model.Logbook) model.Tested {
	tested.Warnings = slices.DeleteFunc(slices.Clone(tested.Warnings), func(warning string) bool {
		return slices.Contains(book.Caveats, warning)
	})
	return tested
}

func (a *app) execCommand() *cobra.Command {
	var starter phases.Starter
	command := &cobra.Command{
		Use: "exec -- CMD...", Short: "Run a program under the lab's confirmed settings",
		Long: "Run a program under the lab's confirmed settings, as far as they are safe for any input. " +
			"Nothing is measured or recorded, and the exit status is the program's.",
		Example: "  hdf5lab exec -n 4 -- ./my_simulation\n  srun hdf5lab -C lab exec -- ./my_simulation",
	}
	workload := workloadFlags(command, &starter, 0)
	force := command.Flags().Bool("force", false, "also apply the settings that are safe only for the measured input")
	command.RunE = func(cmd *cobra.Command, args []string) error {
		if _, err := workload(args); err != nil || starter.Command == nil {
			return cmp.Or(err, usertext.Errorf("give the program after --, as in `hdf5lab exec -- ./my_simulation`"))
		}
		lab, err := phases.Open(a.out.dir)
		if err = cmp.Or(err, checkLaunchable(starter)); err != nil {
			return err
		}
		return lab.Exec(cmd.Context(), starter.Command, starter.Ranks, *force, a.out.note)
	}
	return command
}
