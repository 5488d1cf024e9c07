package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"hdf5lab/phases"
	"hdf5lab/reports"
)

func (a *app) submitCommand() *cobra.Command {
	var dryRun, yes bool
	command := &cobra.Command{
		Use: "submit phase1|phase2|phase3|phase4|all|BLOCK", Short: "Run in a Slurm batch job",
		Args: cobra.MinimumNArgs(1), ValidArgs: targets,
		Long: "Submit a batch script that wraps `hdf5lab run`. " +
			"account, partition, nodes, time and sbatch in lab.ini say what it asks for.\n" +
			"The job stops before its time limit, and submitting again goes on from there.",
		RunE: func(cmd *cobra.Command, args []string) error {
			lab, err := a.openOrStart(phases.Starter{})
			if err != nil {
				return err
			}
			submission, err := lab.Submit(cmd.Context(), strings.Join(args, " "), dryRun, yes)
			if err != nil {
				return err
			}
			return a.out.answer(submission, func(t reports.Terminal) {
				if dryRun {
					fmt.Fprint(a.out.stdout, submission.Script)
					return
				}
				t.Line("Submitted job %s. Its output goes to %s.", submission.Job, filepath.Join(a.out.dir, submission.Log))
				t.Next(a.out.inLab("hdf5lab status"))
			})
		},
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "print the script, and submit nothing")
	command.Flags().BoolVar(&yes, "yes", false, "give the job's hdf5lab run its --yes")
	return command
}
