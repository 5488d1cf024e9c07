package subject

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"hdf5lab"
	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/replay"
	"hdf5lab/internal/stored"
	"hdf5lab/internal/tools/result"
	"hdf5lab/internal/trace"
	"hdf5lab/internal/trace/transform"
)

// replayed is the replay of a trace. It is a program too: the replayer runs under the preload library as the user's
// program does, and its runs are read in the same way.
type replayed struct{ program program }

// The commands before and after a replay.
const copyCommand, sizesCommand = "copy", "sizes"

func (replayed) Kind() string { return "replay" }

func (r replayed) Traits(c config.Case) Traits {
	t := r.program.Traits(c)
	t.Medium, t.Notebook, t.RunsProgram, t.TakesAdvice = OnReplay, hdf5lab.TraceNotebook, false, true
	// A case that keeps the command comes from the program's own lab.
	t.CheckedLater = c.Command != ""
	if c.Command == "" {
		t.ExecLine = execLine(c, "PROGRAM")
	}
	return t
}

func (replayed) Survey(ctx context.Context, c config.Case, dir string, paths map[string]string) (store.Site, error) {
	return runner.SurveyReplay(ctx, paths, filepath.Join(runner.InLab(dir, c.Trace), trace.HeaderFile))
}

// plans keeps each trace's plan, since making one reads the whole trace.
var plans sync.Map

// PlanOf returns the plan of a trace, or why it cannot be replayed.
func PlanOf(dir string) (*replay.Plan, error) {
	header, _ := os.ReadFile(filepath.Join(dir, trace.HeaderFile)) // replay.Make reports any error
	once, _ := plans.LoadOrStore(dir+string(header),
		sync.OnceValues(func() (*replay.Plan, error) { return replay.Make(dir) }))
	plan, err := once.(func() (*replay.Plan, error))()
	if err != nil {
		return nil, err
	}
	return plan, plan.Check()
}

func (replayed) Obstacles(c config.Case, at Place) []config.Refusal {
	plan, err := PlanOf(runner.InLab(at.LabDir, c.Trace))
	if err != nil {
		return []config.Refusal{{Keys: []string{"trace"}, Reason: err.Error()}}
	}
	if _, err := replay.FindLibrary(runner.InLab(at.LabDir, c.HDF5Library)); c.HDF5Library != "" && err != nil {
		return []config.Refusal{{Keys: []string{config.HDF5Key}, Reason: err.Error()}}
	}
	if ranks := max(1, plan.Ranks); c.Ranks() != ranks {
		return []config.Refusal{{Keys: []string{"ranks", "trace"}, Reason: fmt.Sprintf(
			"the trace has %s, and a replay on another number would not be faithful; set ranks = %d",
			units.Plural(ranks, "rank"), ranks)}}
	}
	// A few ranks can take turns on a core. A site with no cores has not been surveyed.
	const mostEach = 16
	cores := at.Site.Cores * max(1, at.Site.Job.Nodes)
	if cores > 0 && c.Launcher == "auto" && c.Ranks() > mostEach*cores {
		return []config.Refusal{{Keys: []string{"ranks"}, Reason: fmt.Sprintf(
			"the trace has %s, and there are %s here. A replay of fewer ranks would not load the file system as they did; %s",
			units.Plural(c.Ranks(), "rank"), units.Plural(cores, "core"), replay.AtFullSize)}}
	}
	return nil
}

// timedKeys returns the keys of a case that can change the time of the same calls, and the plain case that they differ
// from.
func timedKeys(c config.Case) (keys []string, plain config.Case) {
	plain, _ = config.Default().With("command", "any")
	return slices.DeleteFunc(c.Differences(plain), func(key string) bool {
		return !evidence.OnlyKnobs(key) && !slices.Contains(c.Advised(), key) && key != "sync" && key != "cold-read"
	}), plain
}

// settingsOf returns the settings of timedKeys as one text.
func settingsOf(c config.Case) string {
	keys, plain := timedKeys(c)
	return plain.Like(c, keys...).Change(plain)
}

// changesOf returns the settings of timedKeys as arguments of the replay command, with the library and the launcher.
func changesOf(c config.Case, at Place) (changes []string) {
	keys, _ := timedKeys(c)
	for _, key := range keys {
		changes = append(changes, key+"="+c.Text(key))
	}
	if c.Launcher != "auto" {
		changes = append(changes, "launcher="+c.Launcher)
	}
	if c.HDF5Library != "" {
		library, _ := filepath.Abs(runner.InLab(at.LabDir, c.HDF5Library)) // the working directory is known by now
		changes = append(changes, config.HDF5Key+"="+library)
	}
	return changes
}

func (r replayed) Trial(label string, c config.Case, at Place, with Instrument) store.Trial {
	t := store.Trial{Purpose: store.Purpose{Kind: cmp.Or(with.Kind, r.Kind())}, Label: label, Case: c}
	if with.Describe {
		t.Case = describingCase(c)
		return t
	}
	launch := newLaunch(c, at, with.Profiler)
	launch.Directory, launch.NoSample, t.Guard.Kind = ".", true, store.Confined
	launch.Argv = []string{launch.Binaries.Replayer(), replay.PlanFile, strconv.FormatInt(c.ProgramRanks, 10)}
	t.Commands = []store.Command{{Name: copyCommand, Argv: []string{"sh", replay.CopyScript}}}
	addObserved(&t, launch, "")
	t.ByHand = runner.ReplayByHand(c.Trace, changesOf(c, at))
	t.Keep = append(t.Keep, replay.ExpectedFile, replay.HeldBackFile)
	if with.Inspect != nil {
		const onFirst = `file=$(find ` + replay.FilesDir + ` -type f | sort | sed -n 1p); [ -z "$file" ] || exec "$@" "$file"`
		argv := append([]string{"sh", "-c", onFirst, "sh"}, with.Inspect.Argv...)
		t.Commands = append(t.Commands, store.Command{Name: with.Inspect.Name, Argv: argv})
	}
	t.Commands = append(t.Commands, store.Command{
		Name: sizesCommand, Argv: []string{"find", replay.FilesDir, "-type", "f", "-printf", `%s\n`},
	})
	changes := replay.Changes{Settings: settingsOf(c), Rewrites: c.Family("rewrite."), Inputs: c.Family("input.")}
	changes.HasNccopy = runner.FirstProgram("nccopy") != ""
	changes.Examine, changes.Digest = examine, launch.Binaries.Digest()
	if c.HDF5Library != "" {
		changes.Library = runner.InLab(at.LabDir, c.HDF5Library)
		changes.DescribeLists = func(library string) (string, error) {
			return runner.Output(context.Background(), launch.Binaries.Describer(), "--lists", library)
		}
	}
	if with.Screening {
		t.Params = map[string]string{sliceParam: c.ScreenTime.String()}
	}
	t.EstimateDisk = sync.OnceValues(func() (float64, bool) {
		if plan, err := PlanOf(runner.InLab(at.LabDir, c.Trace)); err == nil {
			return plan.DiskBytes()
		}
		return 0, false
	})
	var copiesDir string
	t.Prepare = func(scratch, lasting string) error {
		copiesDir = lasting
		plan, err := PlanOf(runner.InLab(at.LabDir, c.Trace))
		if err != nil {
			return err
		}
		if with.Screening {
			changes.Slice = sliceOf(plan, c.ScreenTime)
		}
		return plan.Write(scratch, lasting, changes)
	}
	collect := t.Collect
	t.Collect = func(scratch string, started time.Time, exit store.Exit) error {
		return errors.Join(collect(scratch, started, exit), replay.CompareCopies(scratch, copiesDir, changes))
	}
	return t
}

// sliceParam marks the replays of a search.
const sliceParam = "slice"

// sliceOf returns the size of a slice that is long enough to be timed. It grows with a long program, so that a cure's
// fixed costs stay in proportion.
func sliceOf(plan *replay.Plan, most time.Duration) transform.SliceSize {
	const leastS, leastShare, calls = 0.3, 0.03, 30_000
	seconds := min(max(leastS, leastShare*plan.Recorded.Slowest().TotalS()), most.Seconds())
	return transform.SliceSize{NS: int64(seconds * 1e9), Calls: int64(calls * max(1, seconds/leastS))}
}

// examined keeps the structure of each input, which every replay of a repacked copy asks for.
var examined sync.Map

func examine(path string) (stored.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return stored.File{}, err
	}
	once, _ := examined.LoadOrStore(fmt.Sprint(path, " ", info.Size(), info.ModTime()),
		sync.OnceValues(func() (stored.File, error) {
			return stored.Read(path, func(path string) (string, error) { return runner.Describe(context.Background(), path) })
		}))
	return once.(func() (stored.File, error))()
}

// RepackHeldBack says why a run's repacked copy was not made, or must not be advised. It is "" for any other run.
func RepackHeldBack(r *evidence.Run) string {
	reason, _ := r.Read(replay.HeldBackFile) // most runs have none
	return strings.TrimSpace(string(reason))
}

func (r replayed) Read(run *evidence.Run) error {
	var expected replay.Expected
	data, err := run.Read(replay.ExpectedFile)
	if err == nil {
		err = json.Unmarshal(data, &expected)
	}
	if err = errors.Join(err, r.program.Read(run)); err != nil {
		return err
	}
	own := run.Observation.(*programObservation)
	run.Observation = replayObservation{own, expected}
	readSizes(run)
	run.Replay = new(expected.Outcome(own.seen(), Unreplayed(run), RepackHeldBack(run)))
	run.Metrics[evidence.ProgramS], run.Metrics[evidence.ReplayedShare] = expected.RunS, expected.Share
	run.Metrics[evidence.RecordedS] = expected.TotalS
	run.Stored.Written = run.Metrics[evidence.PayloadBytes]
	run.Profile = func() (*profile.Profile, error) {
		seen := own.seen()
		if seen == nil {
			return nil, errors.New("the replay made no HDF5 call")
		}
		// The places in the source and the timeline are the program's, not the replayer's.
		seen.Sites, seen.Pictures = expected.Sites, expected.Pictures
		seen.Caller, seen.Wrapper = expected.Caller, expected.Wrapper
		p := profile.FromObservation(seen, expected.RunS)
		p.Source, p.Replayed, p.SitesS, p.SpanS = "the replay", true, expected.WholeS(), 0
		p.WrapperS = 0
		return p, nil
	}
	return nil
}

func readSizes(run *evidence.Run) {
	sizes, _ := run.Read(sizesCommand + ".out") // a replay that writes no file prints nothing
	for size := range strings.FieldsSeq(string(sizes)) {
		bytes, _ := strconv.ParseFloat(size, 64) // find prints numbers
		run.Metrics[evidence.FileBytes] += bytes
	}
	copied, _ := run.Read(copyCommand + ".out") // a replay that repacks nothing prints nothing
	if seconds, before, after := replay.Repacked(string(copied)); seconds > 0 {
		m := run.Metrics
		m[evidence.RepackS], m[evidence.InputBytes], m[evidence.RepackedBytes] = seconds, before, after
	}
}

// Unreplayed names the calls that a replay could not make.
func Unreplayed(r *evidence.Run) []string {
	output, _ := r.Read(programCommand + ".out") // a replay that made all calls prints nothing
	return replay.Unreplayed(string(output))
}

func (replayed) ChangedData(*evidence.Run) bool { return false }

func (replayed) Deploy(c config.Case, _ []string) (config.Case, string) { return c, "" }

type replayObservation struct {
	*programObservation
	expected replay.Expected
}

// Expected returns what the recording says of a replay's run; the zero value for any other run.
func Expected(r *evidence.Run) replay.Expected {
	o, _ := r.Observation.(replayObservation)
	return o.expected
}

func (o replayObservation) Effects(keys []string) []result.Effect {
	effects := o.programObservation.Effects(keys)
	for i, key := range keys {
		switch isIdle := slices.Contains(o.expected.Idle, key); {
		case isIdle && strings.HasPrefix(key, "input."):
			effects[i].State = result.NotInEffect
			effects[i].Detail = "no dataset that is read from an input matches it, with that many dimensions"
		case isIdle:
			effects[i].State, effects[i].Detail = result.NotInEffect, "the trace has nothing that it could change"
		case slices.Contains(o.run.Case.Advised(), key):
			effects[i].State, effects[i].Detail = result.InEffect, "the replay was changed"
		}
	}
	return effects
}

func (o replayObservation) Adoption() (a evidence.Adoption) {
	for _, r := range o.expected.Repackings {
		a.Commands = append(a.Commands, r.Line())
	}
	a.Applicable = o.expected.Applicable
	a.Interface, a.ChangedLines = o.expected.Program, o.expected.ChangedPlaces
	return a
}

func (o replayObservation) Summary() string {
	return "replayed in " + units.Seconds(o.run.Seconds(evidence.Total))
}

func (replayObservation) Compare(evidence.Runs) evidence.OutputComparison {
	return outputIs(evidence.NotCompared, "a replay does not compute the program's results")
}

// Hazard also refuses a change of the chunks under a lossy filter, since a replay cannot show what that does to the
// data.
func (o replayObservation) Hazard(to config.Case) *evidence.Hazard {
	isLossy := func(d profile.Dataset) bool { return d.Lossy && d.Created > 0 }
	isChunk := func(key string) bool { return key == "chunk" || strings.HasPrefix(key, "chunk.") }
	if slices.ContainsFunc(to.Differences(o.run.Case), isChunk) && o.kept() != nil && has(o.kept(), isLossy) {
		const reason = "a dataset has a filter that may be lossy, whose result can depend on the chunks"
		return &evidence.Hazard{Key: "chunk", Reason: reason}
	}
	return o.programObservation.Hazard(to)
}
