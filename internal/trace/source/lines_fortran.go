package source

import (
	"path/filepath"
	"regexp"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/trace"
)

var (
	anyFortranCall = regexp.MustCompile(`(?i)^[^!]*(\bcall\b|\bnf(90)?_)`)
	fortranCalls   = map[trace.Activity]*regexp.Regexp{
		trace.Writing:   regexp.MustCompile(`(?i)^[^!]*\bcall\s+h5dwrite`),
		trace.Reading:   regexp.MustCompile(`(?i)^[^!]*\bcall\s+h5dread`),
		trace.Creating:  regexp.MustCompile(`(?i)^[^!]*\bcall\s+h5\w(create|write|set_extent)`),
		trace.Finishing: regexp.MustCompile(`(?i)^[^!]*\bcall\s+h5\wflush`),
		trace.Opening:   regexp.MustCompile(`(?i)^[^!]*\bcall\s+h5\w(open|close)`),
	}
)

// fortranLine mends a line that holds no call. gfortran gives a call of a generic procedure the line of the construct
// around it. The call is then the last of its kind up to the line that the code goes on with.
func fortranLine(file string, line, nextLine int, activity trace.Activity) int {
	const limit = 16 << 20
	kind := fortranCalls[activity]
	if kind == nil || !strings.HasPrefix(strings.ToLower(filepath.Ext(file)), ".f") {
		return line
	}
	text, _ := usertext.Read(file, limit) // without the source, the line stays
	lines := strings.Split("\n"+text, "\n")
	if line < 1 || line >= len(lines) || anyFortranCall.MatchString(lines[line]) {
		return line
	}
	for at := min(nextLine, len(lines)-1); at > line; at-- {
		if kind.MatchString(lines[at]) {
			return at
		}
	}
	return line
}
