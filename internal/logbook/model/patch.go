package model

import (
	"fmt"
	"regexp"
	"strings"

	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
)

// A Patch is a change of the user's source. Its times are those of the whole run, and are absent if it has not run.
type Patch struct {
	// File is its name in the lab.
	File    string  `json:"file"`
	BeforeS float64 `json:"before_s,omitempty"`
	AfterS  float64 `json:"after_s,omitempty"`
	Speedup float64 `json:"speedup,omitempty"`
	Price   string  `json:"price"`
	// Summary says what it was checked on, or why it was not.
	Summary string      `json:"summary"`
	Edits   []PatchEdit `json:"edits"`
	// Apply is the command that applies it. Text is that of its file, in the encoding of the user's source.
	Apply string           `json:"apply"`
	Text  diagnose.Private `json:"-"`
	Diff  diagnose.Private `json:"-"`
}

// A PatchEdit has a place in the source as it is, and an instruction.
type PatchEdit struct {
	Where string           `json:"where"`
	What  diagnose.Private `json:"what"`
}

// Shown is the diff as text for a reader. It is "" on a page that is shared.
func (p Patch) Shown() string { return usertext.Text([]byte(p.Diff)) }

// Abridged has only the lines that change, and one line in place of each long run of new ones, which are helper
// functions.
func (p Patch) Abridged() string {
	short := longAddition.ReplaceAllStringFunc(p.Shown(), func(lines string) string {
		var names []string
		for _, definition := range helperName.FindAllStringSubmatch(lines, -1) {
			names = append(names, definition[1])
		}
		if names == nil {
			return lines
		}
		return fmt.Sprintf("+[%d lines define %s]\n", strings.Count(lines, "\n"), strings.Join(names, ", "))
	})
	return unchanged.ReplaceAllString(short, "")
}

var (
	unchanged    = regexp.MustCompile(`(?m)^([ @\\].*|\+\r?)\n`)
	longAddition = regexp.MustCompile(`(?m)(^\+.*\n){15,}`)
	helperName   = regexp.MustCompile(`(?m)^\+(?:def|class|static \w+) (\w+)`)
)

// Patches has at most one patch: Patch if it has run, gave equal output and was faster, and otherwise
// Untested.
type Patches struct {
	Patch    *Patch `json:"patch"`
	Untested *Patch `json:"untested_patch,omitempty"`
	// NoPatch says why lines have none.
	NoPatch []string `json:"no_patch,omitempty"`
}

// Handed returns the patch that the user gets, proven or not, or nil.
func (p Patches) Handed() *Patch {
	if p.Patch != nil {
		return p.Patch
	}
	return p.Untested
}

// Verified is the answer of verify. Its times are those of the whole run, and are absent if the program has failed.
type Verified struct {
	// Output is equal, different or not-compared.
	Output  string         `json:"output"`
	Failed  bool           `json:"failed"`
	BeforeS float64        `json:"before_s,omitempty"`
	AfterS  float64        `json:"after_s,omitempty"`
	Speedup float64        `json:"speedup,omitempty"`
	Lines   []VerifiedLine `json:"lines"`
	Summary string         `json:"summary"`
	Detail  string         `json:"detail"`
	// ProgramRuns counts the starts of the user's program by this command.
	ProgramRuns int `json:"program_runs"`
	// Table shows the Lines.
	Table *Table `json:"-"`
}

// A VerifiedLine is a slow line of the first run, and the lines that do its work Now. Where is "" for new work.
type VerifiedLine struct {
	Where       string   `json:"where"`
	Now         []string `json:"now"`
	BeforeS     float64  `json:"before_s"`
	AfterS      float64  `json:"after_s"`
	BeforeCalls float64  `json:"before_calls"`
	AfterCalls  float64  `json:"after_calls"`
}
