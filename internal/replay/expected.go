package replay

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/language"
	"hdf5lab/internal/profile"
)

// Expected is what a replay is compared with.
type Expected struct {
	// TotalS is the recorded time in HDF5, and RunS that of the whole program.
	TotalS float64 `json:"total_s"`
	RunS   float64 `json:"run_s"`
	// Seconds splits TotalS by activity.
	Seconds []float64 `json:"seconds,omitempty"`
	profile.Pictures
	// Nodes is 0 in a run that did not note it.
	Nodes int64 `json:"nodes,omitempty"`
	// SameSettings: the replay has the settings of the recording, so that their times can be compared.
	SameSettings bool `json:"same_settings"`
	// Share is the part of the recorded time that is replayed. If IsSlice is set, TotalS is the time of that part, and
	// otherwise of the whole trace.
	Share   float64 `json:"share"`
	IsSlice bool    `json:"is_slice,omitempty"`
	// Applicable is set for a replay that belongs to a search and has no rewrite.
	Applicable []Applicable `json:"applicable,omitempty"`
	Work       Work         `json:"work"`
	// Doubts are what is known to differ from the recording before the replay has run.
	Doubts []Reason       `json:"doubts,omitempty"`
	Sites  []profile.Site `json:"sites,omitempty"`
	// Program says how the program reaches HDF5.
	Program language.Interface `json:"program"`
	// Caller and Wrapper are as in the program's observation.
	Caller  string `json:"caller,omitempty"`
	Wrapper string `json:"wrapper,omitempty"`
	// ChangedPlaces are the lines whose calls the rewrites have changed, the costliest first.
	ChangedPlaces []string `json:"changed_places,omitempty"`
	// Idle has the keys of the changes that found nothing to work on.
	Idle       []string    `json:"idle,omitempty"`
	Repackings []Repacking `json:"repackings,omitempty"`
}

// WholeS is the recorded time in HDF5 of the whole trace.
func (e Expected) WholeS() float64 {
	if e.IsSlice {
		return e.TotalS / e.Share
	}
	return e.TotalS
}

// Work is the transfers of a run.
type Work struct {
	Calls        float64 `json:"calls"`
	WrittenBytes float64 `json:"written_bytes"`
	ReadBytes    float64 `json:"read_bytes"`
}

func workOf(o *profile.Observation) Work {
	return Work{
		o.Sum(func(d profile.Dataset) float64 { return d.Write.Calls + d.Read.Calls }),
		o.Sum(func(d profile.Dataset) float64 { return d.Write.Bytes }),
		o.Sum(func(d profile.Dataset) float64 { return d.Read.Bytes }),
	}
}

// expected takes what was recorded of the calls that are replayed: all, or those of a slice.
func (p *Plan) expected(scratch, settings string, part *profile.Observation) Expected {
	e := Expected{
		TotalS: part.Slowest().TotalS(), RunS: max(p.Trace.Seconds, p.Recorded.SpanS), Work: workOf(p.Recorded),
		SameSettings: settings == p.Trace.Settings, Doubts: slices.Clone(p.doubts), Sites: p.Recorded.Sites,
		Program: p.Recorded.Interface(p.Trace.Command), Caller: p.Recorded.Caller, Wrapper: p.Recorded.Wrapper,
	}
	slowest := part.Slowest()
	if e.Share, e.IsSlice = 1, part != p.Recorded; e.IsSlice {
		e.Share = min(1, max(e.TotalS, 1e-9)/max(p.Recorded.Slowest().TotalS(), 1e-9))
	}
	e.Seconds, e.Pictures = slowest.Seconds[:], p.Recorded.Pictures
	e.Nodes, _ = p.Recorded.Placement()
	if slices.ContainsFunc(p.processes, func(own *process) bool { return own.Failed }) {
		e.Doubts = append(e.Doubts, Reason{Code: TraceCutShort})
	}
	e.Doubts = append(e.Doubts, p.doubtsOfFiles(scratch)...)
	return e
}

// addDoubtOnce notes a reason why no replay of the trace can be faithful.
func (p *Plan) addDoubtOnce(code Code) {
	if !slices.ContainsFunc(p.doubts, func(r Reason) bool { return r.Code == code }) {
		p.doubts = append(p.doubts, Reason{Code: code})
	}
}

// doubtsOfFiles names the first few inputs that have changed their size, and directories of outputs that are on another
// file system than scratch.
func (p *Plan) doubtsOfFiles(scratch string) (doubts []Reason) {
	const mostNamed = 5
	here, checked := host.MountOf(scratch), map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		f, dir := p.files[path], filepath.Dir(path)
		if len(doubts) >= mostNamed {
			break
		}
		if f.kind == InputFile {
			if info, err := os.Stat(f.source); err == nil && f.bytes >= 0 && info.Size() != f.bytes {
				doubts = append(doubts,
					Reason{Code: InputResized, Path: f.source, Recorded: float64(f.bytes), Replayed: float64(info.Size())})
			}
		} else if _, err := os.Stat(dir); err == nil && len(f.uses) > 0 && !checked[dir] {
			checked[dir] = true
			if there := host.MountOf(dir); there.Type != here.Type || there.Source != here.Source {
				doubts = append(doubts, Reason{Code: OtherFileSystem, Path: dir, Detail: there.Type})
			}
		}
	}
	return doubts
}
