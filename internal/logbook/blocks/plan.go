package blocks

import (
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/logbook/model"
)

// Plan joins the plans of the entries. A launch that two of them want is made once, for the first.
func (es Entries) Plan(v *experiment.View) (trials []store.Trial) {
	type launch struct {
		key    string
		repeat int
	}
	planned := map[launch]bool{}
	for _, e := range es {
		for _, t := range e.plan(v) {
			if l := (launch{store.Key(t.Purpose, t.Case), t.Repeat}); !planned[l] {
				planned[l] = true
				t.Block = e.Name
				trials = append(trials, t)
			}
		}
	}
	return experiment.StartsOf(v).Guard(trials)
}

// Searches reports whether one of the entries is the search.
func (es Entries) Searches() bool { return len(es.ofKind(searchKind)) > 0 }

// A noting block has something to say about its plan.
type noting interface {
	note(v *experiment.View, assessed model.Block) string
}

// openEnded is the note of a block whose launches are not known beforehand.
func openEnded(assessed model.Block) string {
	switch assessed.State {
	case model.Done:
		return ""
	case model.Skipped:
		return skipNote(assessed)
	}
	return "it adds launches as its results come in; they are not counted here."
}

func skipNote(assessed model.Block) string {
	if assessed.State == model.Skipped {
		return "skipped: " + assessed.Summary
	}
	return ""
}

// Describe lists the trials of the entries' plan, by block and case.
func (es Entries) Describe(v *experiment.View, trials []store.Trial) model.Plan {
	p := model.Plan{Blocks: []model.PlannedBlock{}, Launches: len(trials)}
	blockAt := map[string]int{}
	for i, assessed := range es.assess(v) {
		e := es[i]
		b := model.PlannedBlock{Name: e.Name, Phase: e.phase, Note: skipNote(assessed), Cases: []model.PlannedCase{}}
		if own, ok := e.block.(noting); ok {
			b.Note = own.note(v, assessed)
		}
		blockAt[e.Name] = i
		p.Blocks = append(p.Blocks, b)
	}
	caseAt, isKnown := map[[2]string]int{}, true
	var written, peak int64
	for _, t := range trials {
		room, isRoomKnown := t.Disk()
		b, key, bytes := &p.Blocks[blockAt[t.Block]], [2]string{t.Block, t.Label}, int64(room)
		if _, listed := caseAt[key]; !listed {
			caseAt[key] = len(b.Cases)
			planned := model.PlannedCase{Label: t.Label, Kind: t.Kind, Ranks: t.Ranks(), Settings: t.Case.Settings()}
			if isRoomKnown {
				planned.Bytes = &bytes
			}
			b.Cases = append(b.Cases, planned)
		}
		b.Cases[caseAt[key]].Launches++
		written, peak, isKnown = written+bytes, max(peak, bytes), isKnown && isRoomKnown
	}
	if isKnown {
		p.WrittenBytes, p.PeakBytes = &written, &peak
	}
	return p
}
