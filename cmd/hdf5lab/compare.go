package main

import (
	"github.com/spf13/cobra"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/phases"
	"hdf5lab/reports"
)

func (a *app) compareCommand() *cobra.Command {
	var failOver string
	command := &cobra.Command{
		Use:     "compare LAB_A LAB_B",
		Short:   "Compare the cases of two labs, as before and after an upgrade",
		Args:    cobra.ExactArgs(2),
		Example: "  hdf5lab compare before after --fail-over 10%",
		RunE: func(cmd *cobra.Command, args []string) error {
			limit := -1.0
			if cmd.Flags().Changed("fail-over") {
				amount, _ := units.ParseAmount(failOver) // only its kind matters, since 0% is a limit too
				if amount.Dimension != units.Share {
					return usertext.Errorf("--fail-over cannot be %s; give a share such as 10%%", usertext.Quote(failOver))
				}
				limit = amount.Value
			}
			comparison, err := phases.Compare(args[0], args[1], limit)
			if err != nil {
				return err
			}
			err = a.out.answer(comparison, func(t reports.Terminal) {
				t.Comparison(comparison)
				t.Next("hdf5lab -C " + usertext.ShellLine(args[1]) + " status")
			})
			if err == nil && comparison.Regressions > 0 {
				return errReported
			}
			return err
		},
	}
	command.Flags().StringVar(&failOver, "fail-over", "",
		"exit 1 if a case of B is surely slower, and by more than this `share`, or failed")
	return command
}
