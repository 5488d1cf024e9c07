package tools

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// The layers of Recorder's calls, as it numbers them.
const (
	RecorderPOSIX = iota
	RecorderMPIIO
	recorderMPI
	RecorderHDF5
	recorderUser
	RecorderLayers
)

// A RecorderCall is one line of recorder2text's output.
type RecorderCall struct {
	StartS, EndS      float64
	Function, File    string
	Depth, Layer      int
	Transfers, Writes bool
	// Bytes and Offset are -1 where the line does not give them.
	Bytes, Offset float64
}

var recorderLine = regexp.MustCompile(`^\s*\d+\.\d+ \d+\.\d+ \w+ \d+ \d \( `)

// IsRecorderText reports whether text starts like the output of recorder2text.
func IsRecorderText(start []byte) bool { return recorderLine.Match(start) }

// ReadRecorder hands each call of one rank's text to use.
func ReadRecorder(text io.Reader, use func(RecorderCall)) error {
	const longestRunS = 1e9
	lines := bufio.NewScanner(text)
	for number := 1; lines.Scan(); number++ {
		fields := strings.Fields(lines.Text())
		if len(fields) == 0 {
			continue
		}
		call, ok := parseCall(fields)
		validTimes := call.StartS >= 0 && call.EndS >= call.StartS && call.EndS < longestRunS
		if !ok || !validTimes || call.Layer < 0 || call.Layer >= RecorderLayers {
			return fmt.Errorf("line %d is not a call of the form `start end function depth type ( arguments )`", number)
		}
		use(call)
	}
	return lines.Err()
}

func parseCall(fields []string) (call RecorderCall, ok bool) {
	if len(fields) < 7 || fields[5] != "(" || fields[len(fields)-1] != ")" {
		return call, false
	}
	ok = true
	number := func(text string) float64 {
		v, err := strconv.ParseFloat(text, 64)
		ok = ok && err == nil && v > -1e19 && v < 1e19
		return v
	}
	call = RecorderCall{
		StartS: number(fields[0]), EndS: number(fields[1]), Function: fields[2],
		Depth: int(number(fields[3])), Layer: int(number(fields[4])), Bytes: -1, Offset: -1,
	}
	args := fields[6 : len(fields)-1]
	name := strings.TrimSuffix(call.Function, "64")
	call.Writes = strings.Contains(name, "write")
	if len(args) > 0 {
		call.File = args[0]
	}
	// A path may hold spaces, so arguments are counted from the end.
	switch n := len(args); {
	case call.Layer == RecorderPOSIX && (name == "pwrite" || name == "pread") && n >= 4:
		call.Transfers = true
		call.File = strings.Join(args[:n-3], " ")
		call.Bytes, call.Offset = number(args[n-2]), number(args[n-1])
	case call.Layer == RecorderPOSIX && (name == "write" || name == "read") && n >= 3:
		call.Transfers = true
		call.File = strings.Join(args[:n-2], " ")
		call.Bytes = number(args[n-1])
	case call.Layer == RecorderMPIIO && (call.Writes || strings.Contains(name, "read")):
		call.Transfers = true
		for i := 1; i < n; i++ {
			if args[i] == "MPI_BYTE" {
				call.Bytes = number(args[i-1])
			}
		}
	default:
		call.Transfers = name == "H5Dwrite" || name == "H5Dread"
	}
	return call, ok
}

// RecorderToText is a shell script that turns the trace under a directory into compressed text.
// Its arguments are recorder2text and that directory.
const RecorderToText = `for trace in "$2"/*/*/; do "$1" "$trace" && gzip "$trace"_text/*.txt; done`
