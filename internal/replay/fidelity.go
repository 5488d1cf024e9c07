package replay

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/profile"
)

// AtFullSize is the remedy for a replay that does not fit where it is started.
const AtFullSize = "replay it at full size: `hdf5lab init --trace DIR`, then `hdf5lab submit all`"

// Expected is what a replay is set against.
type Expected struct {
	// TotalS is the recorded time in HDF5, and RunS that of the whole program.
	TotalS float64 `json:"total_s"`
	RunS   float64 `json:"run_s"`
	// Seconds splits TotalS by activity.
	Seconds []float64 `json:"seconds,omitempty"`
	profile.Pictures
	// Calls counts those of the mean rank.
	Calls float64 `json:"calls"`
	// Nodes is 0 in a run that did not note it.
	Nodes int64 `json:"nodes,omitempty"`
	// SameSettings: the replay has those of the recording, so that their times compare.
	SameSettings bool `json:"same_settings"`
	// Share is the part of TotalS that is replayed.
	Share  float64        `json:"share"`
	Work   Work           `json:"work"`
	Doubts []string       `json:"doubts,omitempty"`
	Sites  []profile.Site `json:"sites,omitempty"`
	// Program says how the program reaches HDF5.
	Program profile.Interface `json:"program"`
	// Caller and Wrapper are as in the program's observation.
	Caller  string `json:"caller,omitempty"`
	Wrapper string `json:"wrapper,omitempty"`
	// Idle has the keys of the changes that found nothing to work on.
	Idle       []string    `json:"idle,omitempty"`
	Repackings []Repacking `json:"repackings,omitempty"`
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

func (w Work) String() string {
	return fmt.Sprintf("%s transfers that wrote %s and read %s", units.Count(w.Calls), units.Bytes(w.WrittenBytes),
		units.Bytes(w.ReadBytes))
}

func (p *Plan) expected(scratch, settings string) Expected {
	e := Expected{
		TotalS: p.Recorded.Slowest().TotalS(), RunS: max(p.Trace.Seconds, p.Recorded.SpanS), Work: workOf(p.Recorded),
		SameSettings: settings == p.Trace.Settings, Doubts: slices.Clone(p.doubts), Sites: p.Recorded.Sites,
		Program: p.Recorded.Interface(p.Trace.Command), Caller: p.Recorded.Caller, Wrapper: p.Recorded.Wrapper,
	}
	slowest := p.Recorded.Slowest()
	e.Seconds, e.Pictures = slowest.Seconds[:], p.Recorded.Pictures
	e.Nodes, _ = p.Recorded.Placement()
	for _, calls := range p.Recorded.Calls {
		e.Calls += calls / float64(len(p.Recorded.Ranks))
	}
	add := func(format string, args ...any) {
		e.Doubts = usertext.AppendNew(e.Doubts, fmt.Sprintf(format, args...))
	}
	for _, own := range p.processes {
		if own.Failed {
			add("the trace could not be written to its end")
		}
		if len(own.Libraries) > 1 || own.Library != p.library() && own.Library != "" && own.HDF5 != p.leader().HDF5 {
			add("the program uses several HDF5 libraries, and the replay one")
		}
	}
	const mostNamed = 5
	here, checked := host.MountOf(scratch), map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		f, dir := p.files[path], filepath.Dir(path)
		if len(e.Doubts) >= mostNamed {
			break
		}
		if f.kind == input {
			if info, err := os.Stat(f.source); err == nil && f.bytes >= 0 && info.Size() != f.bytes {
				add("the input %s had %s when it was recorded, and has %s now", f.source, units.Bytes(float64(f.bytes)),
					units.Bytes(float64(info.Size())))
			}
		} else if _, err := os.Stat(dir); err == nil && len(f.uses) > 0 && !checked[dir] {
			checked[dir] = true
			if there := host.MountOf(dir); there.Type != here.Type || there.Source != here.Source {
				add("the program wrote to %s, on %s, and scratch is on another file system; set scratch", dir, there.Type)
			}
		}
	}
	return e
}

// Unreplayed sums up what the replayer's processes have printed, as "FUNCTION (N calls): reason".
func Unreplayed(output string) []string {
	counts := map[[2]string]int{}
	for line := range strings.Lines(output) {
		if words := strings.SplitN(strings.TrimSpace(line), " ", 4); len(words) == 4 && words[0] == "unreplayed" {
			count, _ := strconv.Atoi(words[1]) // the replayer prints a number
			counts[[2]string{words[2], words[3]}] += count
		}
	}
	all := []string{}
	for key, count := range counts {
		all = append(all, fmt.Sprintf("%s (%s): %s", key[0], units.Plural(count, "call"), key[1]))
	}
	// A call that lacks its object only follows from another.
	followsOn := func(text string) int { return strings.Count(text, "its object") }
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(followsOn(a)-followsOn(b), cmp.Compare(a, b)) })
	return all
}

// Differences says how a replay's calls and bytes are not those of the recording. replayed is nil if it made no call.
func (e Expected) Differences(replayed *profile.Observation, unreplayed []string) []string {
	differences := slices.Clone(e.Doubts)
	if len(unreplayed) > 0 {
		differences = append(differences, "it could not make "+strings.Join(unreplayed[:min(len(unreplayed), 3)], "; "))
	}
	var work Work
	if replayed != nil {
		work = workOf(replayed)
		if nodes, _ := replayed.Placement(); e.Nodes > 0 && nodes != e.Nodes {
			differences = append(differences, fmt.Sprintf("it ran on %s and the program on %d, which changes the caches, "+
				"the locks and the bandwidth; %s", units.Plural(nodes, "node"), e.Nodes, AtFullSize))
		}
	}
	if work != e.Work && e.Share == 1 {
		differences = append(differences, fmt.Sprintf("it made %s, and the program %s", work, e.Work))
	}
	return differences
}
