package standalone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hdf5lab/config"
	"hdf5lab/internal/base/host"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/base/usertext"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/runner"
	"hdf5lab/internal/lab/store"
	"hdf5lab/internal/lab/subject"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/replay"
	"hdf5lab/internal/trace"
)

// A Replaying says what Replay does.
type Replaying struct {
	Trace string
	// Changes are KEY=VALUE words. Keep is the directory that gets the replay's files, if any, and Record the one that
	// gets its trace.
	Changes      []string
	Keep, Record string
	// Busy is told when the run begins and ends.
	Busy func(bool)
}

// CaseOf returns the case that replays a trace as it was recorded, with its scratch where the program had its files.
func CaseOf(dir string) (config.Case, error) {
	plan, err := subject.PlanOf(dir)
	if err != nil {
		return config.Case{}, err
	}
	here, err := os.Getwd()
	settings := map[string]string{
		"trace": runner.InLab(here, dir), "ranks": "none",
		"scratch": cmp.Or(plan.Home(func(dir string) bool { return host.CheckWritable(dir) == nil }), here),
	}
	if plan.Ranks > 0 {
		settings["ranks"] = strconv.FormatInt(plan.Ranks, 10)
	}
	if nodes, perNode := plan.Recorded.Placement(); nodes > 1 {
		settings["ranks-per-node"] = strconv.FormatInt(perNode, 10)
	}
	c, caseErr := config.Default().WithAll(settings)
	return c, errors.Join(err, caseErr)
}

// Replay makes one replay.
func Replay(ctx context.Context, r Replaying) (model.Replayed, error) {
	c, err := r.caseToRun()
	if err != nil {
		return model.Replayed{}, err
	}
	s, at := subject.Of(c), subject.Place{LabDir: "/"} // the case has only absolute paths
	if at.Site, err = s.Survey(ctx, c, at.LabDir, c.Family("tool.")); err != nil {
		return model.Replayed{}, err
	}
	for _, refusal := range append(c.Refusals(at.Site.Library), s.Obstacles(c, at)...) {
		return model.Replayed{}, usertext.Errorf("%s: %s", cmp.Or(strings.Join(r.Changes, " "), r.Trace), refusal.Reason)
	}
	if c.NodesOf(c.Ranks(), 1) > max(1, at.Site.Job.Nodes) && c.Launcher == "auto" {
		c = c.Like(config.Default(), "ranks-per-node") // it runs on fewer nodes, and is judged not faithful
	}
	trial := s.Trial("replay", c, at, subject.Instrument{})
	if r.Keep != "" {
		const move = `mkdir -p -- "$0" && find ` + replay.FilesDir + ` -mindepth 1 -maxdepth 1 -exec mv -n -t "$0" -- {} +`
		keep, _ := filepath.Abs(r.Keep) // the working directory is known by now
		trial.Commands = append(trial.Commands, store.Command{Name: "keep", Argv: []string{"sh", "-c", move, keep}})
	}
	if r.Record != "" {
		dir, _ := filepath.Abs(r.Record) // as above
		collect := trial.Collect
		trial.Collect = func(scratch string, started time.Time, exit store.Exit) error {
			return errors.Join(collect(scratch, started, exit), trace.CopyTo(dir, scratch))
		}
	}
	var replayed model.Replayed
	err = runOnce(ctx, trial, at.Site, r.Busy, func(run *evidence.Run) { replayed = resultOf(run, r.Changes) })
	return replayed, err
}

func (r Replaying) caseToRun() (config.Case, error) {
	for flag, dir := range map[string]string{"--keep": r.Keep, "--record": r.Record} {
		if entries, err := os.ReadDir(dir); dir != "" && (len(entries) > 0 || err != nil && !errors.Is(err, os.ErrNotExist)) {
			return config.Case{}, usertext.Errorf("%s %s: hdf5lab overwrites nothing; name a new or empty directory", flag, dir)
		}
	}
	c, err := CaseOf(r.Trace)
	for _, change := range r.Changes {
		key, value, isPair := strings.Cut(change, "=")
		if err != nil {
			break
		}
		if !isPair {
			return c, usertext.Errorf("cannot read %s; write KEY=VALUE, as in chunk-cache=64MiB", usertext.Quote(change))
		}
		if key = strings.TrimSpace(key); strings.EqualFold(key, "scratch") || strings.EqualFold(key, config.HDF5Key) {
			value, _ = filepath.Abs(value) // CaseOf has found the working directory
		}
		if c, err = c.With(key, value); err == nil && c.Idle(key) != "" {
			err = fmt.Errorf("%s cannot be set in a replay, since %s", key, c.Idle(key))
		}
		if err != nil {
			return c, usertext.Errorf("%s: %v", change, err)
		}
	}
	return c, err
}

func resultOf(r *evidence.Run, changes []string) model.Replayed {
	verdict := replay.Judge(*r.Replay)
	result := model.Replayed{
		TotalS: r.Replay.ReplayedS, RecordedS: r.Replay.RecordedS,
		Faithful: verdict.State == replay.Faithful, Fidelity: verdict.State.String(), Reasons: []model.FidelityReason{},
		SameWork: len(r.Replay.Differences) == 0, Unreplayed: subject.Unreplayed(r),
		Warnings: append([]string{}, r.UnheededSettings()...),
	}
	for _, reason := range verdict.Reasons {
		result.Reasons = append(result.Reasons, model.FidelityReason{Code: string(reason.Code), Text: reason.String()})
	}
	under := ""
	if len(changes) > 0 {
		under = " with " + strings.Join(changes, " ")
	}
	result.Summary = fmt.Sprintf("The replay%s took %s in HDF5, for %s. In the program, the same calls took %s. "+
		"Each is one run.", under, units.Seconds(result.TotalS), r.Moved(evidence.Total), units.Seconds(result.RecordedS))
	if verdict.State == replay.NotFaithful {
		result.Warnings = slices.Insert(result.Warnings, 0, verdict.Sentence())
	} else {
		result.Summary += " " + verdict.Sentence()
	}
	return result
}
