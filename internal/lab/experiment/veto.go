package experiment

import (
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/tools"
)

// A Veto knows from the runs of the baseline which cases must not be proposed.
type Veto struct {
	setup    *Setup
	baseline evidence.Runs
}

// VetoOf gathers those runs.
func VetoOf(v *View) Veto { return Veto{&v.Setup, v.BaselineSample().Runs} }

// Forbids reports a case that is unsafe, or whose settings have nothing to work on. The baseline must be measured.
func (v Veto) Forbids(to config.Case) bool {
	s, typical := v.setup, v.baseline.Typical()
	restriped := !slices.Equal(tools.SetStripeArgs(to, nil, "."), tools.SetStripeArgs(s.Baseline, nil, "."))
	if restriped && (s.Site.Tools["lfs"] == "" || typical.Mount.Type != "lustre") {
		return true
	}
	// What the user lists is worth a try whatever the profile says.
	unlisted := to.Like(s.Baseline, s.Lab.Search.OwnKeys()...)
	return typical.Observation.Hazard(to) != nil || typical.Observation.Pointless(unlisted) || v.IsUnprovable(to)
}

// IsUnprovable reports a case that can change data, where not even the baseline's runs compare with each other.
func (v Veto) IsUnprovable(to config.Case) bool {
	return len(v.baseline) > 1 && !v.setup.Traits.CheckedLater &&
		compare.UnprovenBy(compare.OutputOf(v.baseline.Newest(), v.baseline), to.Differences(v.setup.Baseline)) != nil
}
