package diagnose

import (
	"cmp"
	"fmt"
	"regexp"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/trace/transform"
)

// flushing proposes fewer flushes only where the program asks for them itself, and no reader is seen to wait for them.
// A library's call that flushes does other work too, so leaving it out loses data.
func flushing(p *profile.Profile) *Finding {
	const often = 20
	all := p.Habits.Flushes
	if all.Calls < often {
		return nil
	}
	f := &Finding{
		Evidence: fmt.Sprintf("%s flushes take %s.", units.Count(all.Calls), units.Seconds(all.NS/1e9)),
		CostS:    all.NS / 1e9, Basis: callsBasis,
	}
	kinds := cmp.Or(p.Habits.FlushKinds, new([transform.FlushKinds]profile.Cost))
	isMost := func(kind transform.FlushKind) bool { return kinds[kind].Calls > all.Calls/2 }
	places, areAskedFor := linesThatFlush(p)
	switch {
	case isMost(transform.OfObject):
		f.Evidence += fmt.Sprintf(" %s of them are of one dataset or group, which is done for a reader that follows the "+
			"file. Each searches the whole metadata cache.", units.Count(kinds[transform.OfObject].Calls))
		f.Advice = "Write all datasets of a cycle, then flush the file once in their place. " +
			"Keep one in every cycle: a reader sees only what was flushed."
		f.Cures = []cure.Cure{cure.Rewriting("flush-file")}
	case kinds[transform.OfObject].Calls+kinds[transform.UnderSWMR].Calls > 0 || p.Habits.HasLiveReader():
		f.Evidence += " There are signs that the file is read while it is written."
		f.Advice = "Make one H5Fflush a cycle, after all of its writes, and no fewer than the reader needs: " +
			"it sees only what was flushed."
	case p.NetCDF && isMost(transform.AfterDefinitions):
		f.Evidence += fmt.Sprintf(" %s of them follow definitions, or no data: netCDF flushes as it leaves define mode.",
			units.Count(kinds[transform.AfterDefinitions].Calls))
		f.Advice = "Define all dimensions, variables and attributes first, then call nc_enddef once, and only then " +
			"write. Each nc_redef needs its nc_enddef, so take out both or neither."
		f.Cures = []cure.Cure{cure.Rewriting("define-once")}
	case !areAskedFor || p.NetCDF && kinds[transform.AfterWrites].Calls == 0:
		f.Evidence += " The program was not seen to ask for them, so a library may make them inside its own calls."
		f.Advice = "Give that library more data in each call, or look for its option that turns flushing off. " +
			"Leave out none of its calls."
	default:
		f.Advice = "Flush only where a restart would begin, such as after a checkpoint, unless another program reads the " +
			"file meanwhile."
		f.Cures = []cure.Cure{cure.Rewriting("flush-less")}
		if f.Where = places; places != nil {
			f.Line = Private(p.TextAt(places[0]))
		}
	}
	return f
}

// These match the functions of HDF5, netCDF and their bindings, in a line of the source.
var (
	flushCall = regexp.MustCompile(`(?i)\b(h5fflush(_f)?|(nc|nf|nf90)_sync)\s*\(|(\.|->)(flush|sync)\s*\(`)
	closeCall = regexp.MustCompile(`(?i)\b(h5[fdgo]close(_f)?|(nc|nf|nf90)_close)\s*\(|(\.|->)close\s*\(|^with\b`)
)

// linesThatFlush returns the costly lines that call a flush by its name, and whether those make most of the flushes.
// Without the source, the library that the program calls decides.
func linesThatFlush(p *profile.Profile) (places []string, areAskedFor bool) {
	var asking, others float64
	for _, line := range profile.CostliestLines(p.SitesIn(profile.Finishing), 0) {
		switch text := p.TextAt(line.Where); {
		case flushCall.MatchString(text):
			places, asking = append(places, line.Where), asking+line.Share
		case text != "" && !closeCall.MatchString(text):
			others += line.Share
		}
	}
	if p.NetCDF {
		// The caller has seen from the trace that most flushes come from nc_sync. A Python package may call that too.
		return places, asking > 0 || others == 0 && !p.InPython
	}
	return places, asking > others || others == 0 && !p.Indirect
}
