package main

import (
	"github.com/spf13/cobra"

	"hdf5lab/config"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/reports"
)

func (a *app) helpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "help [COMMAND|KEY|settings]", Short: "Explain a command or a setting", Args: cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if command, rest, err := cmd.Root().Find(args); err == nil && len(rest) == 0 {
				command.InitDefaultHelpFlag()
				return command.Help()
			}
			t := reports.NewTerminal(a.out.stdout)
			if args[0] == "settings" {
				t.Settings()
				t.Next("hdf5lab help KEY")
				return nil
			}
			setting, err := config.Lookup(args[0])
			if err == nil {
				t.Setting(setting)
			}
			return usertext.Join(err)
		},
	}
}
