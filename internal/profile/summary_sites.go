package profile

import (
	"cmp"
	"slices"

	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/source"
)

// A Site is a place in the program's source, with its calls of one activity on one dataset.
type Site struct {
	// Place is "file:line", or "function in object" where there is no debug information.
	Place    string   `json:"place"`
	Activity Activity `json:"activity"`
	// Dataset is the name of the group that the calls were on, if any.
	Dataset string  `json:"dataset,omitempty"`
	NS      float64 `json:"ns"`
	Calls   float64 `json:"calls,omitempty"`
	// Callers are the lines above it, the nearest first, in the stack that has the most time.
	Callers []string `json:"callers,omitempty"`
}

type siteKey struct {
	site     *trace.Site
	activity Activity
	group    *group
}

type siteCost struct {
	siteKey
	ns, calls int64
}

// siteCosts has those of one process.
type siteCosts struct {
	byKey map[siteKey]*siteCost
	all   []*siteCost
	// newest spares the map while a loop makes one call, for each activity.
	newest [activities]*siteCost
}

func (s *siteCosts) add(key siteKey, ns, calls int64) {
	const maxSites = 100_000
	cost := s.newest[key.activity]
	if cost == nil || cost.site != key.site || cost.group != key.group {
		if cost = s.byKey[key]; cost == nil {
			if key.site == nil || len(s.all) == maxSites {
				return
			}
			cost = &siteCost{siteKey: key}
			s.byKey[key], s.all = cost, append(s.all, cost)
		}
		s.newest[key.activity] = cost
	}
	cost.ns, cost.calls = cost.ns+ns, cost.calls+calls
}

// addEvent takes the group of the dataset whose data it moves, or nil.
func (s *siteCosts) addEvent(e *trace.Event, on *group) {
	s.add(siteKey{e.Site, e.Activity, on}, e.NS, 1)
	if e.SelectingNS > 0 {
		site := e.SelectingSite
		if site == nil {
			site = e.Site
		}
		s.add(siteKey{site, Selecting, on}, e.SelectingNS, 0)
	}
}

// finish names the places, and the Python package that they have called, if any.
func (s *siteCosts) finish(lines *source.Lines) (sites []Site, wrapper string) {
	slices.SortStableFunc(s.all, func(a, b *siteCost) int { return cmp.Compare(b.ns, a.ns) })
	var sum siteSum
	for _, cost := range s.all {
		site := Site{Place: lines.Place(cost.site, cost.activity), Activity: cost.activity}
		if site.Place == "" {
			continue
		}
		if site.NS, site.Calls = float64(cost.ns), float64(cost.calls); cost.group != nil {
			site.Dataset = cost.group.current().Name
		}
		if sum.add(site) && len(sum.sites) <= keptSites {
			sum.sites[len(sum.sites)-1].Callers = lines.Callers(cost.site)
		}
		wrapper = cmp.Or(wrapper, cost.site.Wrapper)
	}
	return sum.costliest(), wrapper
}

// keptSites bounds those of a summary.
const keptSites = 100

// A siteSum adds up the sites that have one place, activity and dataset. Its zero value is ready.
type siteSum struct {
	sites  []Site
	places map[siteName]int
}

type siteName struct {
	place, dataset string
	activity       Activity
}

// add reports whether the site is the first of its kind.
func (sum *siteSum) add(s Site) (isNew bool) {
	name := siteName{s.Place, s.Dataset, s.Activity}
	if i, known := sum.places[name]; known {
		sum.sites[i].NS += s.NS
		sum.sites[i].Calls += s.Calls
		return false
	}
	if sum.places == nil {
		sum.places = map[siteName]int{}
	}
	sum.places[name], sum.sites = len(sum.sites), append(sum.sites, s)
	return true
}

func (sum *siteSum) costliest() []Site {
	sites := slices.SortedStableFunc(slices.Values(sum.sites), func(a, b Site) int {
		return cmp.Or(cmp.Compare(b.NS, a.NS), cmp.Compare(a.Place, b.Place), cmp.Compare(a.Activity, b.Activity))
	})
	return sites[:min(len(sites), keptSites)]
}
