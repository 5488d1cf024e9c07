package tuner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/tools"
)

// partners lists pairs of settings that often gain only together: the second is added to the first. If the first is "",
// the second is tried alone.
func (s Search) partners() [][2]string {
	pairs := [][2]string{{"layout=chunked", "fill-values=false"}}
	alsoAlone := func(idea string) { pairs = append(pairs, [2]string{"mpi-io=collective", idea}, [2]string{"", idea}) }
	if !s.Library.IsOpenMPI() {
		const buffering = "hint.romio_cb_write=enable hint.romio_cb_read=enable"
		pairs = append(pairs, [2]string{"mpi-io=collective", buffering})
	} else if romio := s.romio(); romio != "" {
		alsoAlone("mca.io=" + romio)
	}
	// Without this, Intel MPI treats a parallel file system as a local one.
	if tools.IsIntelMPI(s.Library.MPI) && slices.Contains([]string{"lustre", "gpfs", "panfs"}, s.FileSystem) {
		alsoAlone("env.I_MPI_EXTRA_FILESYSTEM=1")
	}
	return pairs
}

// romio returns the value of mca.io that chooses ROMIO, or "" for an Open MPI that has none.
func (s Search) romio() string {
	for _, name := range s.IOComponents {
		if strings.HasPrefix(name, "romio") {
			return name
		}
	}
	switch {
	case s.IOComponents != nil:
		return ""
	case strings.HasPrefix(s.Library.MPI, "Open MPI 4."):
		return "romio321" // a lab that has not stored the components has used this name in its steps
	}
	return "^ompio"
}

func (s Search) isRemote() bool { return host.Mount{Type: s.FileSystem}.IsRemote() }

// WithPartners returns each move, followed by the move combined with each of its partners. On a remote file system,
// collective transfers seldom gain without their partner, so there the combinations go first; the Razor stage then
// shows whether the partner is needed.
func (s Search) WithPartners(moves []map[string]string) (all []map[string]string) {
	for _, move := range moves {
		first := len(all)
		for _, pair := range s.partners() {
			if key, value, _ := strings.Cut(pair[0], "="); key != "" && move[key] == value {
				both := Parse(pair[1])
				maps.Copy(both, move)
				all = append(all, both)
			}
		}
		if s.isRemote() && move["mpi-io"] != "" {
			first = len(all)
		}
		all = slices.Insert(all, first, move)
	}
	return all
}

// suggested returns the moves that have a reason: the partners of settings that have won, the Leads, and the user's
// lists. With isSatisfied and no goal, it leaves out the leads that change the layout of the files.
func (s Search) suggested(best config.Case, isSatisfied bool) (moves []map[string]string) {
	var ideas []string
	for _, pair := range s.partners() {
		key, value, _ := strings.Cut(pair[0], "=")
		if key != "" && best.Text(key) == value && s.Baseline.Text(key) != value {
			ideas = append(ideas, pair[1])
		}
	}
	moves = append(parseAll(ideas), s.WithPartners(s.Leads(best))...)
	for _, pair := range s.partners() {
		if pair[0] == "" && s.isRemote() { // on a remote file system, another MPI-IO layer is always tried
			moves = append(moves, Parse(pair[1]))
		}
	}
	if s.layoutLast() {
		moves = append(moves, slices.DeleteFunc(s.Leads(s.Baseline), func(move map[string]string) bool {
			return EffortOf(move) != config.NewLayout
		})...)
		slices.SortStableFunc(moves, func(a, b map[string]string) int { return cmp.Compare(EffortOf(a), EffortOf(b)) })
		moves = slices.DeleteFunc(moves, func(move map[string]string) bool {
			// Filters are all tried, so that the user sees their times against their sizes.
			return isSatisfied && s.GoalS == 0 && EffortOf(move) == config.NewLayout && move["compression"] == ""
		})
	}
	return append(moves, s.Listed()...)
}

// Listed returns the moves for the values that the user lists in [search].
func (s Search) Listed() (moves []map[string]string) {
	for _, key := range s.Choices.OwnKeys() {
		for _, value := range s.Choices.Values(key) {
			moves = append(moves, map[string]string{key: value})
			if strings.HasPrefix(key, "chunk") {
				moves = append(moves, map[string]string{key: value, "layout": "chunked"})
			}
		}
	}
	return moves
}

func (s Search) layoutLast() bool { return s.Style.LayoutLast && s.Baseline.Effort == "auto" }

// Blind returns the moves that no evidence suggests: the candidates of the settings table. The first value of each knob
// comes before the second value of any knob.
func (s Search) Blind() []map[string]string {
	var ideas []string
	for round, more := 0, true; more; round++ {
		more = false
		for _, setting := range config.Settings() {
			if round >= len(setting.Candidates) {
				continue
			}
			more = true
			if setting.Candidates[round] != "" {
				ideas = append(ideas, setting.Key+"="+setting.Candidates[round])
			}
		}
		for _, pair := range s.partners() {
			if round == 0 && pair[0] == "" {
				ideas = append(ideas, pair[1])
			}
		}
	}
	return slices.DeleteFunc(s.WithPartners(parseAll(ideas)), func(move map[string]string) bool {
		return s.layoutLast() && EffortOf(move) == config.NewLayout
	})
}

// Parse reads an idea of the tool's own: assignments with no space in them.
func Parse(idea string) map[string]string {
	move := map[string]string{}
	for _, word := range strings.Fields(idea) {
		key, value, _ := strings.Cut(word, "=")
		move[key] = value
	}
	return move
}

func parseAll(ideas []string) (moves []map[string]string) {
	for _, idea := range ideas {
		moves = append(moves, Parse(idea))
	}
	return moves
}

// untried returns the case of the first move that is allowed and new. A move that lost against an earlier best case is
// taken only if no other is left.
func (s Search) untried(best config.Case, moves []map[string]string, screened []Step) (next config.Case, found bool) {
	seen, lost := map[string]bool{s.Baseline.Identity(): true, best.Identity(): true}, map[string]bool{}
	for _, step := range screened {
		seen[step.To.Identity()] = true
		lost[step.To.Change(step.From)] = step.Result() == Lost
	}
	for _, move := range moves {
		to, err := best.WithAll(move)
		to = s.withoutIdleSettings(to)
		if err != nil || seen[to.Identity()] || !s.Allows(to) || !s.possible(to) {
			continue
		}
		if !lost[to.Change(best)] {
			return to, true
		}
		if !found {
			next, found = to, true
		}
	}
	return next, found
}

// Move returns the case after a move, without the settings that have no effect on it. It is false for one that the user
// does not allow, or the library cannot do. Changes to the source or to an input are let through.
func (s Search) Move(from config.Case, move map[string]string) (to config.Case, isPossible bool) {
	to, err := from.WithAll(move)
	to = s.withoutIdleSettings(to)
	return to, err == nil && s.Allows(to.Like(s.Baseline, to.Advised()...)) && len(to.Refusals(s.Library)) == 0
}

// withoutIdleSettings resets to the baseline each setting that has no effect on a case.
func (s Search) withoutIdleSettings(c config.Case) config.Case {
	idle := slices.DeleteFunc(c.Differences(s.Baseline), func(key string) bool { return c.Idle(key) == "" })
	return c.Like(s.Baseline, idle...)
}

func (s Search) possible(to config.Case) bool {
	return len(to.Refusals(s.Library)) == 0 && !s.Veto(to)
}

// Allows reports whether a case differs from the baseline only in knobs, and only as the user lets it.
func (s Search) Allows(c config.Case) bool {
	most := map[string]config.Effort{
		"environment": config.EnvironmentOnly, "property": config.PropertyCall,
		"layout": config.NewLayout, "auto": config.NewLayout,
	}[s.Baseline.Effort]
	return !slices.ContainsFunc(c.Differences(s.Baseline), func(key string) bool {
		setting, _ := config.Lookup(key) // a case holds known keys only
		listed := s.Choices.Values(key)
		return setting.Role != config.Knob || setting.Effort > most || listed != nil && !slices.Contains(listed, c.Text(key))
	})
}

func effortOf(key string) config.Effort {
	setting, _ := config.Lookup(key) // an unknown key fails when the move is made
	return setting.Effort
}

// EffortOf is the effort of the hardest part of a move.
func EffortOf(move map[string]string) (effort config.Effort) {
	for key := range maps.Keys(move) {
		effort = max(effort, effortOf(key))
	}
	return effort
}
