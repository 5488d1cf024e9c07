package transform

import (
	"path"
	"slices"
	"strings"

	"hdf5lab/internal/trace"
)

// goesWithOpening reports an event that is kept exactly if the opening of its object is kept.
func goesWithOpening(e trace.Event) bool {
	return e.Object != nil && (e.Has(trace.Closes) || e.Kind == trace.Describes)
}

// mayBeCollective reports a call that the ranks of a shared file may have to make together.
func mayBeCollective(e trace.Event) bool {
	return e.File() != nil && e.File().IsShared() && e.Timed && !e.Has(trace.Local) &&
		(e.Transfer == nil || e.Transfer.AskedCollective)
}

// A needsGraph says which earlier events each event of a process needs. Events are numbered from 0.
type needsGraph struct {
	nodes []node
	needs []int32
	// collectives has the events that may be collective.
	collectives []int32
}

type node struct {
	// needsEnd is where the node's part of the graph's needs ends. leader is the event that it is kept with, or -1.
	needsEnd, leader int32
	file             trace.Identity
	// changesStructure: the event changes which objects its file has. needsStructure: it needs all earlier events that
	// do so.
	isKept, changesStructure, needsStructure bool
}

// A graphMaker has the newest event that has opened each handle, changed each name, and resized each dataset. moves
// has, for each file, the newest event that has changed names in a way that is not followed.
type graphMaker struct {
	*needsGraph
	openings              map[int64]int32
	names, resizes, moves map[trace.Identity]int32
}

func (c *callCounts) graphOf(process int, in trace.Events, share float64) *needsGraph {
	m := graphMaker{new(needsGraph), map[int64]int32{}, map[trace.Identity]int32{}, map[trace.Identity]int32{},
		map[trace.Identity]int32{}}
	known, counts := siteCache{}, map[callKind]int64{}
	in(func(e trace.Event) {
		n := m.add(e)
		if n.leader >= 0 {
			return
		}
		kind := known.kindOf(e)
		counts[kind]++
		// Other processes rely on what this one does to a common file, unless they all leave out the same.
		othersNeedIt := c.isCommon[n.file] && e.Transfer == nil && (!c.isLockstep || !mayBeCollective(e))
		isBookkeeping := !e.Timed && e.Kind != trace.Adopts && e.Kind != trace.WorksInWrapper
		n.isKept = counts[kind] <= c.limit(kind, c.processes[process][kind], share) || othersNeedIt || isBookkeeping ||
			e.Kind == trace.ClosesLibrary
	})
	return m.needsGraph
}

func (m *graphMaker) add(e trace.Event) *node {
	at, n := int32(len(m.nodes)), node{leader: -1}
	if e.File() != nil {
		n.file = e.File().Identity
	}
	opening, isOpen := m.openings[e.Handle]
	switch {
	case goesWithOpening(e) && isOpen:
		n.leader = opening
	case e.Kind == trace.GivesName && at > 0:
		n.leader = at - 1
		m.needs = append(m.needs, at-1)
	case isOpen:
		m.needs = append(m.needs, opening)
	}
	for _, a := range e.Arguments {
		if a.Letter == 'o' || a.Letter == 'T' {
			need(m, m.openings, a.Fields[0])
		}
	}
	if !goesWithOpening(e) && !e.Failed() {
		m.followNames(e, at, &n)
	}
	if e.Result > 0 {
		m.openings[e.Result] = at
	}
	if mayBeCollective(e) {
		m.collectives = append(m.collectives, at)
	}
	n.needsEnd = int32(len(m.needs))
	m.nodes = append(m.nodes, n)
	return &m.nodes[at]
}

func need[Key comparable](m *graphMaker, newest map[Key]int32, key Key) {
	if at, isKnown := newest[key]; isKnown {
		m.needs = append(m.needs, at)
	}
}

var (
	changeOneName = []trace.Kind{
		trace.CreatesFile, trace.RenamesFile, trace.CreatesDataset, trace.CreatesGroup, trace.GivesName,
		trace.CreatesAttribute, trace.DeletesAttribute, trace.RenamesAttribute,
	}
	changeAnyName = []trace.Kind{trace.Unlinks, trace.CopiesObject, trace.CommitsType, trace.StartsSWMR}
)

func (m *graphMaker) followNames(e trace.Event, at int32, n *node) {
	if d := e.Dataset(); d != nil {
		if need(m, m.resizes, d.Identity); e.Dims != nil {
			m.resizes[d.Identity] = at
		}
	}
	if e.Transfer != nil {
		return
	}
	own, above, areKnown := namesOf(e)
	for _, name := range slices.Concat(own, above) {
		need(m, m.names, name)
	}
	need(m, m.moves, n.file)
	// A link that h5py gives a new dataset is followed by its name.
	movesNames := slices.Contains(changeAnyName, e.Kind) || e.Kind == trace.LinksObject && e.Dataset() == nil ||
		strings.HasPrefix(e.Name, "H5Lcreate") || strings.HasPrefix(e.Name, "H5Lcopy")
	changesName := slices.Contains(changeOneName, e.Kind)
	n.changesStructure = movesNames || changesName ||
		e.Kind == trace.MakesOldReference || e.Kind == trace.MakesReference
	n.needsStructure = movesNames || !areKnown || strings.Contains(e.Name, "by_idx") ||
		strings.ContainsAny(e.Letters, "qR")
	if movesNames || changesName && !areKnown {
		m.moves[n.file] = at
	}
	for _, name := range own {
		if changesName {
			m.names[name] = at
		}
	}
}

// namesOf returns the files, objects or attributes that an event names, and the groups above them.
func namesOf(e trace.Event) (own, above []trace.Identity, areKnown bool) {
	switch {
	case e.Kind == trace.RenamesFile:
		return []trace.Identity{trace.Identity(0).More(e.From), trace.Identity(0).More(e.To)}, nil, true
	case e.Opening != nil:
		return []trace.Identity{e.Opening.Identity}, nil, true
	case e.Object == nil || !e.Has(trace.Named) && e.Kind != trace.GivesName:
		return nil, nil, true
	}
	target := e.Target()
	if e.Kind == trace.GivesName {
		target = e.Object.Path
	}
	if target == "" {
		return nil, nil, false
	}
	for group := target; group != "/" && group != "."; group = path.Dir(group) {
		above = append(above, e.File().More(group))
	}
	if !e.Has(trace.OnAttribute) {
		return above[:min(1, len(above))], above[min(1, len(above)):], true
	}
	for _, a := range e.Arguments {
		if a.Letter == 's' {
			own = append(own, e.File().More(target).More(a.Text()))
		}
	}
	return own, above, true
}

// keepNeeded also keeps every event that a kept event needs. A reference is made without a file, so it has the file 0,
// and an event that needs the structure of any file needs the references too.
func (g *needsGraph) keepNeeded() {
	needsWhole := map[trace.Identity]bool{}
	for at := len(g.nodes) - 1; at >= 0; at-- {
		n, start := &g.nodes[at], int32(0)
		if n.isKept = n.isKept || n.changesStructure && needsWhole[n.file]; !n.isKept {
			continue
		}
		if n.needsStructure {
			needsWhole[n.file], needsWhole[0] = true, true
		}
		if at > 0 {
			start = g.nodes[at-1].needsEnd
		}
		for _, needed := range g.needs[start:n.needsEnd] {
			g.nodes[needed].isKept = true
		}
	}
}

// keepSameCollectives makes ranks in lockstep keep each call that one of them needs.
func keepSameCollectives(graphs []*needsGraph) {
	for isChanged := true; isChanged; {
		isChanged = false
		for step := range graphs[0].collectives {
			isKept := func(g *needsGraph) bool { return step < len(g.collectives) && g.nodes[g.collectives[step]].isKept }
			if !slices.ContainsFunc(graphs, isKept) {
				continue
			}
			for _, g := range graphs {
				if step < len(g.collectives) && !isKept(g) {
					g.nodes[g.collectives[step]].isKept, isChanged = true, true
				}
			}
		}
		for _, g := range graphs {
			g.keepNeeded()
		}
	}
}

func (g *needsGraph) finish() (kept []bool) {
	for _, n := range g.nodes {
		kept = append(kept, n.isKept || n.leader >= 0 && kept[n.leader])
	}
	return kept
}
