// Package model is what a lab shows, in a form that says nothing of HTML or terminals.
// Every number in it is final: reports only lays it out.
package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"hdf5lab/internal/advice"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/logbook/notebook"
	"hdf5lab/internal/profile"
)

// A State is how far a block or a phase has come.
type State string

// The states.
const (
	Pending State = "pending"
	Partial State = "partial"
	// Stale: it was measured, but with other settings or on another site.
	Stale   State = "stale"
	Done    State = "done"
	Skipped State = "skipped"
	Failed  State = "failed"
)

// A Block is what one live block of the notebook shows.
type Block struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	Phase int    `json:"phase"`
	State State  `json:"state"`
	// Left counts the launches that are known to be left.
	Left     int      `json:"launches_left"`
	Summary  string   `json:"summary"`
	Warnings []string `json:"warnings,omitempty"`
	Parts    []Part   `json:"-"`
	// Lead is what the first screen says of the block, if anything. LeadDetail follows it, and LeadChart may.
	Lead       string `json:"-"`
	LeadDetail string `json:"-"`
	LeadChart  *Chart `json:"-"`
	// Command and Datasets are what the block of a diagnosis names of the user's, for a page that leaves them out.
	Command  string   `json:"-"`
	Datasets []string `json:"-"`
}

// Add appends parts.
func (b *Block) Add(parts ...Part) { b.Parts = append(b.Parts, parts...) }

// Warn adds the warnings that are not empty, and that the block does not have yet.
func (b *Block) Warn(warnings ...string) { b.Warnings = usertext.AppendNew(b.Warnings, warnings...) }

// A Part has one of its fields set.
type Part struct {
	// A Heading with an Anchor is where a link of the first screen leads.
	Heading, Anchor string
	Text            string
	Facts           []Fact
	Table           *Table
	Chart           *Chart
	Raw             *Raw
	Flame           *Flame
	Grids           *Grids
	Listing         *Listing
	Code            *advice.Code
	// Findings are ranked. Symptoms follow from them, and Cheap cost little: both are folded away.
	Findings, Symptoms, Cheap []diagnose.Finding
	Advice                    []Advice
}

// A Diagnosis explains one file, or the files of one trace, without a lab.
type Diagnosis struct {
	File     string             `json:"file"`
	Format   string             `json:"format"`
	NProcs   int                `json:"nprocs"`
	Totals   map[string]float64 `json:"totals"`
	Findings []diagnose.Finding `json:"findings"`
	Summary  string             `json:"summary"`
	Notes    []string           `json:"notes"`
	// Lines are the places in the program's source with the most time in I/O.
	Lines []diagnose.Line `json:"lines,omitempty"`
	// Software has the releases that a trace ran on. Counts are what compare needs of it.
	Software map[string]string `json:"software,omitempty"`
	Counts   *profile.Census   `json:"counts,omitempty"`
	// Ranking is set for a directory of Darshan logs.
	Ranking *Ranking `json:"ranking,omitempty"`
	// UsesHDF5: the file itself shows that the program does.
	UsesHDF5 bool `json:"-"`
	// Renames has pairs of a path that tells where the user's files lie, and what the JSON has in its place.
	// PublicFile, if set, does that for File.
	Renames    []string `json:"-"`
	PublicFile string   `json:"-"`
	Block      Block    `json:"-"`
	// Sharing says what the file itself gives away. It is one of the Notes, but no reason to distrust a page.
	Sharing string `json:"-"`
}

// MarshalJSON applies the Renames wherever a path stands, so that the result can be committed.
func (d Diagnosis) MarshalJSON() ([]byte, error) {
	type fields Diagnosis
	d.File = cmp.Or(d.PublicFile, d.File)
	data, err := json.Marshal(fields(d))
	var pairs []string
	for _, text := range d.Renames {
		quoted, _ := json.Marshal(text) // a string always marshals
		pairs = append(pairs, string(quoted[1:len(quoted)-1]))
	}
	return []byte(strings.NewReplacer(pairs...).Replace(string(data))), err
}

// A Fact is a named value.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Raw is a program's output. It is folded unless Open.
type Raw struct {
	Title, Text string
	Open        bool
	// IsPrivate: it may hold the user's source or the names of their datasets.
	IsPrivate bool
}

// A Phase sums up its blocks.
type Phase struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	State  State  `json:"state"`
}

// Overview is the first screen, and the terminal's answer.
type Overview struct {
	// Subject names what the page is about, such as a program. It is "" for the benchmark.
	Subject string `json:"-"`
	Where   []Fact `json:"where"`
	// Headline is the one answer; Detail backs it.
	Headline string `json:"headline"`
	Detail   string `json:"detail,omitempty"`
	// WholeRun is nil unless the lab has measured a program. With it, the page folds the notebook away.
	WholeRun *WholeRun `json:"whole_run,omitempty"`
	// LeadFile is the name that Detail begins with, on the page of a diagnosis.
	LeadFile string `json:"-"`
	// Leads are further results, such as a sweep's.
	Leads []string `json:"leads,omitempty"`
	// Fix says what each setting of the headline is.
	Fix     []Fact   `json:"-"`
	Caveats []string `json:"caveats"`
	Chart   *Chart   `json:"-"`
	Tables  []*Table `json:"-"`
	// Lines are the slow ones of the first run. Outside says that most of it is not I/O.
	Lines   []diagnose.Line `json:"lines"`
	Outside string          `json:"outside,omitempty"`
	// LinesRuns has the run that the lines come from. LinesOf names it, if the headline has the time of another.
	LinesRuns []string `json:"-"`
	LinesOf   string   `json:"-"`
	// FindingsLead introduces the findings, where the headline has times from other runs.
	FindingsLead string `json:"-"`
	// Findings are the costliest, with none that counts another's seconds again.
	Findings []diagnose.Finding `json:"findings"`
	// Advice is the best first.
	Advice []Advice `json:"advice,omitempty"`
	Patches
	// Verified is set as long as the newest run is that of the user's own edit.
	Verified *Verified `json:"verified,omitempty"`
	Phases   []Phase   `json:"phases"`
	// Next is the command to type next.
	Next string `json:"next"`
}

// LinesTitle stands above the slow lines.
func (o Overview) LinesTitle() string { return strings.TrimSpace("The slow lines " + o.LinesOf) }

// OpenAdvice is the advice that the patch does not cover.
func (o Overview) OpenAdvice() []Advice {
	return slices.DeleteFunc(slices.Clone(o.Advice), func(a Advice) bool { return a.IsPatched })
}

// Logbook is all that a lab shows.
type Logbook struct {
	Overview
	// MeasuredOn names the host that is adding runs now. Only status fills it in.
	MeasuredOn string         `json:"measured_on,omitempty"`
	Blocks     []Block        `json:"blocks"`
	Prose      notebook.Prose `json:"-"`
}

// A Run is one row of the export. Metrics are in bytes and seconds; one that was not measured is absent.
type Run struct {
	ID      string `json:"id"`
	Block   string `json:"block"`
	Kind    string `json:"kind"`
	Label   string `json:"label"`
	Status  string `json:"status"`
	Message string `json:"message,omitempty"`
	Started string `json:"started"`
	Host    string `json:"host"`
	Policy  string `json:"policy,omitempty"`
	// Stage and Arm place a run in a comparison. WarmUp: its time counts nowhere.
	Stage    string             `json:"stage,omitempty"`
	Arm      string             `json:"arm,omitempty"`
	WarmUp   bool               `json:"warm_up"`
	Settings map[string]string  `json:"settings"`
	Metrics  map[string]float64 `json:"metrics"`
}

// Evidence is a run as the logbook's appendix shows it.
type Evidence struct {
	ID, Label, Status, Summary string
	WarmUp                     bool
	Files                      []Raw
}

// A Plan lists launches, by block.
type Plan struct {
	Blocks   []PlannedBlock `json:"blocks"`
	Launches int            `json:"launches"`
	// WrittenBytes is the total over all launches, and PeakBytes the most that is on disk at once.
	// Both are nil if a launch writes an unknown amount, as a program does that has not run yet.
	WrittenBytes *int64 `json:"written_bytes"`
	PeakBytes    *int64 `json:"peak_bytes"`
	// ProgramRuns is how often tune expects to start the user's program, and MostProgramRuns how often it may without
	// asking. Cost says more.
	ProgramRuns     *int   `json:"program_runs,omitempty"`
	MostProgramRuns *int   `json:"most_program_runs,omitempty"`
	Cost            string `json:"cost,omitempty"`
}

// A PlannedBlock has no cases if it only reads the record, or if earlier blocks make its runs.
type PlannedBlock struct {
	Name  string        `json:"name"`
	Phase int           `json:"phase"`
	Note  string        `json:"note,omitempty"`
	Cases []PlannedCase `json:"cases"`
}

// A PlannedCase is a trial with the number of its launches.
type PlannedCase struct {
	Label    string            `json:"label"`
	Kind     string            `json:"kind"`
	Ranks    int64             `json:"ranks"`
	Launches int               `json:"launches"`
	Bytes    *int64            `json:"bytes"`
	Settings map[string]string `json:"settings"`
}

// A Tool is one line of the doctor's report.
type Tool struct {
	Name      string `json:"name"`
	Purpose   string `json:"purpose"`
	Essential bool   `json:"essential"`
	Path      string `json:"path,omitempty"`
	Remedy    string `json:"remedy,omitempty"`
}

// Checkup is the doctor's report.
type Checkup struct {
	Facts []Fact `json:"facts"`
	Tools []Tool `json:"tools"`
	Uses  []Use  `json:"uses"`
	// Problems stand in the way of the use that is wanted.
	Problems []string `json:"problems"`
	Next     string   `json:"-"`
}

// A Use is a way to use hdf5lab that doctor has checked. Detail says what it has seen, or else what is missing.
type Use struct {
	Name   string `json:"name"`
	Title  string `json:"title"`
	Ready  bool   `json:"ready"`
	Detail string `json:"detail"`
}

// A Submission is a batch script and, once Slurm has it, the job's number and the file in the lab that gets its output.
type Submission struct {
	Script string `json:"script"`
	Job    string `json:"job,omitempty"`
	Log    string `json:"log,omitempty"`
}
