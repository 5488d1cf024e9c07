package dump

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"hdf5lab/internal/trace"
)

// A timelineEvent is one of the Trace Event Format, which Perfetto reads. Its times are in microseconds.
type timelineEvent struct {
	Phase    string      `json:"ph"`
	Name     string      `json:"name"`
	Process  int         `json:"pid"`
	Track    int         `json:"tid"`
	Start    json.Number `json:"ts,omitempty"`
	Duration json.Number `json:"dur,omitempty"`
	Args     any         `json:"args"`
}

type callArgs struct {
	Line        string `json:"line,omitempty"`
	File        string `json:"file,omitempty"`
	Object      string `json:"object,omitempty"`
	Bytes       int64  `json:"bytes,omitempty"`
	SelectingNS int64  `json:"selecting_ns,omitempty"`
	Failed      bool   `json:"failed,omitempty"`
}

// A track has calls of one thread that do not overlap. A thread needs a second one for an iteration, which lies
// around the calls of its callback.
type track struct {
	number int
	endNS  int64
}

type timeline struct {
	out      *bufio.Writer
	originNS int64
	// These are of the newest process.
	process  int
	byThread map[int][]track
	tracks   int
	comma    string
}

// Timeline writes a slice for each call, by process and thread. The time spent on selections since the previous call is
// shown as the start of the slice.
func Timeline(to io.Writer, t *trace.Trace, window trace.Window) error {
	line := &timeline{out: bufio.NewWriter(to), originNS: t.Started.UnixNano(), process: -1}
	fmt.Fprint(line.out, `{"displayTimeUnit":"ns","traceEvents":[`)
	if err := eachCall(t, window, trace.Usual, line.out, line.addCall); err != nil {
		return err
	}
	fmt.Fprint(line.out, "\n]}\n")
	return line.out.Flush()
}

func (t *timeline) addCall(c *call) {
	if c.process != t.process {
		t.process, t.byThread = c.process, map[int][]track{}
		t.write(timelineEvent{Phase: "M", Name: "process_name", Args: map[string]string{"name": fmt.Sprint("rank ", c.rank)}})
	}
	// A node whose clock is behind may seem to start before the run, and Perfetto drops such times.
	startNS, ns := max(0, c.StartNS-c.SelectingNS-t.originNS), c.NS+c.SelectingNS
	args := callArgs{Line: c.place, File: c.file, Object: c.object, SelectingNS: c.SelectingNS, Failed: c.Failed()}
	if d := c.Dataset(); c.Transfer != nil {
		args.Bytes = c.Transfer.File.Measure(c.dims).Selected * d.ElementBytes
	}
	t.write(timelineEvent{
		Phase: "X", Name: c.Symbol(), Track: t.trackFor(c.Thread, startNS, ns), Start: microseconds(startNS),
		Duration: microseconds(ns), Args: args,
	})
}

func (t *timeline) trackFor(thread int, startNS, ns int64) int {
	own := t.byThread[thread]
	i := slices.IndexFunc(own, func(other track) bool { return other.endNS <= startNS })
	if i < 0 {
		t.tracks++
		i, own = len(own), append(own, track{number: firstTrack + t.tracks})
		name := fmt.Sprint("thread ", thread, map[bool]string{true: ", overlapping calls"}[i > 0])
		t.write(timelineEvent{Phase: "M", Name: "thread_name", Track: own[i].number, Args: map[string]string{"name": name}})
	}
	own[i].endNS, t.byThread[thread] = startNS+ns, own
	return own[i].number
}

// firstTrack keeps the numbers of tracks apart from those of processes. Perfetto takes a thread that has a process's
// number for its main thread, and process 0 for the idle process.
const firstTrack = 1_000_000

func (t *timeline) write(e timelineEvent) {
	e.Process = t.process + 1
	data, _ := json.Marshal(e)                      // it has only texts and whole numbers
	_, _ = t.out.WriteString(cmp.Or(t.comma, "\n")) // Flush reports it
	_, _ = t.out.Write(data)
	t.comma = ",\n"
}

func microseconds(ns int64) json.Number { return json.Number(fmt.Sprintf("%d.%03d", ns/1000, ns%1000)) }
