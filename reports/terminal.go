package reports

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"

	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/logbook/model"
)

// printable replaces the characters that could control a terminal or reorder a line,
// so that text from files and programs is safe to print.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// A Terminal prints results as aligned lines.
type Terminal struct {
	out    io.Writer
	colour bool
}

// NewTerminal uses colour only on a terminal, and never under NO_COLOR.
func NewTerminal(out io.Writer) Terminal {
	return Terminal{out, isTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Line prints one line.
func (t Terminal) Line(format string, args ...any) {
	fmt.Fprintln(t.out, printable(fmt.Sprintf(format, args...)))
}

// These ANSI codes have equal length, so that coloured columns still align.
const bold, green, yellow, red, plain = "01", "32", "33", "31", "39"

func (t Terminal) paint(code, text string) string {
	text = printable(text)
	if !t.colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (t Terminal) state(s model.State) string {
	code := plain
	switch s {
	case model.Done:
		code = green
	case model.Failed:
		code = red
	case model.Stale, model.Partial:
		code = yellow
	}
	return t.paint(code, string(s))
}

// columns prints rows indented and aligned. Their cells must be printable already.
func (t Terminal) columns(rows [][]string) {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(w, "  "+strings.Join(row, "\t"))
	}
	_ = w.Flush() // a Builder cannot fail
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(t.out, strings.TrimRight(line, " \n"))
	}
}

// cells makes each text printable and puts it on one line, for a row of a table.
func cells(texts ...string) []string {
	for i, text := range texts {
		texts[i] = strings.Join(strings.Fields(printable(text)), " ")
	}
	return texts
}

// Table prints a table with its title, or nothing if it has no rows.
func (t Terminal) Table(table *model.Table) {
	if len(table.Rows) == 0 {
		return
	}
	rows := [][]string{table.Columns}
	for _, row := range table.Rows {
		var texts []string
		for _, cell := range row.Cells {
			texts = append(texts, cell.Text)
		}
		rows = append(rows, cells(texts...))
	}
	t.Line("\n%s:", table.Title)
	t.columns(rows)
}

// Blocks prints each block's state and summary.
func (t Terminal) Blocks(blocks []model.Block) {
	var rows [][]string
	for _, b := range blocks {
		summary := b.Summary
		if summary == "" && b.Left > 0 {
			summary = units.Plural(b.Left, "launch") + " left."
		}
		row := cells(b.Name, "", summary)
		row[1] = t.state(b.State)
		rows = append(rows, row)
	}
	t.columns(rows)
}

// Overview prints what the logbook's first screen shows, except the next command.
func (t Terminal) Overview(o model.Overview) {
	fmt.Fprintf(t.out, "\n%s\n", t.paint(bold, o.Headline))
	t.Line("%s", o.Detail)
	for _, lead := range o.Leads {
		t.Line("%s", lead)
	}
	if o.Outside != "" {
		t.Line("%s", o.Outside)
	}
	t.Warnings(o.Caveats)
	for _, table := range o.Tables {
		t.Table(table)
	}
	t.Lines(o.LinesTitle(), o.Lines)
	t.patches(o.Patches)
	t.Advice(o.OpenAdvice())
	if o.FindingsLead != "" {
		t.Line("\n%s", o.FindingsLead)
	}
	t.Findings(o.Findings, false)
	if o.WholeRun != nil {
		t.Line("")
		return
	}
	var phases []string
	for _, phase := range o.Phases {
		phases = append(phases, fmt.Sprintf("phase%d %s", phase.Number, t.state(phase.State)))
	}
	fmt.Fprintf(t.out, "\n%s\n", strings.Join(phases, "   "))
}

// Lines prints where the time of each slow line goes.
func (t Terminal) Lines(title string, lines []diagnose.Line) {
	if len(lines) > 0 {
		t.Line("\n%s:", title)
	}
	for _, l := range lines {
		t.lineHead(l)
		for _, detail := range []string{l.Account(), strings.Join(l.Measures, " "), l.Verdict(), l.Origin()} {
			if detail != "" {
				t.Line("%16s%s", "", detail)
			}
		}
	}
}

func (t Terminal) lineHead(l diagnose.Line) {
	head := fmt.Sprintf("%9s %4s  %s", units.Seconds(l.Seconds), units.Percent(l.Share), l.Where)
	fmt.Fprintln(t.out, strings.TrimRight(t.paint(bold, head)+"   "+printable(string(l.Text)), " "))
}

// Advice prints each change that the user has to make, with its code and its price.
func (t Terminal) Advice(all []model.Advice) {
	for _, a := range all {
		place := ""
		if len(a.Where) > 0 {
			place = " for " + strings.Join(a.Where, ", ")
		}
		fmt.Fprintf(t.out, "\n%s\n", t.paint(bold, "Advice"+place+": "+a.Change+"."))
		t.Line("   %s\n", a.Brief)
		const mostCommands = 5
		for i, line := range slices.Collect(strings.Lines(a.How)) {
			if i == mostCommands && a.Kind == model.FileAdvice {
				t.Line("     # The logbook has the rest, as does hdf5lab status --json.")
				break
			}
			t.Line("%s", strings.TrimRight("     "+line, " \n"))
		}
		t.Line("\n   Price: %s", a.Price)
	}
}

// Findings prints each finding's cost, evidence and settings to try.
// With full, it also prints the basis of the cost and the advice.
func (t Terminal) Findings(findings []diagnose.Finding, full bool) {
	for i, f := range findings {
		fmt.Fprintf(t.out, "\n%d. %s, %s (%s)\n", i+1, t.paint(bold, f.Title), f.Cost(), f.Rule)
		t.Line("   %s", f.Evidence)
		if len(f.Where) > 0 {
			t.Line("   At: %s", strings.Join(f.Where, ", "))
		}
		if f.Line != "" {
			t.Line("       %s", f.Line)
		}
		if f.Cured {
			t.Line("   The fix cures this.")
		}
		if full {
			overlap := ""
			if f.Overlaps != "" {
				overlap = " Also counted under " + f.Overlaps + "."
			}
			t.Line("   Cost: %s.%s\n   %s", f.Basis, overlap, f.Advice)
		}
		if len(f.Try) > 0 {
			t.Line("   Try: %s", cure.Words(f.Try, "   or   "))
		}
		if full && len(f.Cures) > 0 {
			t.Line("   A replay can measure: %s", cure.Words(f.Cures, "   or   "))
		}
	}
}

// Diagnosis prints what one file shows.
func (t Terminal) Diagnosis(d model.Diagnosis) {
	fmt.Fprintf(t.out, "%s\n", t.paint(bold, d.File+": "+d.Summary))
	t.Warnings(d.Notes)
	if t.Lines("The slow lines", d.Lines); d.Ranking != nil {
		t.Table(d.Ranking.Table)
	}
	var cheap, symptoms []string
	for _, part := range d.Block.Parts {
		t.Findings(part.Findings, true)
		for _, f := range part.Symptoms {
			symptoms = append(symptoms, f.Rule)
		}
		for _, f := range part.Cheap {
			cheap = append(cheap, f.Rule)
		}
	}
	if symptoms != nil {
		t.Line("\nSymptoms of these: %s.", strings.Join(symptoms, ", "))
	}
	if cheap != nil {
		t.Line("\nToo cheap to matter: %s.", strings.Join(cheap, ", "))
	}
}

// Next names the command to type next.
func (t Terminal) Next(command string) { fmt.Fprintln(t.out, "Next: "+t.paint(bold, command)) }

// Plan prints the cases of each block with their launches and bytes.
func (t Terminal) Plan(p model.Plan) {
	rows := [][]string{{"block", "case", "ranks", "launches", "each writes"}}
	var notes []string
	for _, b := range p.Blocks {
		for _, c := range b.Cases {
			written := "unknown"
			if c.Bytes != nil {
				written = units.Bytes(float64(*c.Bytes))
			}
			rows = append(rows, cells(b.Name, c.Label, fmt.Sprint(c.Ranks), fmt.Sprint(c.Launches), written))
		}
		if b.Note != "" {
			notes = append(notes, b.Name+": "+b.Note)
		}
	}
	if p.Launches > 0 {
		t.columns(rows)
	}
	for _, note := range notes {
		t.Line("  %s", note)
	}
	if launches := units.Plural(p.Launches, "launch"); p.WrittenBytes == nil {
		t.Line("%s. How much they write in all is unknown.", launches)
	} else {
		t.Line("%s, writing %s in all; at most %s is on disk at once.", launches,
			units.Bytes(float64(*p.WrittenBytes)), units.Bytes(float64(*p.PeakBytes)))
	}
	if p.Cost != "" {
		t.Line("%s", p.Cost)
	}
}

// Checkup prints the doctor's report.
func (t Terminal) Checkup(c model.Checkup) {
	var facts, tools [][]string
	for _, fact := range c.Facts {
		facts = append(facts, cells(fact.Name, fact.Value))
	}
	for _, tool := range c.Tools {
		row := cells(tool.Name, "", tool.Path)
		if tool.Path == "" {
			row[1] = t.paint(yellow, "missing")
			row[2] = tool.Purpose + "; " + tool.Remedy
		} else {
			row[1] = t.paint(green, "found")
		}
		tools = append(tools, row)
	}
	t.columns(facts)
	if tools != nil {
		t.Line("\nThe tools of the benchmark's logbook:")
		t.columns(tools)
	}
	t.Line("")
	others := slices.Clone(c.Problems)
	for _, use := range c.Uses {
		state := t.paint(green, "ready")
		if !use.Ready {
			state = t.paint(red, "not ready")
		}
		fmt.Fprintf(t.out, "%s: %s; %s.\n", t.paint(bold, use.Title), state, strings.TrimSuffix(printable(use.Detail), "."))
		others = slices.DeleteFunc(others, func(problem string) bool { return problem == use.Detail })
	}
	for _, problem := range others {
		fmt.Fprintln(t.out, t.paint(red, problem))
	}
}

// Tested prints a verdict on a change.
func (t Terminal) Tested(label string, tested model.Tested) {
	code := yellow
	switch tested.Verdict {
	case stats.Faster:
		code = green
	case compare.Unsafe, compare.Failed:
		code = red
	}
	fmt.Fprintf(t.out, "%s: %s\n", t.paint(bold, label), t.paint(code, string(tested.Verdict)))
	t.Line("  %s", tested.Summary)
	t.Warnings(tested.Warnings)
}

// Replayed prints the result of one replay.
func (t Terminal) Replayed(r model.Replayed) {
	t.Line("%s", r.Summary)
	t.Warnings(r.Warnings)
	for _, call := range r.Unreplayed {
		t.Line("  Not replayed: %s", call)
	}
}

// Warnings prints reasons to distrust a result.
func (t Terminal) Warnings(texts []string) {
	for _, text := range texts {
		fmt.Fprintln(t.out, t.paint(yellow, "  ! "+text))
	}
}
