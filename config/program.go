package config

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"hdf5lab/internal/base/usertext"
)

const programStarter = `# What to measure. Every section inherits [DEFAULT]; "hdf5lab help settings" lists every key.
# A knob that is not named stays as the program has it.

[DEFAULT]
command = %s
ranks = %s
directory = %s
scratch = %[3]s
repeats = 6

# The first run is your own, and is never undone. The later ones are private: they change none of your files.
# These lines of shell run in the program's directory, around each run:
# prepare = cp start.h5 state.h5
# cleanup = rm -f output.h5

# The HDF5 files that it writes must have the same content in every run. If they cannot, set one of:
# compare = /fields/* !/@date
# check = python3 validate.py
` + starterBatch + programStarterEnd

const programStarterEnd = `
[baseline]

# A section that no block of doit.md names is tested against the baseline in phase 3:
# [my-idea]
# chunk-cache = 256MiB

[search]
# goal = 2x                  ; or a time, a rate, or a share of the ceiling
# budget = 30m               ; or a number of runs
# effort = property          ; never change the layout of the files
`

// StarterFor returns a lab.ini for the user's program. The program starts in a directory that is relative to the lab,
// under the launcher if it has ranks, and with a file as its standard input unless stdin is "".
func StarterFor(argv []string, stdin string, ranks int64, directory string) (string, error) {
	ranksText := "none"
	if ranks != 0 {
		ranksText = decimal(ranks)
	}
	c, err := Default().WithAll(map[string]string{"directory": directory, "ranks": ranksText})
	if err != nil {
		return "", usertext.Join(err)
	}
	if all := strings.Join(argv, ""); !utf8.ValidString(all) || argv[0] == "" {
		return "", usertext.Errorf("the command has no name, or is not UTF-8 text; put it in a script, and name that")
	}
	var text string
	for _, command := range []string{usertext.ShellLine(argv...), asciiJSON(argv)} {
		if stdin != "" {
			command += " < " + usertext.ShellLine(stdin)
		}
		text = fmt.Sprintf(programStarter, command, c.Text("ranks"), c.Readable("directory"))
		if lab, err := ParseLab("", text); err == nil && slices.Equal(lab.Baseline.First().Program().Argv(), argv) {
			break
		}
	}
	return text, nil
}

// asciiJSON returns argv as JSON in plain ASCII, so that neither an editor nor the INI reader can alter it.
func asciiJSON(argv []string) string {
	data, _ := json.Marshal(argv) // strings always marshal
	var text strings.Builder
	for _, unit := range utf16.Encode([]rune(string(data))) {
		if unit < utf8.RuneSelf {
			text.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
	}
	return text.String()
}

const traceStarter = `# What to measure. Every section inherits [DEFAULT]; "hdf5lab help settings" lists every key.
# A knob that is not named stays as the program had it.

[DEFAULT]
trace = %s
ranks = %s
%sscratch = %s
repeats = 6
timeout = 1h
` + starterBatch + programStarterEnd

// StarterOfTrace returns a lab.ini for the replay that a case describes.
func StarterOfTrace(c Case) string {
	placement := ""
	if c.RanksPerNode > 0 {
		placement = c.Assignment("ranks-per-node") + "\n"
	}
	return fmt.Sprintf(traceStarter, c.Readable("trace"), c.Text("ranks"), placement, c.Readable("scratch"))
}
