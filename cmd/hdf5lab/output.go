package main

import (
	"io"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/standalone"
	"hdf5lab/reports"
)

// output is how a command answers. It holds the two flags that all commands have, since both shape the answer.
type output struct {
	dir            string
	json           bool
	stdout, stderr io.Writer
}

// answer prints a command's result: the value under --json, and otherwise what forPeople prints.
func (o *output) answer(value any, forPeople func(reports.Terminal)) error {
	if o.json {
		return reports.JSON(o.stdout, value)
	}
	forPeople(reports.NewTerminal(o.stdout))
	return nil
}

// inLab adds -C to a suggested hdf5lab command, so that it works from the user's current directory.
func (o *output) inLab(command string) string {
	if rest, ours := strings.CutPrefix(command, "hdf5lab "); ours && o.dir != "." {
		return "hdf5lab -C " + usertext.ShellLine(o.dir) + " " + rest
	}
	if strings.HasPrefix(command, "patch ") && o.dir != "." {
		return "(cd " + usertext.ShellLine(o.dir) + " && " + command + ")"
	}
	return command
}

// warn prints a line on stderr, under the command's name.
func (o *output) warn(format string, args ...any) {
	reports.NewTerminal(o.stderr).Line("hdf5lab: "+format, args...)
}

// note prints a warning while the user's program owns the output. Under a launcher, only rank 0 prints it.
func (o *output) note(text string) {
	if standalone.LauncherRank() == 0 {
		o.warn("%s", text)
	}
}
