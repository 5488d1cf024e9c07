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
	// The code that starts a program has one of these lines.
	fortranProgram      = regexp.MustCompile(`(?i)^\s*(end\s*program|program|use|implicit)\b`)
	fortranGoesOn       = regexp.MustCompile(`^[^!]*&\s*(!.*)?$`)
	fortranEnd          = regexp.MustCompile(`(?i)^\s*end\s*(program|subroutine|function|do|if|$)`)
	fortranProcedureEnd = regexp.MustCompile(`(?i)^\s*(end\s*(program|subroutine|function|$)|contains\b)`)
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

// fortranLine corrects a line number from gfortran, if that line holds no call of the expected kind. gfortran gives a
// call of a generic procedure the line of the construct around it: the real call is then the last one of its kind up to
// nextLine. With optimisation it gives several calls the line of the last call, or of the procedure's end. The result
// is 0 if the line is plainly wrong and no better one is found.
func fortranLine(file string, line, nextLine int, call Call) int {
	const limit, mostLinesBack = 16 << 20, 8
	if !strings.HasPrefix(strings.ToLower(filepath.Ext(file)), ".f") {
		return line
	}
	text, _ := usertext.Read(file, limit) // without the source, the line stays
	lines := strings.Split("\n"+text, "\n")
	for line > 1 && line < len(lines) && fortranGoesOn.MatchString(lines[line-1]) {
		line-- // a statement has the number of its last line
	}
	kind := fortranCalls[call.Activity]
	switch {
	case line < 1 || line >= len(lines):
		return line
	case kind == nil && fortranProgram.MatchString(lines[line]):
		return 0
	case kind == nil || kind.MatchString(lines[line]) || otherFortranCall.MatchString(lines[line]):
		return line
	}
	if only := onlyCallOf(call.Function, lines, line); only > 0 {
		return only
	}
	isPlain := plainFortran.MatchString(lines[line])
	for at := line - 1; at >= max(1, line-mostLinesBack) && isPlain; at-- {
		if kind.MatchString(lines[at]) {
			return at
		}
	}
	for at := min(nextLine, len(lines)-1); at > line; at-- {
		if kind.MatchString(lines[at]) {
			return at
		}
	}
	if fortranEnd.MatchString(lines[line]) {
		return 0
	}
	return line
}

// onlyCallOf returns the one line that calls a function of HDF5 in the procedure around a line, or 0.
func onlyCallOf(function string, lines []string, line int) (found int) {
	if function == "" {
		return 0
	}
	name := regexp.QuoteMeta(strings.TrimRight(function, "123"))
	calls := regexp.MustCompile(`(?i)^[^!]*\bcall\s+` + name + `_f\b`)
	first := line
	for first > 1 && !fortranProcedureEnd.MatchString(lines[first-1]) {
		first--
	}
	for at := first; at < len(lines) && !fortranProcedureEnd.MatchString(lines[at]); at++ {
		if calls.MatchString(lines[at]) && found > 0 {
			return 0
		} else if calls.MatchString(lines[at]) {
			found = at
		}
	}
	return found
}
