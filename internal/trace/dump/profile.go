package dump

import (
	"cmp"
	"io"
	"strings"

	pprof "github.com/google/pprof/profile"

	"hdf5lab/internal/profile"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/source"
)

// stackProfile has a sample for each stack and dataset, so it does not grow with the calls or the ranks.
type stackProfile struct {
	pprof.Profile
	lines     *source.Lines
	locations map[string]*pprof.Location
	samples   map[string]*pprof.Sample
}

// Profile writes the time of all processes by stack, in the format of pprof. The times are shared out as for diagnose.
func Profile(to io.Writer, t *trace.Trace, window trace.Window) error {
	p := &stackProfile{
		lines:     source.LinesOf(t),
		locations: map[string]*pprof.Location{},
		samples:   map[string]*pprof.Sample{},
	}
	p.SampleType = []*pprof.ValueType{
		{Type: "hdf5", Unit: "nanoseconds"}, {Type: "wrapper", Unit: "nanoseconds"}, {Type: "waiting", Unit: "nanoseconds"},
		{Type: "calls", Unit: "count"}, {Type: "bytes", Unit: "bytes"},
	}
	p.DefaultSampleType, p.TimeNanos, p.DurationNanos = "hdf5", t.Started.UnixNano(), int64(t.Seconds*1e9)
	// With a mapping that has its names, pprof looks for no program to find them in.
	p.Mapping = []*pprof.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}}
	if _, err := profile.Walk(t, window, p.add); err != nil {
		return err
	}
	return p.Write(to)
}

func (p *stackProfile) add(s profile.Stack) {
	leaf := cmp.Or(s.Call, "selections")
	if s.Call == "" && s.Activity != profile.Selecting {
		leaf = "the wrapper"
	}
	frames := append([]string{leaf, s.Place}, p.lines.Callers(s.Frames)...)
	key := strings.Join(append(frames, s.Dataset), "\x00")
	sample := p.samples[key]
	if sample == nil {
		sample = &pprof.Sample{Value: make([]int64, len(p.SampleType))}
		for _, frame := range frames {
			sample.Location = append(sample.Location, p.locationOf(frame))
		}
		if s.Dataset != "" {
			sample.Label = map[string][]string{"dataset": {s.Dataset}}
		}
		p.samples[key], p.Sample = sample, append(p.Sample, sample)
	}
	for i, value := range []int64{
		int64(s.NS), int64(s.WrapperNS()), int64(s.Work.NS[profile.Waiting]), s.Counts[profile.CallCount],
		s.Counts[profile.SelectedBytes],
	} {
		sample.Value[i] += value
	}
}

// locationOf names a frame by its line, so that every view of pprof shows lines.
func (p *stackProfile) locationOf(place string) *pprof.Location {
	if p.locations[place] == nil {
		id := uint64(len(p.Location) + 1)
		line := pprof.Line{Function: &pprof.Function{ID: id, Name: place}}
		if file, number := trace.SplitPlace(place); number > 0 {
			line.Function.Filename, line.Line = file, int64(number)
		}
		p.locations[place] = &pprof.Location{ID: id, Mapping: p.Mapping[0], Line: []pprof.Line{line}}
		p.Location, p.Function = append(p.Location, p.locations[place]), append(p.Function, line.Function)
	}
	return p.locations[place]
}
