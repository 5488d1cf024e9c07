package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/patch"
	"hdf5lab/phases"
	"hdf5lab/reports"
)

// storePatch writes the logbook's patch, if it has one, and removes the other patches that hdf5lab wrote earlier. It
// never replaces or removes a file of the user's that has the name of a patch.
func (p pages) storePatch(lab *phases.Lab, book *model.Logbook) (err error) {
	handed := book.Handed()
	for _, name := range patch.FileNames {
		path := filepath.Join(p.out.dir, name)
		_, statErr := os.Lstat(path)
		switch isOurs := patch.IsOwnFile(path); {
		case handed == nil || handed.File != name:
			if isOurs {
				err = errors.Join(err, os.Remove(path))
			}
		case statErr == nil && !isOurs:
			err = fmt.Errorf("%s is not a file that hdf5lab wrote, so it stays as it is; move it away, and `%s` writes "+
				"the patch", path, p.out.inLab("hdf5lab tune"))
		default:
			err = errors.Join(err, p.writeFile(path, lab.Sharing().Quoted(), func(w *bufio.Writer) error {
				_, err := w.WriteString(string(handed.Text))
				return err
			}))
		}
	}
	return err
}

func (a *app) verifyCommand() *cobra.Command {
	var options phases.RunOptions
	command := &cobra.Command{
		Use: "verify [-- CMD...]", Short: "Check your own edit against the first run, with one private run",
		Long: "Run the program as it is now, or CMD in its place, once and in private. Compare its output, its whole " +
			"run and its slow lines with those of the lab's first run. The exit status is 1 if the output differs.",
		Example: "  hdf5lab verify\n  hdf5lab verify -- python3 analyse.py repacked.h5",
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() == 0 {
				return cobra.MinimumNArgs(1)(cmd, args)
			}
			return cobra.NoArgs(cmd, args)
		},
	}
	command.RunE = func(cmd *cobra.Command, args []string) error {
		progress, err := a.beginMeasuring(cmd, &options)
		if err != nil {
			return err
		}
		lab, err := phases.Open(a.out.dir)
		if err != nil {
			return err
		}
		book, err := lab.Verify(cmd.Context(), append([]string(nil), args...), options)
		if progress.Close(); err != nil {
			return err
		}
		err = a.pages().publish(lab, book, func(reports.Terminal) {}, book.Verified)
		if err == nil && (book.Verified.Failed || book.Verified.Output == evidence.Different.String()) {
			return errReported
		}
		return err
	}
	command.Flags().BoolVar(&options.Yes, "yes", false, "run the program for real if it can have no private run")
	return command
}
