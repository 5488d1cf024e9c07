package phases

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/outcome"
	"hdf5lab/internal/record"
	"hdf5lab/internal/result"
)

// inspect returns the fault that a contest's newest run shows, if any.
func (c *contest) inspect(r *run) *fault {
	reference, first := r.Arm == fromArm, len(c.arm(r.Arm)) == 1
	switch {
	case r.Status != record.OK && reference:
		return &fault{outcome.Crashed, "the case to beat failed, in " + r.failure(), r, true}
	case r.Status != record.OK && r.changedData():
		return &fault{outcome.Unsafe, "it changed the data, in " + r.failure(), r, false}
	case r.Status != record.OK:
		return &fault{outcome.Crashed, r.failure(), r, false}
	case r.metrics[side(c.On).timeMetric()] <= 0:
		return &fault{outcome.Crashed, fmt.Sprintf("run %s has no %s time to compare; change goal-on", r.ID, c.On), r, reference}
	case reference && first && c.isHypothesis():
		if hazard := r.hazard(c.to); hazard != "" {
			return &fault{outcome.Unsafe, "it was not run, since " + hazard, r, false}
		}
	case !reference && first:
		if f := c.inspectEffects(r); f != nil {
			return f
		}
	}
	return c.inspectOutput(r)
}

// inspectOutput holds a program's newest output against that of the reference's first run.
func (c *contest) inspectOutput(r *run) *fault {
	references, candidates := c.arm(fromArm), c.arm(toArm)
	if r.Kind != programKind || len(references) == 0 || !comparesData(r.Case) {
		return nil
	}
	if r.Arm == fromArm {
		if doubt := outputDoubt([]*run{references[0], r}); doubt != "" {
			return &fault{outcome.Crashed, doubt, r, true}
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	candidate := candidates[len(candidates)-1]
	if difference := candidate.digest().Difference(references[0].digest()); difference != "" {
		return &fault{outcome.Unsafe, fmt.Sprintf("it changed the data: in runs %s and %s, %s", references[0].ID, candidate.ID, difference), candidate, false}
	}
	return nil
}

// inspectEffects ends a contest in which none of the changed settings did anything, and warns of each that did not.
func (c *contest) inspectEffects(r *run) *fault {
	keys, idle := c.to.Differences(c.from), 0
	for _, effect := range r.effects(keys) {
		if effect.Disappoints() {
			c.warnings = append(c.warnings, fmt.Sprintf("%s is %s: %s.", c.to.Assignment(effect.Key), effect.State, effect.Detail))
		}
		if effect.State == result.NotInEffect {
			idle++
		}
	}
	if idle == 0 || idle < len(keys) {
		return nil
	}
	reason := strings.TrimSuffix(strings.Join(c.warnings, " "), ".")
	c.warnings = nil
	return &fault{outcome.NotInEffect, reason, r, false}
}

// effects tells what became of some of a run's settings.
func (r *run) effects(keys []string) (effects []result.Effect) {
	var account interface {
		Effect(config.Case, string) result.Effect
	}
	var err error
	if r.Kind == programKind {
		account, err = r.observation()
	} else {
		account, err = r.result()
	}
	for _, key := range keys {
		if err == nil {
			effects = append(effects, account.Effect(r.Case, key))
		}
	}
	return effects
}

func (r *run) changedData() bool {
	return r.Status == record.Failed && strings.HasPrefix(r.Message, checkCommand+" ") || strings.Contains(r.Excerpt("hdf5_iotest.err", excerptBytes), result.VerifyFailed)
}

// hazard says why the workload that this run shows must not be run with other settings, or returns "".
func (r *run) hazard(to config.Case) string {
	changed := func(key string) bool { return slices.Contains(to.Differences(r.Case), key) }
	switch {
	case r.Kind == programKind:
		return r.keptObservation().Hazard(to, to.Differences(r.Case))
	case changed("fill-values") && !to.FillValues && to.IdleRanks > 0:
		return "the idle ranks' tiles are never written, and would be undefined without fill values"
	case changed("split") && to.Split && to.FileRanks() > 1:
		return "ranks that share a file overwrite each other's data under the split driver"
	}
	return ""
}

// pointless reports a case that changes a knob which has nothing to work on in the program that this run shows.
func (r *run) pointless(to config.Case) bool {
	return r.Kind == programKind && slices.ContainsFunc(to.Differences(r.Case), func(key string) bool { return r.keptObservation().Pointless(to, key) })
}
