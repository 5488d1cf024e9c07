// Package store writes and loads the runs of a lab: one directory each, never changed once it has ended.
// It stores evidence and derives nothing from it.
package store

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
)

// Format is the version of what this package writes. It rises when an older release would misread a run.
const Format = 2

// A Command is one process of a trial. Its output is kept as NAME.out and NAME.err.
type Command struct {
	Name string   `json:"name"`
	Argv []string `json:"argv"`
	// Env is added to the caller's environment.
	Env map[string]string `json:"env,omitempty"`
	// Ranks above 0 start the command through the launcher, with Env given to the ranks alone.
	Ranks int64 `json:"ranks,omitempty"`
	// Dir is where it starts, relative to the lab; without it, in the run's scratch directory.
	Dir string `json:"dir,omitempty"`
	// Stdin is the file that it reads as its standard input, relative to the lab.
	Stdin string `json:"stdin,omitempty"`
	// Optional: its failure is not the run's. Always: it runs even after another has failed.
	Optional bool `json:"optional,omitempty"`
	Always   bool `json:"always,omitempty"`
}

// A Purpose is what a run is for. Runs with equal purposes and equal cases are repeats of each other.
type Purpose struct {
	Kind string `json:"kind"`
	// Params has what decides the measurement besides the settings, such as a script or a size.
	Params map[string]string `json:"params,omitempty"`
	// Series is set for a run that is one side of a comparison. It keeps the run from counting anywhere else.
	Series Series `json:"series,omitzero"`
	// Arm is "from" or "to", in a series. WarmUp: its time is not used.
	Arm    string `json:"arm,omitempty"`
	WarmUp bool   `json:"warm_up,omitempty"`
	// Again marks the first run of a measurement that was started over. Earlier repeats no longer count.
	Again bool `json:"again,omitempty"`
}

// A Series is interleaved runs of two cases.
type Series struct {
	// Role is hypothesis, or a stage of the search.
	Role string `json:"role"`
	// Attempt counts from 1 the tests of one hypothesis, or the searches. Step counts the series of one search.
	Attempt int `json:"attempt"`
	Step    int `json:"step,omitempty"`
	// On is the time that is compared.
	On string `json:"on"`
	// Pairs is the size that was fixed beforehand; 0 where the search decides as it goes.
	Pairs int `json:"pairs,omitempty"`
	// StopsEarly: it is a sequential test, which ends before Pairs once its answer is clear.
	StopsEarly bool `json:"stops_early,omitempty"`
	// Baseline has the settings that differ from the defaults; From and To, those that differ from Baseline.
	Baseline map[string]string `json:"baseline"`
	From     map[string]string `json:"from,omitempty"`
	To       map[string]string `json:"to,omitempty"`
}

// A Trial is a run that is yet to be made.
type Trial struct {
	Purpose
	Block, Label string
	Case         config.Case
	// Repeat counts from 0 among the trials with one key.
	Repeat   int
	Commands []Command
	// Inputs are written to the scratch directory, and kept. Keep has patterns for the files to keep from there
	// afterwards.
	Inputs map[string]string
	Keep   []string
	// DiskBytes and RankMemoryBytes estimate what it needs. EstimateDisk replaces DiskBytes where the estimate is
	// costly to make, or may be only a lower bound.
	DiskBytes, RankMemoryBytes float64
	EstimateDisk               func() (bytes float64, isKnown bool)
	// Costly: it starts the user's program. The user is told beforehand how many such runs there are.
	Costly bool
	Guard  Guard
	// NoSample: it keeps none of the user's data or source.
	NoSample bool
	// Prepare and Collect may be nil. Prepare is called before the first command. Collect is called after the command
	// named Observed, unless that was interrupted. lasting is a directory that the runs of one loop share.
	Prepare  func(scratch, lasting string) error
	Collect  func(scratch string, started time.Time, exit Exit) error
	Observed string
	// ByHand has the lines of shell that repeat it, where its commands need what Prepare has laid out.
	ByHand []string
	// Recording has patterns for the files of its trace. They are kept only for the first repeat of a trial that is in
	// no comparison and has no Params.
	Recording []string
}

// A Guard says how a run treats the user's files. The zero value is for one that does not touch them.
type Guard struct {
	Kind GuardKind
	// Command is the name of the user's program. Directory, relative to the lab, and Arguments say where its files are
	// likely to be. Launches: it is started by MPI's launcher.
	Command, Directory string
	Arguments          []string
	Launches           bool
	// From is the first run, for a later one that has been planned after it.
	From *Run
	// Replaced has the files that a private run sees in place of the user's, by their paths from Directory.
	Replaced map[string][]byte
}

// A GuardKind is stored in runs.
type GuardKind string

// The kinds.
const (
	// First is the user's own run. It is real, and is never undone.
	First GuardKind = "first"
	// Private starts from the state that the first run saw, and changes no file of the user's.
	Private GuardKind = "private"
	// Repeat is a later run that is real, since it cannot be private. It needs the user's consent.
	Repeat GuardKind = "real"
	// Confined is a replay, which reads the user's files as they are and changes none.
	Confined GuardKind = "confined"
	// Undone is a plain run after which the files were put back, so that it has kept no copies. It is only ever loaded.
	Undone GuardKind = "undone"
)

// IsOrigin reports a run that later runs of its program can start from.
func (k GuardKind) IsOrigin() bool { return k == First || k == Undone }

// KeepsState reports an origin that has watched its program, and kept the earlier state of the files that it changed.
func (k GuardKind) KeepsState() bool { return k == First }

// IsReal reports a run that changes the user's files.
func (k GuardKind) IsReal() bool { return k == First || k == Repeat }

// Key is equal for trials and runs that are repeats of each other. It is derived, never stored.
func Key(p Purpose, c config.Case) string {
	return fmt.Sprintf("%s %q %s %v %s", p.Kind, p.Params, c.Identity(), p.Series, p.Arm)
}

// Disk is the room that the trial takes. If that is not known, it takes at least so much.
func (t Trial) Disk() (bytes float64, isKnown bool) {
	if t.EstimateDisk != nil {
		return t.EstimateDisk()
	}
	return t.DiskBytes, true
}

// Ranks is the size of the trial's largest launch, and 1 if it has none.
func (t Trial) Ranks() int64 {
	ranks := int64(1)
	for _, command := range t.Commands {
		ranks = max(ranks, command.Ranks)
	}
	return ranks
}

// Start is start.json.
type Start struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	Block  string `json:"block"`
	Label  string `json:"label"`
	Purpose
	Settings map[string]string `json:"settings"`
	// Commands are as they were started, launcher included.
	Commands []Command `json:"commands"`
	Guard    GuardKind `json:"guard,omitempty"`
	// From is the id of the first run whose earlier state this one starts from.
	From     string `json:"from,omitempty"`
	NoSample bool   `json:"no_sample,omitempty"`
	Site     Site   `json:"site"`
	// Environment has the allow-listed variables that give context.
	Environment map[string]string `json:"environment,omitempty"`
	Mount       host.Mount        `json:"mount"`
	Load        *float64          `json:"load,omitempty"`
	// Lab is where the lab was. Scratch is the directory made for the run; relative to the lab, unless it is absolute.
	Lab     string    `json:"lab"`
	Scratch string    `json:"scratch"`
	Started time.Time `json:"started"`
}

// A Status is how a run ended.
type Status string

// The statuses.
const (
	OK          Status = "ok"
	Failed      Status = "failed"
	Timeout     Status = "timeout"
	Interrupted Status = "interrupted"
)

// An Exit is how one command ended. Problem is empty if it succeeded.
type Exit struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
	// CopyingS is the part of Seconds in which hdf5lab copied files.
	CopyingS float64 `json:"copying_s,omitempty"`
	Problem  string  `json:"problem,omitempty"`
}

// End is end.json, which is written last.
type End struct {
	Status  Status `json:"status"`
	Message string `json:"message,omitempty"`
	Exits   []Exit `json:"exits,omitempty"`
	// ProgramAfter is set by a first run that has changed its own executable, script or input. That is no edit.
	ProgramAfter *Program `json:"program_after,omitempty"`
}

// ElapsedS is the time that the commands took.
func (e End) ElapsedS() (seconds float64) {
	for _, exit := range e.Exits {
		seconds += exit.Seconds
	}
	return seconds
}

// Exit finds how a command ended; ok is false if it never started.
func (e End) Exit(name string) (exit Exit, ok bool) {
	for _, exit := range e.Exits {
		if exit.Name == name {
			return exit, true
		}
	}
	return Exit{}, false
}

// A Run is a trial that was started. Its Settings are held as Case.
type Run struct {
	Start
	End
	Case config.Case
	// Number rises in the order in which runs were started.
	Number int
	Dir    string
	// OtherInputs names the files that told it what to do, beside those that its subject knows of.
	OtherInputs []string
}

// maxEvidenceBytes bounds a file that is read whole.
const maxEvidenceBytes = 256 << 20

// Open opens a file of the run. A link that leads out of the run is refused, since the lab may be someone else's.
func (r *Run) Open(name string) (*os.File, error) {
	info, err := os.Stat(filepath.Join(r.Dir, name))
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file", name)
	}
	return os.OpenInRoot(r.Dir, name)
}

// packed ends the name of a file that was compressed for its size when it was kept.
const packed = ".gz"

// Stream reads a file of the run, packed or not.
func (r *Run) Stream(name string) (io.ReadCloser, error) {
	file, err := r.Open(name)
	if !errors.Is(err, os.ErrNotExist) {
		return file, err
	}
	small, packedErr := r.Open(name + packed)
	if packedErr != nil {
		return nil, err
	}
	text, err := gzip.NewReader(small)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", name+packed, err), small.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{io.LimitReader(text, 16*maxEvidenceBytes), small}, nil
}

// Read returns a whole file of the run.
func (r *Run) Read(name string) ([]byte, error) {
	file, err := r.Stream(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxEvidenceBytes+1))
	if len(data) > maxEvidenceBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxEvidenceBytes>>20)
	}
	return data, err
}

// Files returns the names of the run's files that match a pattern, shortest first, so that numbers in them are in
// order.
func (r *Run) Files(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(r.Dir), pattern) // the patterns are the tool's own
	slices.SortStableFunc(names, func(a, b string) int { return len(a) - len(b) })
	return names
}

// Excerpt returns at most about limit bytes of a file, from its start and its end; "" if there is none.
func (r *Run) Excerpt(name string, limit int64) string {
	file, err := r.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	part := func(offset, length int64) string {
		text, _ := io.ReadAll(io.NewSectionReader(file, offset, length)) // what could be read will do
		return string(text)
	}
	if size <= limit {
		return part(0, size)
	}
	return fmt.Sprintf("%s\n[... %d bytes more in runs/%s/%s ...]\n%s", part(0, limit*3/4), size-limit, r.ID, name,
		part(size-limit/4, limit/4))
}
