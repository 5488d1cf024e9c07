package model

import (
	"strings"

	"hdf5lab/internal/advice"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/diagnose"
)

// A Speedup is the reference's median time over the candidate's, with its interval. One that was not measured is null.
type Speedup struct {
	Speedup *float64 `json:"speedup"`
	Low     *float64 `json:"low"`
	High    *float64 `json:"high"`
	// BeforeS and AfterS are those medians. The second is scaled to the same bytes, if the change moves others.
	BeforeS float64 `json:"before_s,omitempty"`
	AfterS  float64 `json:"after_s,omitempty"`
}

// A Tested change is the answer of try.
type Tested struct {
	Verdict stats.Verdict `json:"verdict"`
	Speedup
	// On is the time that was compared: write, read or total.
	On string `json:"on"`
	// Wall is the speed-up of the whole run, for the user's own program.
	Wall *Speedup `json:"wall,omitempty"`
	// Settings are those that differ from the baseline, and Runs counts the launches, warm-ups included.
	Settings map[string]string `json:"settings"`
	Runs     int               `json:"runs"`
	// Output is equal, different or not-compared.
	Output string `json:"output"`
	// ConfirmedOn is what the speed-up was measured on: program, replay or benchmark.
	ConfirmedOn string `json:"confirmed_on"`
	// ProgramRuns counts the starts of the user's program by this command.
	ProgramRuns int `json:"program_runs"`
	// Checked is set once the program has run with a fix from its replay.
	Checked *Checked `json:"checked,omitempty"`
	// RepeatsNeeded would decide an inconclusive comparison.
	RepeatsNeeded int      `json:"repeats_needed,omitempty"`
	Summary       string   `json:"summary"`
	Warnings      []string `json:"warnings"`
}

// Checked is the time of the program without a fix, and of its one run with it. So it has no interval.
type Checked struct {
	// On is wall for runs that were not recorded, and otherwise the time in HDF5 that the search has compared.
	On      string  `json:"on"`
	BeforeS float64 `json:"before_s"`
	AfterS  float64 `json:"after_s"`
	Speedup float64 `json:"speedup"`
}

// Replayed is the answer of replay. The times are those in HDF5.
type Replayed struct {
	TotalS    float64 `json:"total_s"`
	RecordedS float64 `json:"recorded_s"`
	// Fidelity is faithful, not-faithful or not-checked. Faithful is true only for the first, which has no Reasons.
	Faithful bool             `json:"faithful"`
	Fidelity string           `json:"fidelity"`
	Reasons  []FidelityReason `json:"reasons"`
	// SameWork: the calls, bytes, inputs and nodes are those of the recording. Unlike Faithful, noise cannot change it.
	SameWork bool `json:"same_work"`
	// Unreplayed names each function of which calls could not be made, with their number and the reason.
	Unreplayed []string `json:"unreplayed"`
	Summary    string   `json:"summary"`
	Warnings   []string `json:"warnings"`
}

// A FidelityReason says why a replay is not faithful, or was not checked. Scripts should look at its Code.
type FidelityReason struct {
	Code string `json:"code"`
	Text string `json:"text"`
}

// Tuned is the answer of tune. Its figures are those of the confirmation.
type Tuned struct {
	Tested
	Confirmed  bool   `json:"confirmed"`
	Candidates int    `json:"candidates"`
	Stopped    string `json:"stopped"`
	// Notices are the Warnings that are about the search, and not about the figures of its confirmation.
	Notices []string `json:"-"`
	// WholeRun is absent for the benchmark.
	WholeRun *WholeRun `json:"whole_run,omitempty"`
	// Lines are the slow ones of the first run.
	Lines []diagnose.Line `json:"lines"`
	// Advice is the best first.
	Advice []Advice `json:"advice"`
	Patches
}

// Notify adds notices.
func (t *Tuned) Notify(texts ...string) {
	t.Warnings, t.Notices = append(t.Warnings, texts...), append(t.Notices, texts...)
}

// The kinds of advice.
const CodeAdvice, FileAdvice = "code", "file"

// Advice is a change that the user has to make, and that was faster on a replay. Its speed-up is that of the time in
// HDF5, over the program as it is.
type Advice struct {
	Kind   string `json:"kind"`
	Change string `json:"change"`
	// Where has the places in the source, costliest first. How is code in the program's language, or a command.
	Where []string `json:"where"`
	How   string   `json:"how"`
	Speedup
	Price string `json:"price"`
	// Settings are those of the replay, and Rule is the finding that has proposed them.
	Settings map[string]string `json:"settings"`
	Rule     string            `json:"rule"`
	// SavedS is what one run of the program saves. RepackS is what a change to a file took once, and RepaidAfter the
	// number of runs that save as much.
	SavedS      float64 `json:"saved_s"`
	RepackS     float64 `json:"repack_s,omitempty"`
	RepaidAfter int     `json:"repaid_after,omitempty"`
	Summary     string  `json:"summary"`
	// Brief is the Summary for the first screen, which has no time of a replay.
	Brief string `json:"-"`
	// IsPatched: the patch makes this change, or saves as much.
	IsPatched bool `json:"-"`
}

// Code returns the advice as something to copy.
func (a Advice) Code() advice.Code {
	code := advice.Code{Text: a.How, Note: "Run this once, and let the program read the copy."}
	if a.Kind == FileAdvice {
		return code
	}
	code.IsDiff, code.Note = true, "Add these lines, as their comment says."
	if strings.Contains("\n"+a.How, "\n-") {
		code.Note = "This is an example. Make the same change in your own code: the lines with + replace those with −."
	} else if !strings.Contains("\n"+a.How, "\n+") {
		code.Text = Added(a.How)
	}
	return code
}

// Added returns a diff that adds a text.
func Added(text string) string {
	return "+" + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n+") + "\n"
}
