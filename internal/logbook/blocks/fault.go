package blocks

import (
	"cmp"
	"slices"

	"hdf5lab/internal/advice"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/lab/compare"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/lab/search"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/logbook/wording"
	"hdf5lab/internal/profile"
)

// profileOf returns that of the median run, or nil.
func profileOf(runs evidence.Runs) *profile.Profile {
	if len(runs) == 0 {
		return nil
	}
	p, _ := runs.Typical().Profile() // a run without one shows nothing
	return p
}

// showSource lists the slow lines, each with the fix or the advice that was measured to cure it.
func showSource(v *experiment.View, b *model.Block) {
	p := profileOf(v.BaselineSample().Runs)
	if p == nil {
		return
	}
	s, cures := search.Of(v), map[string]*advice.Code{}
	for _, a := range slices.Backward(wording.Advice(s)) {
		if len(a.Where) > 0 {
			cures[a.Where[0]] = new(a.Code())
			cures[a.Where[0]].Title = "The cure: " + a.Change
		}
	}
	if fix := s.Fix(); fix != nil {
		leading := diagnose.Leading(experiment.DiagnosisOf(v).Findings())
		cured := slices.DeleteFunc(leading, func(f diagnose.Finding) bool {
			return len(f.Where) == 0 || !search.IsCured(f, fix)
		})
		if codes := handoverOf(v, fix).Codes(); len(cured) > 0 && len(codes) > 0 {
			code := codes[0]
			code.Title, code.Text, code.IsDiff = "The fix, in "+code.Title, model.Added(code.Text), true
			cures[cured[0].Where[0]] = &code
		}
	}
	b.Add(chart.Listings(p, func(place string) *advice.Code { return cures[place] })...)
}

// showChangedAccess draws the datasets as they are, with the fix, and with the best advice.
func showChangedAccess(s search.Search, b *model.Block) {
	var before *profile.Profile
	var changes []chart.Changed
	for _, c := range []*compare.Comparison{s.Fix(), s.Cures().Best()} {
		if c != nil && profileOf(c.After()) != nil {
			before = cmp.Or(before, profileOf(c.Before()))
			changes = append(changes, chart.Changed{Change: c.Change(), Profile: profileOf(c.After())})
		}
	}
	if before != nil {
		b.Add(chart.Grids(before, changes...)...)
	}
}
