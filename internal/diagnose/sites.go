package diagnose

import (
	"hdf5lab/internal/profile"
)

// The kinds of call in which the time of a rule's fault is spent.
var (
	inTransfers = []profile.Activity{profile.Writing, profile.Reading, profile.Selecting}
	inReads     = []profile.Activity{profile.Reading}
	inWrites    = []profile.Activity{profile.Writing, profile.Finishing}
	inFlushes   = []profile.Activity{profile.Finishing}
	inCreating  = []profile.Activity{profile.Creating}
	inReopening = []profile.Activity{profile.Opening, profile.Reading, profile.Finishing}
	inFilling   = []profile.Activity{profile.Creating, profile.Writing}
	inMetadata  = []profile.Activity{profile.Creating, profile.Opening, profile.Finishing}
)

// whereOf returns the source lines of a finding: the lines that make the given kinds of call, on the finding's dataset
// if any do. It also sets f.Line to the text of the first line.
func whereOf(p *profile.Profile, f *Finding, in []profile.Activity) (places []string) {
	sites := p.SitesIn(in...)
	if own := profile.SitesOn(f.Dataset, sites); f.Dataset != "" && len(own) > 0 {
		sites = own
	}
	for _, line := range profile.CostliestLines(sites, 0) {
		places = append(places, line.Where)
	}
	if places != nil {
		f.Line = Private(p.TextAt(places[0]))
	}
	return places
}
