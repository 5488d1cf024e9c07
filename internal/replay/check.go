package replay

import (
	"maps"
	"slices"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/native"
	"hdf5lab/internal/trace"
)

// Check says why the trace cannot be replayed on this machine at all.
func (p *Plan) Check() error {
	var problems usertext.Problems
	add := func(format string, args ...any) {
		if !problems.Enough(p.Trace.Dir) {
			problems.Add(p.Trace.Dir, 0, format, args...)
		}
	}
	if gaps := p.gaps.Known(); gaps != "" {
		add("it is incomplete: %s; copy the trace again, or record again. `hdf5lab diagnose` can read the rest", gaps)
		return problems.Err()
	}
	if p.Recorded == nil {
		add("it has no HDF5 call: %s", native.WhyUnseen)
		return problems.Err()
	}
	libraries := p.software.libraries
	if p.Ranks > trace.MostRanks || p.Ranks < 0 || len(libraries) > trace.MostLibraries {
		add("it has %d ranks and %d HDF5 libraries, and a replay can have up to %d and %d; "+
			"record its programs one at a time", p.Ranks, len(libraries), trace.MostRanks, trace.MostLibraries)
	}
	for _, l := range libraries {
		if !p.software.mayLoad(l.path, "hdf5") {
			add("it names %s as its HDF5, which hdf5lab will not load", usertext.Quote(l.path))
		}
	}
	withMPI := map[int]bool{}
	for _, own := range p.processes {
		if own.sharesFile && !own.Exited {
			add("its ranks were ended before they had closed their shared files, so a replay would hang; " +
				"`hdf5lab diagnose` can still read it")
			break
		}
		if own.usesMPI && withMPI[own.Rank] {
			add("it holds several MPI programs; record them one at a time")
			break
		}
		withMPI[own.Rank] = withMPI[own.Rank] || own.usesMPI
	}
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		if f := p.files[path]; f.kind != OutputFile && !f.isSpread && !isRegular(f.source) {
			add("its input %s is missing; put it back, or put a copy beside the trace, as %s", path, p.besideTrace(path))
		}
	}
	return problems.Err()
}
