package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/phases"
)

// addConsentFlags adds --max-runs and --yes, which limit or allow the starts of the user's program.
func addConsentFlags(command *cobra.Command, options *phases.RunOptions) {
	command.Flags().IntVar(&options.MaxRuns, "max-runs", 0, "start the program at most this many `times`")
	command.Flags().BoolVar(&options.Yes, "yes", false,
		"start the program as often as is needed, and for real where it can have no private run")
}

// beginMeasuring completes the options of a command that may start the user's program.
func (a *app) beginMeasuring(command *cobra.Command, options *phases.RunOptions) (progress, error) {
	shown := a.newProgress()
	if command.Flags().Changed("max-runs") && options.MaxRuns < 1 {
		return shown, usertext.Errorf("--max-runs %d: allow at least 1, or use tune --trace, which starts no program",
			options.MaxRuns)
	}
	options.Progress = shown
	self, err := os.Executable()
	if lab, labErr := filepath.Abs(a.out.dir); err == nil && labErr == nil {
		options.Recover = []string{self, "-C", lab, "recover"}
	}
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) {
		options.Ask = func(what string) bool {
			shown.Note(what)
			fmt.Fprint(a.out.stderr, "Go on? [y/N] ")
			answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // the end of the input is a no
			return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
		}
	}
	return shown, nil
}
