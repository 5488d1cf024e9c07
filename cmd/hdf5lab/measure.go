package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/phases"
	"hdf5lab/reports"
)

// workloadFlags adds the flag -n. The function that it returns stores the command after -- in starter,
// and returns the arguments before --, of which it accepts no more than most.
func workloadFlags(command *cobra.Command, starter *phases.Starter, most int) func(args []string) ([]string, error) {
	command.Flags().Int64VarP(&starter.Ranks, "ranks", "n", 0,
		"the number of ranks; without it, a program starts with no launcher")
	return func(args []string) ([]string, error) {
		if dash := command.ArgsLenAtDash(); dash >= 0 {
			args, starter.Command = args[:dash], args[dash:]
			starter.Stdin = redirectedInput()
			if len(starter.Command) == 0 {
				return nil, usertext.Errorf("no command follows --; give the program and its arguments")
			}
		}
		if len(args) > most {
			return nil, usertext.Errorf("cannot read %s; put -- in front of a program, as in `hdf5lab %s -- ./my_simulation`",
				usertext.Quote(args[most]), command.Name())
		}
		if command.Flags().Changed("ranks") && starter.Ranks < 1 {
			return nil, usertext.Errorf("-n %d: give at least 1 rank", starter.Ranks)
		}
		return args, nil
	}
}

// checkLaunchable refuses a command with the argument ":" under a launcher, since mpiexec ends the command there.
func checkLaunchable(starter phases.Starter) error {
	if starter.Ranks > 0 && slices.Contains(starter.Command, ":") {
		return usertext.Errorf("mpiexec would take the argument : for the start of another program; " +
			"put the command in a script, and name that")
	}
	return nil
}

// redirectedInput returns the file in `hdf5lab tune -- ./simulation < FILE`, or "". It ignores a file that is partly
// read already, since that is the script of the calling shell.
func redirectedInput() string {
	path, _ := os.Readlink("/proc/self/fd/0") // without it there is no file to name
	info, err := os.Stat(path)
	if position, _ := os.Stdin.Seek(0, io.SeekCurrent); err != nil || !info.Mode().IsRegular() || position != 0 {
		return ""
	}
	return path
}

func (a *app) initCommand() *cobra.Command {
	var starter phases.Starter
	command := &cobra.Command{
		Use: "init [DIR] [-- CMD...]", Short: "Write a starter lab, for the benchmark, your own program or a trace",
	}
	workload := workloadFlags(command, &starter, 1)
	command.RunE = func(_ *cobra.Command, args []string) error {
		args, err := workload(args)
		if err != nil {
			return err
		}
		if len(args) > 0 {
			a.out.dir = args[0]
		}
		written, err := phases.Init(a.out.dir, starter)
		if err != nil {
			return err
		}
		return a.out.answer(map[string][]string{"written": append([]string{}, written...)}, func(t reports.Terminal) {
			if len(written) == 0 {
				t.Line("The lab exists; nothing was changed.")
			} else {
				t.Line("Wrote %s.", strings.Join(written, " and "))
			}
			if starter.Command != nil || starter.Trace != "" {
				t.Next(a.out.inLab("hdf5lab tune"))
			} else {
				t.Next(a.out.inLab("hdf5lab run phase1"))
			}
		})
	}
	command.Flags().StringVar(&starter.Trace, "trace", "", "measure replays of the trace in this `directory`")
	command.Flags().StringVar(&starter.From, "from", "", "take this hdf5-iotest INI `file` as the baseline")
	return command
}

// openOrStart opens the lab. If the directory has no lab, it first writes the starter files.
func (a *app) openOrStart(starter phases.Starter) (*phases.Lab, error) {
	if !phases.Exists(a.out.dir) || starter.Command != nil || starter.Ranks > 0 || starter.Trace != "" {
		written, err := phases.Init(a.out.dir, starter)
		if err != nil {
			return nil, err
		}
		if len(written) > 0 {
			reports.NewTerminal(a.out.stderr).Line("Wrote the starter lab: %s.", strings.Join(written, " and "))
		}
	}
	return phases.Open(a.out.dir)
}

// targets are offered by shell completion. The name of a block is also a valid target.
var targets = []string{"all", "phase1", "phase2", "phase3", "phase4"}

func (a *app) runCommand() *cobra.Command {
	var options phases.RunOptions
	var dryRun bool
	command := &cobra.Command{
		Use: "run phase1|phase2|phase3|phase4|all|BLOCK", Short: "Run what is not yet done, and write the logbook",
		Args: cobra.MinimumNArgs(1), ValidArgs: targets,
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Target = strings.Join(args, " ")
			progress, err := a.beginMeasuring(cmd, &options)
			if err != nil {
				return err
			}
			lab, err := a.openOrStart(phases.Starter{})
			if err != nil {
				return err
			}
			if dryRun {
				plan, err := lab.DryRun(cmd.Context(), options)
				return a.out.answerPlan(plan, err, "hdf5lab run "+options.Target+flagsOfPlan(options))
			}
			book, blocks, err := lab.Run(cmd.Context(), options)
			progress.Close()
			if book == nil {
				return err
			}
			err = errors.Join(err, a.pages().publish(lab, book, func(t reports.Terminal) { t.Blocks(blocks) }, book))
			if err == nil && slices.ContainsFunc(blocks, func(b model.Block) bool { return b.State == model.Failed }) {
				return errReported
			}
			return err
		},
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "list the launches, and start none")
	command.Flags().BoolVar(&options.Again, "again", false, "measure again what is already done")
	addConsentFlags(command, &options)
	return command
}

func (o *output) answerPlan(plan model.Plan, err error, next string) error {
	if err != nil {
		return err
	}
	return o.answer(plan, func(t reports.Terminal) {
		t.Plan(plan)
		t.Next(o.inLab(next))
	})
}

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use: "check", Short: "Validate the lab, and list its cases, bytes and launches", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			lab, err := phases.Open(a.out.dir)
			if err != nil {
				return err
			}
			plan, err := lab.Check(cmd.Context())
			return a.out.answerPlan(plan, err, "hdf5lab run all")
		},
	}
}

// flagsOfPlan repeats the flags that change a plan, so that the command after a dry run does what that has shown.
func flagsOfPlan(options phases.RunOptions) (flags string) {
	if options.Again {
		flags += " --again"
	}
	if options.MaxRuns > 0 {
		flags += fmt.Sprint(" --max-runs ", options.MaxRuns)
	}
	return flags
}
