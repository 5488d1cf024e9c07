package standalone

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"hdf5lab/internal/base/host"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/source"
)

// finishTrace looks up the source line of each call while the program's files are still there, and sets who may read
// the trace. The trace is nil if it cannot be opened.
func finishTrace(dir string, header trace.Header, cells []source.Cell, keepsSource bool) (*trace.Trace, error) {
	header.Rates = host.MeasureRates(dir)
	_ = header.Write(dir) // on an error, the header from the start of the run serves
	t, err := trace.Open(dir)
	if err != nil || len(t.Processes) == 0 {
		return t, err
	}
	openedFiles := make(chan map[string]bool, 1)
	go func() { openedFiles <- t.OpenedFiles() }()
	// Only some processes are read: the ranks of a large job make the same calls, and the job waits for this step.
	const mostProcesses = 16
	lines, ns := source.LinesOf(t), map[string]*int64{}
	lines.NameCells(cells)
	for i := 0; i < len(t.Processes); i += max(1, len(t.Processes)/mostProcesses) {
		placeNS := map[*trace.Site]*int64{}
		add := func(site *trace.Site, call source.Call, own int64) {
			sum := placeNS[site]
			if sum == nil {
				place := lines.Place(site, call)
				lines.Callers(site)
				sum = cmp.Or(ns[place], new(int64))
				ns[place], placeNS[site] = sum, sum
			}
			*sum += own
		}
		// An error is expected here: another rank may still be writing.
		_, _ = t.Processes[i].Read(trace.Visitor{Detail: trace.Skim, Event: func(e *trace.Event) {
			if header.FileSystem == "" && e.Opening != nil && !e.Failed() {
				header.FileSystem = cmp.Or(host.MountOf(filepath.Dir(e.Opening.Path)).Type, "unknown")
			}
			if add(e.Site, source.CallOf(e), e.NS); e.SelectingSite != nil {
				add(e.SelectingSite, source.Call{Activity: trace.Selecting}, e.SelectingNS)
			}
		}})
	}
	_, _ = lines.Store(), header.Write(dir) // diagnose looks the lines up again
	if keepsSource {
		places := slices.SortedFunc(maps.Keys(ns), func(a, b string) int { return cmp.Compare(*ns[b], *ns[a]) })
		_, _ = t.KeepExcerpts(places, lines.CellTexts()) // the lines are shown without their text
	}
	return t, t.LimitReaders(<-openedFiles)
}
