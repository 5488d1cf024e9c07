package replay

import "slices"

// A call is identified by its process's index in the plan, and by its event's Index.
type call struct {
	process int
	index   int64
}

// A turn makes a process wait before one of its calls, until another process has made one of its own.
type turn struct{ waiting, awaited call }

// turnsByCall has what each call awaits, and the calls that are awaited.
type turnsByCall struct {
	awaits  map[call][]call
	signals map[call]bool
}

func (p *Plan) turnsByCall() turnsByCall {
	all := turnsByCall{map[call][]call{}, map[call]bool{}}
	for _, t := range p.turns {
		all.awaits[t.waiting], all.signals[t.awaited] = append(all.awaits[t.waiting], t.awaited), true
	}
	return all
}

// addTurns keeps the order in which processes used a file. Programs keep that order by barriers and messages that the
// trace does not have: one rank creates the file before all open it, or the ranks take turns. A use waits for each
// earlier use by another process that had ended, if either of them writes. It also waits until the file is created.
func (p *Plan) addTurns(f *file) {
	if f.kind == InputFile || len(p.processes) == 1 {
		return
	}
	// A use that writes has waited for all uses that had ended, so later uses look back only to it, at the index from.
	from := 0
	for i, u := range f.uses {
		// The ranks that open a file together wait for each other in that call.
		if u.opened != nil && len(p.processes) == u.opened.Ranks() {
			continue
		}
		awaited, next := map[int]int64{}, from
		for j, earlier := range f.uses[from:i] {
			other := p.processes[earlier.process]
			hasEnded := earlier.endNS <= u.startNS
			if hasEnded && earlier.changesFile() && !overlapsAny(f.uses[from:from+j], earlier) {
				next = from + j
			}
			switch {
			case earlier.process == u.process, u.opened != nil && other.usesMPI && u.opened.IsSharedWith(other.Rank):
			case hasEnded && (earlier.changesFile() || u.changesFile()):
				awaited[earlier.process] = earlier.last
			case earlier.makes && earlier.readyNS <= u.startNS:
				awaited[earlier.process] = earlier.first
			}
		}
		for other, index := range awaited {
			p.turns = append(p.turns, turn{call{u.process, u.first}, call{other, index}})
		}
		from = max(next, i-mostLookedBack)
	}
}

// changesFile reports a use that writes the file, renames it or removes it.
func (u use) changesFile() bool { return u.writes || u.opened == nil }

// mostLookedBack bounds the earlier uses that one use is set against.
const mostLookedBack = 8192

func overlapsAny(before []use, u use) bool {
	return slices.ContainsFunc(before, func(earlier use) bool { return earlier.endNS > u.startNS })
}

// concurrentWorkers counts, for each process, the workers of its rank that were still running when it began.
func (p *Plan) concurrentWorkers() []int {
	counts, running := make([]int, len(p.processes)), map[int][]int64{}
	for i, own := range p.processes {
		var still []int64
		for _, endNS := range running[own.Rank] {
			if endNS > own.StartNS {
				still = append(still, endNS)
			}
		}
		if counts[i] = len(still); !own.usesMPI {
			still = append(still, own.EndNS)
		}
		running[own.Rank] = still
	}
	return counts
}
