package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hdf5lab"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/usertext"
	"hdf5lab/phases"
	"hdf5lab/reports"
)

func (a *app) initCommand() *cobra.Command {
	starter := phases.Starter{Notebook: hdf5lab.Notebook}
	command := &cobra.Command{
		Use: "init [DIR]", Short: "Write a starter lab", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("ranks") && starter.Ranks < 1 {
				return usertext.Errorf("-n %d: give at least 1 rank", starter.Ranks)
			}
			if len(args) > 0 {
				a.dir = args[0]
			}
			written, err := phases.Init(a.dir, starter)
			if err != nil {
				return err
			}
			return a.answer(map[string][]string{"written": append([]string{}, written...)}, func(t reports.Terminal) {
				if len(written) == 0 {
					t.Line("The lab exists; nothing was changed.")
				} else {
					t.Line("Wrote %s.", strings.Join(written, " and "))
				}
				t.Next(a.inLab("hdf5lab run phase1"))
			})
		},
	}
	command.Flags().StringVar(&starter.From, "from", "", "take this hdf5-iotest INI `file` as the baseline")
	command.Flags().Int64VarP(&starter.Ranks, "ranks", "n", 0, "the number of ranks (default 2)")
	return command
}

// openOrStart opens the lab, and first writes the starter into a directory that has none.
func (a *app) openOrStart(starter phases.Starter) (*phases.Lab, error) {
	if !phases.Exists(a.dir) {
		starter.Notebook = hdf5lab.Notebook
		written, err := phases.Init(a.dir, starter)
		if err != nil {
			return nil, err
		}
		reports.NewTerminal(a.stderr).Line("Wrote the starter lab: %s.", strings.Join(written, " and "))
	}
	return phases.Open(a.dir)
}

func (a *app) runCommand() *cobra.Command {
	var options phases.RunOptions
	var dryRun bool
	command := &cobra.Command{
		Use: "run phase1|phase2|phase3|phase4|all|BLOCK", Short: "Run what is not yet done, and write the logbook", Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Target = strings.Join(args, " ")
			lab, err := a.openOrStart(phases.Starter{})
			if err != nil {
				return err
			}
			if dryRun {
				plan, err := lab.DryRun(cmd.Context(), options)
				return a.answerPlan(plan, err, "hdf5lab run "+options.Target)
			}
			progress := reports.NewProgress(a.stderr)
			options.Progress = progress
			book, blocks, err := lab.Run(cmd.Context(), options)
			progress.Close()
			if book == nil {
				return err
			}
			err = errors.Join(err, a.publish(lab, book, func(t reports.Terminal) { t.Blocks(blocks) }, book))
			if err == nil && slices.ContainsFunc(blocks, func(b outcome.Block) bool { return b.State == outcome.Failed }) {
				return errReported
			}
			return err
		},
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "list the launches, and start none")
	command.Flags().BoolVar(&options.Again, "again", false, "measure again what is already done")
	return command
}

func (a *app) answerPlan(plan outcome.Plan, err error, next string) error {
	if err != nil {
		return err
	}
	return a.answer(plan, func(t reports.Terminal) {
		t.Plan(plan)
		t.Next(a.inLab(next))
	})
}

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use: "check", Short: "Validate the lab, and list its cases, bytes and launches", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			lab, err := phases.Open(a.dir)
			if err != nil {
				return err
			}
			plan, err := lab.Check(cmd.Context())
			return a.answerPlan(plan, err, "hdf5lab run all")
		},
	}
}
