// Package subject is what a lab measures: the benchmark, the user's own program, or a replay of that. Of chooses
// between them, and no other package asks which it has. A subject describes runs and reads them; it starts none and
// judges none.
package subject

import (
	"cmp"
	"context"

	"hdf5lab/config"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/tuner"
	"hdf5lab/internal/patch"
)

// A Subject is one thing to measure. Its methods take the case, since a lab runs it under many settings.
type Subject interface {
	// Kind is the kind of its timed runs. It is stored in labs.
	Kind() string
	// Traits says what the rest of the lab has to allow for.
	Traits(c config.Case) Traits
	// Survey returns the site that it would run on now. tools has the paths that the user gave.
	Survey(ctx context.Context, c config.Case, labDir string, tools map[string]string) (store.Site, error)
	// Obstacles lists why it cannot start at a place, beyond a missing tool.
	Obstacles(c config.Case, at Place) []config.Refusal
	// Trial describes one run.
	Trial(label string, c config.Case, at Place, with Instrument) store.Trial
	// Read fills in a timed run that ended well, and gives it an observation.
	Read(r *evidence.Run) error
	// ChangedData reports whether a timed run failed because its data was wrong.
	ChangedData(r *evidence.Run) bool
	// Deploy returns the settings of a case that are meant for a command line, and what its user should know.
	Deploy(c config.Case, argv []string) (applied config.Case, note string)
}

// A Model is a subject whose settings describe its I/O in full, so that it can be estimated, scaled and imitated by
// other tools.
type Model interface {
	// Scaled returns the case on another number of ranks, under weak or strong scaling.
	Scaled(c config.Case, scaling string, ranks int64) config.Case
}

// IsModel reports whether a subject is a Model.
func IsModel(s Subject) bool {
	_, is := s.(Model)
	return is
}

// A Recordable is a subject whose runs leave a trace, so that a search may use a replay of it.
type Recordable interface {
	// Replayed returns the case that replays a timed run, if that has kept its trace.
	Replayed(c config.Case, r *evidence.Run) (config.Case, bool)
}

// IsRecordable reports whether a subject is a Recordable.
func IsRecordable(s Subject) bool {
	_, is := s.(Recordable)
	return is
}

// A Chooser returns the subject of a case.
type Chooser func(config.Case) Subject

// Of is the product's Chooser.
func Of(c config.Case) Subject {
	if c.Trace != "" {
		return replayed{}
	}
	if c.Command != "" {
		return program{}
	}
	return benchmark{}
}

// Times reports whether a run is a timing of its subject, and not a profile or the run of another tool.
func (choose Chooser) Times(r *evidence.Run) bool { return r.Kind == choose(r.Case).Kind() }

// Read is the reader of all kinds of run.
func (choose Chooser) Read(r *evidence.Run) error {
	if choose.Times(r) {
		return choose(r.Case).Read(r)
	}
	return evidence.ReadTool(r)
}

// A Medium is what times were measured on. The words are those of the JSON.
type Medium string

// The media.
const (
	OnBenchmark Medium = "benchmark"
	OnProgram   Medium = "program"
	OnReplay    Medium = "replay"
)

// Traits are the facts about a subject that planning and judging depend on.
type Traits struct {
	// Scope is the value of Setting.AppliesTo for the settings that are its alone.
	Scope string
	// Medium is for the reader. Planning and judging do not look at it.
	Medium Medium
	// Tools are those that it cannot run without.
	Tools []string
	// Notebook is the doit.md that a new lab gets.
	Notebook string
	// RunsProgram: each run starts the user's program. So the user is told beforehand how often, a gain has to show in
	// the whole run too, and only a run with the baseline's knobs can tell what the output should be.
	RunsProgram bool
	// CheckedLater: its output is not compared, since a run of the program will check its fix.
	CheckedLater bool
	// TakesAdvice: it can measure a change to the source or to an input.
	TakesAdvice bool
	Search      tuner.Style
	// ExecLine is the command that runs it under the lab's fix, if there is such a command.
	ExecLine string
}

// A Place is where trials are to run.
type Place struct {
	LabDir string
	// Site is the zero value in a lab with no runs.
	Site store.Site
	// NoSample keeps the user's data and source out of the runs.
	NoSample bool
}

// Tool returns the path of a tool, or its bare name if the site is not known.
func (p Place) Tool(name string) string { return cmp.Or(p.Site.Tools[name], name) }

// An Instrument is what a trial adds to a plain timing. The zero value adds nothing.
type Instrument struct {
	// Kind replaces the subject's own, so that the run is never counted as a timing.
	Kind string
	// Profiler is loaded into the ranks.
	Profiler *Profiler
	// Inspect is a tool that is given the first file that was written.
	Inspect *store.Command
	// Verify has the data checked, where the subject can do that by itself.
	Verify bool
	// Screening allows a slice of the work to stand for the whole.
	Screening bool
	// UnrecordedLike, if set, asks for a run that is not recorded, of which only the whole time is known. It points to
	// a recorded run of the same program.
	UnrecordedLike *evidence.Run
	// Builds: the user's build line runs first. Patch is applied before that, in a private run.
	Builds bool
	Patch  *patch.Proposal
	// Describe replaces the work by the smallest run that shows which libraries are used.
	Describe bool
}

// A Profiler watches the ranks from inside.
type Profiler struct {
	// Env is for the ranks alone. Files are variables too, whose values name files in the run's scratch directory.
	Env, Files map[string]string
	// WithoutMPI is added to Env for a process that does not use MPI.
	WithoutMPI map[string]string
	// Sampler is the path of gperftools' library, for a subject that is a Model.
	Sampler string
}
