package source

import (
	"path/filepath"
	"regexp"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/trace"
)

var (
	// A line with one of these may lead to any call of HDF5: a procedure that is not HDF5's, or netCDF.
	otherFortranCall = regexp.MustCompile(`(?i)^[^!]*(\bcall\s+([^h\s]|h[^5]|h5(lt|tb|ds|im))|\bnf(90)?_)`)
	fortranProgram   = regexp.MustCompile(`(?i)^\s*(end\s*)?program\b`)
	fortranGoesOn    = regexp.MustCompile(`^[^!]*&\s*(!.*)?$`)
	// plainFortran ends a construct, or makes a call of HDF5 that does nothing else.
	plainFortran = regexp.MustCompile(`(?i)^\s*(end\s*(program|subroutine|do|if)|` +
		`([^!]*\W)?call\s+h5\w(close|select|create_simple|flush))`)
	fortranCalls = map[trace.Activity]*regexp.Regexp{
		trace.Writing:   regexp.MustCompile(`(?i)^[^!]*\bcall\s+h5dwrite`),
		trace.Reading:   regexp.MustCompile(`(?i)^[^!]*\bcall\s+h5dread`),
		trace.Creating:  regexp.MustCompile(`(?i)^[^!]*\bcall\s+h5([adfg]create|awrite|dset_extent)`),
		trace.Finishing: regexp.MustCompile(`(?i)^[^!]*\bcall\s+h5(\wflush|fclose)`),
		trace.Opening:   regexp.MustCompile(`(?i)^[^!]*\bcall\s+h5\w(open|close)`),
	}
)

// fortranLine mends a line that holds no call of the kind. gfortran gives a call of a generic procedure the line of the
// construct around it: the call is then the last of its kind up to the line that the code goes on with. With
// optimisation it gives several calls the line of the last. The result is 0 for the code that starts a program.
func fortranLine(file string, line, nextLine int, activity trace.Activity) int {
	const limit, mostLinesBack = 16 << 20, 8
	kind := fortranCalls[activity]
	if !strings.HasPrefix(strings.ToLower(filepath.Ext(file)), ".f") {
		return line
	}
	text, _ := usertext.Read(file, limit) // without the source, the line stays
	lines := strings.Split("\n"+text, "\n")
	for line > 1 && line < len(lines) && fortranGoesOn.MatchString(lines[line-1]) {
		line-- // a statement has the number of its last line
	}
	switch {
	case line < 1 || line >= len(lines):
		return line
	case kind == nil && fortranProgram.MatchString(lines[line]):
		return 0
	case kind == nil || kind.MatchString(lines[line]) || otherFortranCall.MatchString(lines[line]):
		return line
	}
	for at := line - 1; at >= max(1, line-mostLinesBack) && plainFortran.MatchString(lines[line]); at-- {
		if kind.MatchString(lines[at]) {
			return at
		}
	}
	for at := min(nextLine, len(lines)-1); at > line; at-- {
		if kind.MatchString(lines[at]) {
			return at
		}
	}
	return line
}
