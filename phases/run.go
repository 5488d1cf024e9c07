package phases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/runner"
	"hdf5lab/internal/units"
	"hdf5lab/internal/usertext"
)

// Progress hears of each launch. Left counts those that are known to be left, this one included.
type Progress interface {
	Starting(what string, left int)
	Finished(id, summary string, ok bool)
	Note(text string)
}

// RunOptions say what Run does.
type RunOptions struct {
	// Target is all, a phase such as phase1, or a block.
	Target string
	// Again measures what is done as well.
	Again    bool
	Progress Progress
}

// plan joins the plans of several steps. A launch that two of them want is made once, for the first.
func plan(v *view, steps []step) []record.Trial {
	var trials []record.Trial
	planned := map[string]bool{}
	for _, s := range steps {
		for _, t := range s.Plan(v) {
			if key := fmt.Sprint(record.Key(t.Purpose, t.Case), t.Repeat); !planned[key] {
				planned[key], t.Block = true, s.name
				trials = append(trials, t)
			}
		}
	}
	return trials
}

// prepare returns the view for measuring on this machine, once the steps' trials are known to be possible.
func (l *Lab) prepare(ctx context.Context, steps []step, again bool) (*view, error) {
	site, err := l.survey(ctx)
	if err != nil {
		return nil, err
	}
	return l.prepareFor(site, steps, again)
}

func (l *Lab) prepareFor(site record.Site, steps []step, again bool) (*view, error) {
	v := l.view(site)
	v.firstNew, v.again = l.store.NextNumber(), again
	return v, l.preflight(site, plan(v, steps))
}

// Run makes the launches that the target still lacks, and returns the logbook and the target's blocks as they then stand.
// A launch that fails is a failed block, not an error. The logbook is nil only if nothing was started.
func (l *Lab) Run(ctx context.Context, options RunOptions) (*outcome.Logbook, []outcome.Block, error) {
	steps, err := choose(l.steps, options.Target)
	if err != nil {
		return nil, nil, err
	}
	logbook, _, err := l.measure(ctx, steps, options)
	if logbook == nil {
		return nil, nil, err
	}
	blocks := without(logbook.Blocks, func(b outcome.Block) bool {
		return !slices.ContainsFunc(steps, func(s step) bool { return s.name == b.Name })
	})
	return logbook, blocks, err
}

// measure runs the one loop over some steps, and returns the lab as it then stands. The logbook is nil if it did not start.
func (l *Lab) measure(ctx context.Context, steps []step, options RunOptions) (*outcome.Logbook, *view, error) {
	ctx, unlock, err := l.lock(ctx, options.Progress.Note)
	if err != nil {
		return nil, nil, err
	}
	defer unlock()
	v, err := l.prepare(ctx, steps, options.Again)
	if err != nil {
		return nil, nil, err
	}
	announce := announcer(v, steps, options.Progress)
	err = runner.Runner{
		Store: l.store, Site: v.site,
		Plan: func() []record.Trial { return plan(v, steps) },
		Starting: func(left []record.Trial) {
			announce(left)
			what := left[0].Block
			if left[0].Label != what {
				what += ": " + left[0].Label
			}
			options.Progress.Starting(what, len(left))
		},
		Finished: func(recorded *record.Run) {
			r := l.evidence.add(recorded)
			options.Progress.Finished(r.ID, r.summary(), r.Status == record.OK)
		},
	}.Loop(ctx)
	launched := l.store.NextNumber() > v.firstNew
	v = l.view(v.site)
	v.launched = launched
	logbook, assessErr := l.logbook(v)
	return logbook, v, errors.Join(err, assessErr)
}

func (r *run) summary() string {
	switch {
	case r.Status != record.OK:
		return strings.TrimPrefix(r.failure(), "run "+r.ID+": ")
	case r.Kind == programKind && r.remark == "":
		return fmt.Sprintf("took %s, %s of it in HDF5", units.Seconds(r.metrics[wallS]), units.Seconds(r.metrics[totalS]))
	case r.metrics[writeS] > 0 && r.metrics[readS] > 0:
		return fmt.Sprintf("write %s, read %s", units.Seconds(r.metrics[writeS]), units.Seconds(r.metrics[readS]))
	}
	return "took " + units.Seconds(r.ElapsedS())
}

// DryRun returns what Run would launch.
func (l *Lab) DryRun(ctx context.Context, options RunOptions) (outcome.Plan, error) {
	steps, err := choose(l.steps, options.Target)
	if err != nil {
		return outcome.Plan{}, err
	}
	v, err := l.prepare(ctx, steps, options.Again)
	if err != nil {
		return outcome.Plan{}, err
	}
	return describePlan(v, steps), nil
}

// Check validates the lab on this machine, and returns all that it needs, whatever has been run.
func (l *Lab) Check(ctx context.Context) (outcome.Plan, error) {
	site, err := l.survey(ctx)
	if err != nil {
		return outcome.Plan{}, usertext.Join(err)
	}
	// On a login node, the lab is checked for the job that submit would ask for.
	site.Job.Nodes = cmp.Or(site.Job.Nodes, l.config.Baseline.First().Nodes)
	fresh := *l
	fresh.evidence = newEvidence(nil)
	v, err := fresh.prepareFor(site, l.steps, false)
	if err != nil {
		return outcome.Plan{}, usertext.Join(err)
	}
	return describePlan(v, l.steps), nil
}

func describePlan(v *view, steps []step) outcome.Plan {
	p := outcome.Plan{Blocks: []outcome.PlannedBlock{}}
	trials := plan(v, steps)
	for _, s := range steps {
		b, places := outcome.PlannedBlock{Name: s.name, Phase: s.phase, Cases: []outcome.PlannedCase{}}, map[string]int{}
		for _, t := range trials {
			if t.Block != s.name {
				continue
			}
			if _, listed := places[t.Label]; !listed {
				places[t.Label] = len(b.Cases)
				b.Cases = append(b.Cases, outcome.PlannedCase{Label: t.Label, Kind: t.Kind, Ranks: t.Ranks(), Bytes: int64(t.DiskBytes), Settings: t.Case.Settings()})
			}
			b.Cases[places[t.Label]].Launches++
			p.Launches, p.WrittenBytes, p.PeakBytes = p.Launches+1, p.WrittenBytes+int64(t.DiskBytes), max(p.PeakBytes, int64(t.DiskBytes))
		}
		// These two show what the user has added to the record, which a plan does not look at.
		if assessed := s.Assess(v); assessed.State == outcome.Skipped && s.kind != "imports" && s.kind != hypothesesKind {
			b.Note = "skipped: " + assessed.Summary
		} else if s.kind == searchKind || s.kind == "proposals" {
			b.Note = only(assessed.State != outcome.Done, "it adds launches as its results come in; they are not counted here.")
		} else if _, isList := s.block.(caseList); isList && len(assessed.Warnings) > 0 && assessed.State == outcome.Pending {
			b.Note = assessed.Warnings[0]
		}
		p.Blocks = append(p.Blocks, b)
	}
	return p
}
