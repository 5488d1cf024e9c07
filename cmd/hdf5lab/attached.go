package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"hdf5lab/internal/lab/standalone"
	"hdf5lab/phases"
	"hdf5lab/reports"
)

// attachedCommand is for the Python package, which records a cell or a test in its own process. It speaks JSON.
func (a *app) attachedCommand() *cobra.Command {
	subcommand := func(name string, finish func(*cobra.Command, string, standalone.Attached) (any, error)) *cobra.Command {
		return &cobra.Command{
			Use:  name + " TRACE",
			Args: cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error {
				var run standalone.Attached
				if err := json.NewDecoder(cmd.InOrStdin()).Decode(&run); err != nil {
					return err
				}
				answer, err := finish(cmd, args[0], run)
				if err != nil {
					return err
				}
				return reports.JSON(a.out.stdout, answer)
			},
		}
	}
	command := &cobra.Command{
		Use:    "attached",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			attachment, err := standalone.Attach(cmd.Context())
			if err != nil {
				return err
			}
			return reports.JSON(a.out.stdout, attachment)
		},
	}
	command.AddCommand(
		subcommand("test", func(_ *cobra.Command, dir string, run standalone.Attached) (any, error) {
			t, err := run.Finish(dir)
			return map[string]bool{"has_calls": t != nil && len(t.Processes) > 0}, err
		}),
		subcommand("cell", func(cmd *cobra.Command, dir string, run standalone.Attached) (any, error) {
			report, err := phases.ExplainCell(cmd.Context(), dir, run)
			if err != nil {
				return nil, err
			}
			return reports.Cell(report)
		}))
	return command
}
