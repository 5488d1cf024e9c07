package transform

import (
	"cmp"
	"slices"

	"hdf5lab/internal/trace"
)

// A ChangedSite is a place in the program whose calls a rewrite has changed, added or left out.
type ChangedSite struct {
	// Site is nil for calls whose place is not known. Activity is that of its first call.
	Site     *trace.Site
	Activity trace.Activity
	// NS is the time that its calls took before.
	NS int64
}

// A Comparer finds the sites at which two series of events differ. Its zero value is ready.
type Comparer struct {
	sites map[trace.Identity]*comparedSite
	order []*comparedSite
}

type comparedSite struct {
	ChangedSite
	// hashes has a hash of the site's calls in their order, before and after the rewrite.
	hashes [2]uint64
}

// Before wraps the events from before a rewrite, so that the comparer notes them as they are visited. Visit them once.
func (c *Comparer) Before(events trace.Events) trace.Events { return c.noting(0, events) }

// After is like Before, for the events that the rewrite has made.
func (c *Comparer) After(events trace.Events) trace.Events { return c.noting(1, events) }

func (c *Comparer) noting(side int, events trace.Events) trace.Events {
	return func(visit func(trace.Event)) {
		known := map[*trace.Site]*comparedSite{}
		events(func(e trace.Event) {
			// A description only follows from the call before it.
			if e.Kind != trace.Describes && e.Kind != trace.WorksInWrapper {
				if known[e.Site] == nil {
					known[e.Site] = c.siteOf(e)
				}
				site := known[e.Site]
				if site.hashes[side] = trace.Mix(site.hashes[side]) + hashOf(e); side == 0 {
					site.NS += e.NS + e.SelectingNS
				}
			}
			visit(e)
		})
	}
}

// identityOf hashes a site's frames. Pointers cannot be compared, since each reading of a trace has its own Sites.
func identityOf(site *trace.Site) (id trace.Identity) {
	for ; site != nil; site = site.Caller {
		id = (id + trace.Identity(site.Position)).More(site.File)
	}
	return id
}

func (c *Comparer) siteOf(e trace.Event) *comparedSite {
	id := identityOf(e.Site)
	if c.sites == nil {
		c.sites = map[trace.Identity]*comparedSite{}
	}
	if c.sites[id] == nil {
		c.sites[id] = &comparedSite{ChangedSite: ChangedSite{Site: e.Site, Activity: e.Activity}}
		c.order = append(c.order, c.sites[id])
	}
	return c.sites[id]
}

// hashOf hashes a call without its handles, which a rewrite may renumber.
func hashOf(e trace.Event) uint64 {
	hash := trace.Identity(0).More(e.Name)
	add := func(lists ...[]int64) {
		for _, list := range lists {
			for _, value := range list {
				hash = (hash + trace.Identity(value)).More("")
			}
		}
	}
	if t := e.Transfer; t != nil {
		if hash = hash.More(t.MemoryType.Encoded); t.AskedCollective {
			hash++
		}
		hash += trace.Identity(t.File.Kind)
		add(t.Memory.Dims, t.Memory.Start, t.File.Dims, t.File.Start, t.File.Count, t.File.Block)
	} else if place := e.PlaceOf('e'); place >= 0 {
		add(e.Arguments[place].Fields)
	}
	return uint64(hash)
}

// Changed returns the sites that differ, the costliest first. There is none if the rewrite found nothing to change.
func (c *Comparer) Changed() (changed []ChangedSite) {
	for _, site := range c.order {
		if site.hashes[0] != site.hashes[1] {
			changed = append(changed, site.ChangedSite)
		}
	}
	slices.SortStableFunc(changed, func(a, b ChangedSite) int { return cmp.Compare(b.NS, a.NS) })
	return changed
}
