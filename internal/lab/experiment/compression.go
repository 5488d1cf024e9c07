package experiment

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/internal/advice"
	"hdf5lab/internal/base/stats"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
)

// Compresses reports a comparison whose candidate has other filters.
func (c *Comparison) Compresses() bool {
	return slices.ContainsFunc(c.Candidate.Differences(c.Reference), func(key string) bool {
		return strings.HasPrefix(key, "compression")
	})
}

// FileBytes is the median size of the files that some runs have left.
func FileBytes(runs evidence.Runs) float64 {
	var sizes []float64
	for _, r := range runs {
		sizes = append(sizes, r.Metrics[evidence.FileBytes])
	}
	return stats.Median(sizes)
}

// Drawback says why the search does not choose a candidate for the user, however fast it is, or returns "". It waits
// for two pairs, so that the candidate has a time to show.
func (c *Comparison) Drawback() string {
	const mostGrowth = 1.1
	before, after := c.Before(), c.After()
	if !c.Compresses() || min(len(before), len(after)) < 2 {
		return ""
	}
	if growth := FileBytes(after) / FileBytes(before); growth > mostGrowth {
		return fmt.Sprintf("the files grow by %s", units.Percent(growth-1))
	}
	for _, key := range c.Candidate.Differences(c.Reference) {
		if plugin := advice.PluginOf(c.Candidate.Text(key)); plugin != "" && strings.HasPrefix(key, "compression") {
			return "readers would need " + plugin
		}
	}
	return ""
}
