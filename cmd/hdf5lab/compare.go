package main

import (
	"github.com/spf13/cobra"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/logbook/regression"
	"hdf5lab/internal/safety/privacy"
	"hdf5lab/phases"
	"hdf5lab/reports"
)

func (a *app) compareCommand() *cobra.Command {
	var failOver, page string
	command := &cobra.Command{
		Use:   "compare A B",
		Short: "Compare two traces or two labs, as before and after a change",
		Long: "Compare two traces by line and dataset, or the cases of two labs. " +
			"The JSON of diagnose may stand for a trace.\n" +
			"Traces are judged on counts, which the load of the machine does not change. Labs are judged on time.",
		Args:    cobra.ExactArgs(2),
		Example: "  hdf5lab compare baseline.json trace --fail-over 10%",
	}
	command.RunE = func(cmd *cobra.Command, args []string) error {
		limit := -1.0
		if cmd.Flags().Changed("fail-over") {
			amount, _ := units.ParseAmount(failOver) // it reports 0% as invalid, but 0% is a valid limit
			if amount.Dimension != units.Share {
				return usertext.Errorf("--fail-over cannot be %s; give a share such as 10%%", usertext.Quote(failOver))
			}
			limit = amount.Value
		}
		if err := checkPage("--html", page); page != "" && err != nil {
			return err
		}
		comparison, err := phases.Compare(args[0], args[1], limit)
		if err == nil && page != "" && comparison.TraceChanges == nil {
			return usertext.Errorf("--html is for two traces; each lab has its own logbook")
		} else if err == nil && page != "" {
			quoted := append(privacy.Contents(args[0]), privacy.Contents(args[1])...)
			err = a.pages().writePage(page, regression.Page(comparison, args[0], args[1]), nil, quoted)
		}
		if err != nil {
			return err
		}
		err = a.out.answer(comparison, func(t reports.Terminal) {
			if t.Comparison(comparison); page != "" {
				t.Line("Page: %s", page)
			} else if comparison.TraceChanges == nil {
				t.Next("hdf5lab -C " + usertext.ShellLine(args[1]) + " status")
			}
		})
		if err == nil && comparison.Regressions > 0 {
			return errReported
		}
		return err
	}
	command.Flags().StringVar(&failOver, "fail-over", "",
		"exit 1 if a count of B has grown by more than this `share`; for labs, if a case is surely that much slower")
	command.Flags().StringVar(&page, "html", "", "also write a page to this `file`")
	return command
}
