package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/standalone"
	"hdf5lab/internal/native"
	"hdf5lab/phases"
	"hdf5lab/reports"
)

func (a *app) recordCommand() *cobra.Command {
	var starter phases.Starter
	recording := standalone.Recording{Note: a.out.note}
	command := &cobra.Command{
		Use: "record -- CMD...", Short: "Run a program once, as it is, and keep a trace of its HDF5 calls",
		Long: "Run a program once, as it is, and keep a trace of its HDF5 calls. It needs no lab.\n" +
			"Input, output, signals and the exit status are the program's. The trace holds a sample of the data.",
		Example: "  hdf5lab record -- python3 analyse.py\n  srun hdf5lab record -o trace -- ./my_simulation",
	}
	workload := workloadFlags(command, &starter, 0)
	command.RunE = func(cmd *cobra.Command, args []string) error {
		if _, err := workload(args); err != nil || starter.Command == nil {
			return cmp.Or(err, usertext.Errorf("give the program after --, as in `hdf5lab record -- ./my_simulation`"))
		}
		if err := checkLaunchable(starter); err != nil {
			return err
		}
		recording.Command, recording.Ranks = starter.Command, starter.Ranks
		a.watchdog.disabled.Store(true)
		return standalone.Record(cmd.Context(), recording)
	}
	command.Flags().StringVarP(&recording.Dir, "output", "o", "hdf5lab-trace", "the `directory` for the trace")
	command.Flags().BoolVar(&recording.NoSample, "no-sample", false, "keep none of the program's data")
	return command
}

func (a *app) replayCommand() *cobra.Command {
	replaying := standalone.Replaying{Busy: a.watchdog.inRun.Store}
	command := &cobra.Command{
		Use: "replay TRACE [KEY=VALUE...]", Short: "Make the calls of a trace again, without the computing",
		Example: "  hdf5lab replay hdf5lab-trace chunk-cache=64MiB", Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			replaying.Trace, replaying.Changes = args[0], args[1:]
			replayed, err := standalone.Replay(cmd.Context(), replaying)
			if err != nil {
				return err
			}
			return a.out.answer(replayed, func(t reports.Terminal) {
				t.Replayed(replayed)
				t.Next("hdf5lab tune --trace " + usertext.ShellLine(args[0]))
			})
		},
	}
	command.Flags().StringVar(&replaying.Keep, "keep", "", "leave the replay's files in this `directory`")
	command.Flags().StringVar(&replaying.Record, "record", "", "leave the trace of the replay in this `directory`")
	return command
}

func (a *app) linkFlagsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "link-flags [DIR]", Short: "Print the flags with which a program that has a static HDF5 can be recorded",
		Long: "Print the flags with which a program that has a static HDF5 can be recorded and tuned. They name a file of " +
			"options, which is kept in DIR or in the cache.\nThe program then runs as before, also where there is no hdf5lab.",
		Example: "  h5pcc -g -o simulation simulation.c $(hdf5lab link-flags)", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			binaries, err := runner.NativeBinaries(cmd.Context())
			if err == nil && len(args) == 0 {
				args = make([]string, 1)
				args[0], err = native.CacheDir()
			}
			if err != nil {
				return err
			}
			flags, err := binaries.LinkFlags(args[0])
			if err != nil {
				return err
			}
			return a.out.answer(map[string][]string{"flags": {flags}}, func(reports.Terminal) {
				fmt.Fprintln(a.out.stdout, flags)
			})
		},
	}
}
