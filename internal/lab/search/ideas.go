package search

import (
	"cmp"
	"slices"

	"hdf5lab/config"
	"hdf5lab/internal/advice"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/rewrites"
)

// An idea is some settings to try. likelyS is the time that it could save at most, scaled to the whole trace.
type idea struct {
	move    map[string]string
	likelyS float64
	finding diagnose.Finding
	// isRequired: it is tried whatever has been gained. That holds for what the user has named, and for collective
	// transfers that a finding proposes, which unlike new chunks leave the files as they are.
	isAdvice, isRequired bool
}

// ideas returns all ideas that apply to the baseline, in the order in which they are tried.
func (s *Screening) ideas() (all []idea) {
	for _, move := range slices.Concat(fasterHypotheses(s.view), s.limits.Listed()) {
		all = append(all, idea{move: move, isRequired: true})
	}
	typical := s.Baseline.Typical()
	found := s.ideasOfFindings(typical)
	if p, err := typical.Profile(); err == nil && p.IOSeconds > 0 {
		shares := map[string]float64{}
		for _, r := range typical.Observation.Adoption().Applicable {
			shares[r.Name] = r.Share
		}
		for _, own := range diagnose.Ideas(p, shares) {
			likelyS := min(own.LikelyS/p.IOSeconds*s.BaselineS, s.improvableSeconds())
			found = append(found, s.ideasOf(own.Cure, likelyS)...)
		}
	}
	// An idea from a finding goes before an idea that merely applies, unless the latter could save much more time.
	weight := func(own idea) float64 { return own.likelyS * float64(2+oneIf(own.finding.Rule != "")) }
	slices.SortStableFunc(found, func(a, b idea) int { return cmp.Compare(weight(b), weight(a)) })
	return append(all, found...)
}

// improvableSeconds is the baseline's time on the lines that are not yet near their least possible time.
func (s *Screening) improvableSeconds() float64 {
	p, err := s.Baseline[0].Profile()
	if err != nil {
		return s.BaselineS
	}
	share := 1.0
	for _, line := range diagnose.Lines(p, nil) {
		if line.NearFloor {
			share -= line.Share
		}
	}
	return share * s.BaselineS
}

// ideasAfter returns what the findings propose once a candidate has changed the run.
func (s *Screening) ideasAfter(c *Candidate) []idea { return s.ideasOfFindings(c.Runs[0]) }

func (s *Screening) ideasOfFindings(r *evidence.Run) (all []idea) {
	if !s.view.Baseline.Rules {
		return nil
	}
	share := evidence.Runs{r}.ReplayedShare()
	for _, f := range r.Findings() {
		for i, c := range slices.Concat(f.Cures, f.Try) {
			// A rule's estimate can be low, and its later cures are the less likely ones.
			likelyS := min(1.25*f.CostS/share, s.BaselineS) * (1 - 0.01*float64(i))
			for _, own := range s.ideasOf(c, likelyS) {
				if own.finding, own.isRequired = f, own.move["mpi-io"] == "collective"; !f.Minor {
					all = append(all, own)
				}
			}
		}
	}
	return all
}

// ideasOf returns a cure as an idea, and also combined with each setting that it often needs.
func (s *Screening) ideasOf(c cure.Cure, likelyS float64) (all []idea) {
	isAdvice := c.Has(cure.Rewrite) || c.Has(cure.Repack)
	if isAdvice && !allowsAdvice(s.view.Baseline) {
		return nil
	}
	for i, move := range s.limits.WithPartners([]map[string]string{c.Settings()}) {
		all = append(all, idea{move: move, likelyS: likelyS * (1 - 0.05*float64(min(i, 1))), isAdvice: isAdvice})
	}
	return all
}

// allowsAdvice reports whether the setting effort allows changes to the source or to an input.
func allowsAdvice(c config.Case) bool { return c.Effort == "auto" || c.Effort == "layout" }

// isSafe is false for a case that the baseline's run shows to be harmful, that needs a plugin which the user has not
// asked for, or that can change data where no run of the program will check the output.
func (s *Screening) isSafe(to config.Case) bool {
	v := s.view
	keys := to.Differences(v.Baseline)
	needsPlugin := slices.ContainsFunc(keys, func(key string) bool {
		return isFilter(key) && advice.PluginOf(to.Text(key)) != "" && v.Lab.Search.Values(key) == nil
	})
	return s.Baseline[0].Observation.Hazard(to) == nil && v.Refusal(to) == nil && !needsPlugin && !isUnchecked(v, to)
}

func isUnchecked(v *experiment.View, to config.Case) bool {
	return !v.Traits.CheckedLater && compare.UnprovenBy(evidence.OutputComparison{}, to.Differences(v.Baseline)) != nil
}

// restructures reports a case after which a file's readers, or the input, have to change.
func restructures(c config.Case) bool {
	return len(c.Family("input.")) > 0 || slices.ContainsFunc(rewrites.All, func(r rewrites.Rewrite) bool {
		return r.Restructures && c.Family("rewrite.")[r.Name] != ""
	})
}
