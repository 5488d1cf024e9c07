package blocks

import (
	"hdf5lab/config"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/lab/experiment"
	"hdf5lab/internal/logbook/chart"
	"hdf5lab/internal/logbook/factors"
	"hdf5lab/internal/logbook/model"
)

func newEffects(d definition) (block, error) {
	section, err := d.section()
	show := func(v *experiment.View, b *model.Block) (model.State, string) { return showEffects(v, section, b) }
	return derived{"Effect of each setting in [" + section.Name + "]", show}, err
}

func showEffects(v *experiment.View, section config.Section, b *model.Block) (model.State, string) {
	const waiting = "It needs the runs of a sweep block for this section, with at least two cases."
	all := casesOf(section)(v)
	// A case that repeats another has that one's runs, and shows that its setting has no effect there.
	counts := map[string]bool{}
	for _, w := range experiment.SweepOf(v, all).Wants {
		counts[w.Key] = true
	}
	var samples []evidence.Sample
	for _, w := range all {
		if s := v.Sample(w); counts[w.Key] && s.Measured() {
			samples = append(samples, s)
		}
	}
	if len(samples) == 0 {
		return model.Pending, waiting
	}
	ranking := experiment.Rank(samples, section.SweptKeys())
	effects, unmeasured := effectsOf(samples, ranking, section.SweptKeys())
	b.Warn(unmeasured...)
	if len(effects) == 0 {
		return model.Pending, waiting
	}
	drawn := chart.Effects(effects, scaleOf(ranking))
	b.Add(model.Part{Chart: drawn})
	return model.Done, drawn.Reading
}

// effectsOf takes the samples in the order of the INI file, whose first values are the references.
func effectsOf(
	samples []evidence.Sample, ranking experiment.Ranking, keys []string,
) (effects []chart.Effect, unmeasured []string) {
	table := factors.NewTable(keys)
	for _, s := range samples {
		var values []string
		for _, key := range keys {
			values = append(values, s.Case.Readable(key))
		}
		table.Add(values, ranking.Cost(s), s.IDs())
	}
	return table.Effects()
}
