package chart

import (
	"strconv"

	"hdf5lab/internal/advice"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/diagnose"
	"hdf5lab/internal/logbook/model"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/trace"
)

// Listings shows the source around the places with the most time in HDF5. cureAt may return nil.
func Listings(p *profile.Profile, cureAt func(place string) *advice.Code) (parts []model.Part) {
	const shown = 3
	lines, listed := p.Lines(), map[string]bool{}
	byPlace := map[string]profile.SourceLine{}
	for _, line := range p.AllLines() {
		byPlace[line.Where] = line
	}
	for _, line := range lines {
		listing := &model.Listing{Place: line.Where, Cure: cureAt(line.Where)}
		if len(parts) == shown || listed[line.Where] && listing.Cure == nil {
			continue
		}
		file, number := trace.SplitPlace(line.Where)
		excerpt := p.Excerpts[line.Where]
		if excerpt.Lines == nil {
			excerpt.First, excerpt.Lines = number, []string{""}
		}
		for i, text := range excerpt.Lines {
			own, place := model.ListedLine{Text: diagnose.Private(text)}, line.Where
			if excerpt.First > 0 {
				own.Number = strconv.Itoa(excerpt.First + i)
				place = file + ":" + own.Number
			}
			if cost, calls := byPlace[place]; calls {
				own.Seconds, own.IsMain, listed[place] = units.Seconds(cost.Seconds), place == line.Where, true
				if cost.Calls > 0 {
					own.Calls = units.Count(cost.Calls)
				}
			}
			listing.Lines = append(listing.Lines, own)
		}
		parts = append(parts, model.Part{Listing: listing})
	}
	if parts == nil {
		return nil
	}
	reading := "Beside a line stand its seconds of I/O, and its calls."
	if p.Replayed {
		reading += " They are those of the program, and not of its replay."
	}
	if p.Ranks > 1 {
		reading += " Each line gets its share over all ranks of the slowest rank's time, and the calls of all ranks. " +
			"A finding counts the rank that it slows most, so it can cost more than its line."
	}
	return append([]model.Part{{Heading: "Your source"}, {Text: reading}}, parts...)
}
