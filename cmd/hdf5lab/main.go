// Command hdf5lab runs the HDF5 tuning logbook.
// It holds flags, wiring and exit statuses, and links neither MPI nor HDF5.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/base/version"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/phases"
	"hdf5lab/reports"
)

const (
	statusFailed   = 1
	statusBadInput = 2
)

// errReported is a failure that the command has already described.
var errReported = errors.New("failed")

// An app is the state that all commands share.
type app struct {
	out output
	// parsed is set once the command line is known to be good.
	parsed   bool
	watchdog watchdog
}

func main() {
	// If the caller ignores SIGHUP, as nohup does, it stays ignored for the programs that hdf5lab starts.
	handled := slices.DeleteFunc([]os.Signal{syscall.SIGHUP}, signal.Ignored)
	ctx, stop := signal.NotifyContext(context.Background(), append(handled, os.Interrupt, syscall.SIGTERM)...)
	a := &app{out: output{stdout: os.Stdout, stderr: os.Stderr}}
	go a.watchdog.watch(ctx, stop, reports.NewTerminal(a.out.stderr))
	os.Exit(a.status(a.root().ExecuteContext(ctx)))
}

func (a *app) status(err error) int {
	errs := reports.NewTerminal(a.out.stderr)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return statusFailed
	case !a.parsed:
		errs.Line("hdf5lab: %v\nSee `hdf5lab help`.", err)
		return statusBadInput
	case errors.As(err, new(usertext.Problems)):
		errs.Line("%v", err)
		return statusBadInput
	}
	errs.Line("hdf5lab: %v", err)
	return statusFailed
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "hdf5lab",
		Short: "Find out why HDF5 I/O is slow, and prove a fix",
		Long: "hdf5lab finds the lines that make a program's HDF5 or netCDF-4 I/O slow, and hands over a patch that has " +
			"been run.\nStart with `hdf5lab tune -- python3 script.py`, where the program runs.",
		Version: version.Version, SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: a.prepare,
	}
	root.PersistentFlags().StringVarP(&a.out.dir, "lab", "C", ".", "the lab's `directory`")
	root.PersistentFlags().BoolVar(&a.out.json, "json", false, "print one JSON value on stdout")
	root.AddCommand(a.initCommand(), a.runCommand(), a.checkCommand(), a.statusCommand(), a.reportCommand(),
		a.exportCommand(), a.doctorCommand(), a.diagnoseCommand(), a.importCommand(), a.tryCommand(),
		a.tuneCommand(), a.verifyCommand(), a.recordCommand(), a.replayCommand(), a.dumpCommand(), a.linkFlagsCommand(),
		a.execCommand(), a.submitCommand(), a.compareCommand(), a.generateCommand(), a.recoverCommand(),
		a.attachedCommand())
	root.SetHelpCommand(a.helpCommand())
	root.SetOut(a.out.stdout)
	root.SetErr(a.out.stderr)
	return root
}

// prepare runs before every command. If an earlier hdf5lab was killed during a real run, it hands back the earlier
// copies of the user's files.
func (a *app) prepare(cmd *cobra.Command, _ []string) error {
	a.parsed = true
	a.watchdog.inRun.Store(true)
	defer a.watchdog.inRun.Store(false)
	note := func(text string) { a.out.warn("%s", text) }
	handBack := runner.Recover
	if cmd.Name() == "recover" {
		handBack = runner.RecoverAfterKill
	}
	err := handBack(cmd.Context(), a.out.dir, note)
	// Only these commands mention leftover copies. The others may be started once for each rank, or have no lab.
	labCommands := []string{"init", "check", "run", "try", "tune", "verify", "status", "report", "submit"}
	if slices.Contains(labCommands, cmd.Name()) {
		for _, text := range phases.CopiesNotes(a.out.dir) {
			note(text)
		}
	}
	return err
}

// recoverCommand has an empty body, since prepare does the recovery before every command.
func (a *app) recoverCommand() *cobra.Command {
	return &cobra.Command{
		Use: "recover", Short: "Hand back the earlier copies of a run whose hdf5lab was killed", Hidden: true,
		Run: func(*cobra.Command, []string) {},
	}
}
