package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/profile"
)

// A Line is a slow place in the program, with all that is known of its time. No rule decides whether it is shown.
type Line struct {
	profile.SourceLine
	// Call is the line's costliest HDF5 function, and Dataset is the dataset of that call. Command is the command of
	// the process, for a place that has no source line.
	Call    string   `json:"call,omitempty"`
	Dataset string   `json:"dataset,omitempty"`
	Command string   `json:"command,omitempty"`
	Callers []string `json:"callers,omitempty"`
	// Kinds has the seconds by kind of work. Without the time in waiting, they add up to Seconds.
	Kinds map[string]float64 `json:"kinds"`
	// Bytes counts the bytes that the line's transfers select, and NeededBytes the distinct bytes among them. FloorS is
	// the time that moving NeededBytes once would take, or nil where the storage's rate was not measured.
	Bytes       float64  `json:"bytes"`
	NeededBytes float64  `json:"needed_bytes"`
	FloorS      *float64 `json:"floor_s"`
	NearFloor   bool     `json:"near_floor"`
	// Measures are sentences that say why the line takes longer than FloorS. Rules names the findings at the line.
	// UnexplainedS is the time that neither accounts for.
	Measures     []string `json:"measures"`
	Rules        []string `json:"rules"`
	UnexplainedS float64  `json:"unexplained_s"`
	Text         Private  `json:"-"`
}

// Lines explains the source lines with the most time, given the profile's findings.
func Lines(p *profile.Profile, findings []Finding) []Line {
	lines := []Line{}
	for _, source := range p.Lines() {
		main := source.Main
		line := Line{
			SourceLine: source, Call: main.Call, Dataset: main.Dataset, Command: main.Command, Callers: main.Callers,
			Kinds: map[string]float64{}, Bytes: source.Work.Bytes, NeededBytes: source.Work.NeededBytes,
			Measures: []string{}, Rules: []string{}, Text: Private(p.TextAt(source.Where)),
		}
		for kind := range profile.WorkKinds {
			if seconds := source.SecondsOf(kind); seconds > 0 {
				line.Kinds[kind.String()] = seconds
			}
		}
		line.findFloor(p)
		line.explain(p, findings)
		lines = append(lines, line)
	}
	return lines
}

// From this size on, a request to the file system costs what its bytes do.
const largeRequest = 256 << 10

func (l *Line) findFloor(p *profile.Profile) {
	// A plain file may be written a few times as fast as a new one, and no line is quicker than starting HDF5.
	const nearFactor, nearS = 3, 0.005
	rate, w := p.Rates.Read, &l.Work
	if l.Main.Activity != profile.Reading {
		rate = p.Rates.Write
	}
	if rate <= 0 || len(l.Kinds) == 0 {
		return
	}
	floorS := w.NeededBytes / float64(p.Ranks) / rate
	// The line's own large requests measure the real storage, while p.Rates may be those of the page cache.
	if w.Requests > 0 && w.StorageBytes >= largeRequest*w.Requests {
		floorS = max(floorS, l.SecondsOf(profile.Storage)*min(1, w.NeededBytes/w.StorageBytes))
	}
	floorS = min(floorS, l.Seconds)
	l.FloorS, l.NearFloor = &floorS, l.Seconds <= nearFactor*floorS+nearS
}

// explain fills in Measures, Rules and UnexplainedS. Explanations overlap, so only the largest counts: one measure, one
// finding, or the floor plus the time in filters and conversions.
func (l *Line) explain(p *profile.Profile, findings []Finding) {
	isCostlyHere := func(f Finding) bool {
		return !f.Minor && len(f.Where) > 0 && f.Where[0] == l.Where && f.CostS >= l.Seconds/2
	}
	// A line is not said to have little to gain beside a finding that would gain much.
	if l.NearFloor = l.NearFloor && !slices.ContainsFunc(findings, isCostlyHere); l.NearFloor {
		return
	}
	var explainedS float64
	for _, measure := range measures {
		if text, seconds := measure(p, l); text != "" && seconds >= leastOfLine*l.Seconds {
			l.Measures, explainedS = append(l.Measures, text), max(explainedS, seconds)
		}
	}
	for _, f := range findings {
		if !f.Minor && slices.Contains(f.Where, l.Where) {
			l.Rules, explainedS = append(l.Rules, f.Rule), max(explainedS, f.CostS/float64(len(f.Where)))
		}
	}
	var namedS float64
	for _, kind := range []profile.WorkKind{profile.Compressing, profile.Decompressing, profile.Converting} {
		namedS += l.SecondsOf(kind)
	}
	if l.FloorS != nil {
		namedS += *l.FloorS
	}
	if rest := l.Seconds - max(explainedS, namedS); rest >= leastOfLine*l.Seconds {
		l.UnexplainedS = rest
	}
}

// leastOfLine is the share of a line's time that is worth a sentence.
const leastOfLine = 0.2

// A KindTime is the part of a line's time that goes into one kind of work.
type KindTime struct {
	Kind    profile.WorkKind
	Seconds float64
}

func (k KindTime) String() string { return k.Kind.String() + " " + units.Seconds(k.Seconds) }

// MainKinds returns the kinds of work that take at least 3% of the line's time, the costliest first.
func (l *Line) MainKinds() (kinds []KindTime) {
	for kind := range profile.WorkKinds {
		if kind != profile.Waiting && l.SecondsOf(kind) >= 0.03*l.Seconds {
			kinds = append(kinds, KindTime{kind, l.SecondsOf(kind)})
		}
	}
	slices.SortStableFunc(kinds, func(a, b KindTime) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return kinds
}

// CallsText words what the line calls, as in "20 calls of H5Dread on /table".
func (l *Line) CallsText() string {
	text := units.Plural(int(l.Calls), "call")
	if l.Call != "" && l.Main.Calls >= l.Calls {
		text += " of " + l.Call
	} else if l.Call != "" {
		text += ", mostly " + l.Call
	}
	if l.Dataset != "" {
		text += " on " + l.Dataset
	}
	if l.Dataset != "" && l.Datasets > 1 {
		text += " and other datasets"
	}
	return text
}

// Account words where the line's time goes, in one sentence.
func (l *Line) Account() string {
	var parts []string
	for _, kind := range l.MainKinds() {
		parts = append(parts, kind.String())
	}
	if parts == nil {
		return l.CallsText() + "."
	}
	return l.CallsText() + ": " + strings.Join(parts, ", ") + "."
}

// Origin names the callers of the line, or the process of a place that has no line. It may be "".
func (l *Line) Origin() string {
	const shown = 3
	callers := slices.DeleteFunc(slices.Clone(l.Callers), func(place string) bool { return place == l.Where })
	if l.Command != "" {
		return "It has no source line. Its process is: " + l.Command
	} else if len(callers) > 0 {
		return "Called from " + strings.Join(callers[:min(shown, len(callers))], ", from ") + "."
	}
	return ""
}

// Verdict compares the line's time with its floor. It is "" if there is nothing to say.
func (l *Line) Verdict() string {
	var sentences []string
	switch {
	case l.NearFloor && *l.FloorS < l.Seconds/10:
		return "It is too short to gain much."
	case l.NearFloor:
		return "It is near its floor of " + units.Seconds(*l.FloorS) + ", so there is little to gain."
	case l.FloorS != nil && l.NeededBytes > 0:
		sentences = append(sentences, fmt.Sprintf("Moving its %s once would take %s.", units.Bytes(l.NeededBytes),
			units.Seconds(*l.FloorS)))
	case l.FloorS != nil && l.Bytes == 0:
		sentences = append(sentences, "It moves no data.")
	}
	if l.UnexplainedS > 0 {
		sentences = append(sentences, units.Seconds(l.UnexplainedS)+" is unexplained.")
	}
	return strings.Join(sentences, " ")
}

// Outside says that most of a run is not I/O, or returns "".
func Outside(p *profile.Profile) string {
	const littleIO = 0.2
	ioS := p.SitesS + p.WrapperS
	if !p.Traced || p.SitesS+p.LikelyWrapperS() >= littleIO*p.RunS || p.SpanS <= 0 || p.SpanS > p.RunS {
		return ""
	}
	return fmt.Sprintf("Most of the run is outside I/O: %s before the first HDF5 call and after the last, as in starting "+
		"and importing, and %s between the calls, in the program or in a library.", units.Seconds(p.RunS-p.SpanS),
		units.Seconds(max(0, p.SpanS-ioS)))
}

// Lead returns the opening sentence of a report that has no finding. It is "" without lines.
func Lead(lines []Line) string {
	i := slices.IndexFunc(lines, func(l Line) bool { return !l.NearFloor })
	switch {
	case len(lines) == 0:
		return ""
	case i < 0:
		return "Its lines are near their floors, so there is little to gain."
	}
	l := lines[i]
	lead := fmt.Sprintf("No rule knows a fault, but %s takes %s", l.Where, units.Seconds(l.Seconds))
	if l.UnexplainedS > 0 {
		return lead + ", of which " + units.Seconds(l.UnexplainedS) + " is unexplained."
	}
	return lead + "."
}
