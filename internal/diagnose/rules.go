// Package diagnose has the rules that find faults in a profile, and the cures that they propose. It reads no file and
// runs nothing.
package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/profile"
)

// A rule looks for one fault. It returns nil where the fault is absent, or the profile cannot tell.
type rule struct {
	name, title string
	check       func(*profile.Profile) *Finding
	// in has the kinds of call whose lines are to blame.
	in []profile.Activity
}

// Of two findings that cost the same, the earlier rule's ranks first.
var rules = []rule{
	{"reopening", "A file or dataset is opened again and again", reopening, inReopening},
	{"flushing", "The file is flushed very often", flushing, inFlushes},
	{"small-calls", "Many small transfers follow each other", smallCalls, inTransfers},
	{"scattered-calls", "Very many tiny transfers", scatteredCalls, inTransfers},
	{"virtual-slab", "A read spans the sources of a virtual dataset", virtualSlab, inReads},
	{"reading-back", "What was written is read back again and again", readingBack, inReopening},
	{"metadata-cache", "Metadata is read again and again", metadataCache, inMetadata},
	{"resizing", "A dataset grows in small steps", resizing, inCreating},
	{"scattered-selection", "A selection has very many pieces", scatteredSelection, inTransfers},
	{"flat-memory", "Memory and file have different shapes", flatMemory, inTransfers},
	{"type-conversion", "HDF5 converts every number", typeConversion, inTransfers},
	{"many-attributes", "Very many attributes on one object", manyAttributes, inMetadata},
	{"attribute-rewrites", "Attributes are replaced again and again", attributeRewrites, inMetadata},
	{"unmatched-calls", "The ranks' calls do not match", unmatchedCalls, inTransfers},
	{"same-reads", "Every rank reads the same input", sameReads, inReads},
	{"input-layout", "An input is not stored as it is read", inputLayout, inReads},
	{"chunk-rewrites", "Chunks are written again and again", chunkRewrites, inWrites},
	{"heavy-compression", "Compressing is slow", heavyCompression, inWrites},
	{"collective-not-done", "Collective I/O was asked for, but not done", collectiveNotDone, inTransfers},
	{"small-requests", "Many small independent requests", smallRequests, inTransfers},
	{"interleaved-selections", "The ranks' selections interleave in the file", interleavedSelections, inTransfers},
	{"chunk-shape", "The selections fight the chunk shape", chunkShape, inTransfers},
	{"random-access", "Requests jump back and forth", randomAccess, inTransfers},
	{"fill-values", "Fill values are written, then overwritten", fillValues, inFilling},
	{"chunk-cache", "Chunks are read again and again", chunkCache, inTransfers},
	{"data-sieving", "Data sieving moves more than was asked for", dataSieving, inTransfers},
	{"redundant-reads", "Every rank reads the same data", redundantReads, inReads},
	{"many-datasets", "Very many small datasets", manyDatasets, inMetadata},
	{"independent-metadata", "Each rank makes its own small metadata requests", independentMetadata, inMetadata},
	{"metadata-overhead", "Metadata takes much of the file", metadataOverhead, inMetadata},
	{"file-metadata", "Much time goes into opening, seeking and closing", fileMetadata, inMetadata},
	{"stdio", "Bulk data goes through C streams", bulkStdio, nil},
	{"misalignment", "Large requests straddle stripes", misalignment, nil},
	{"few-stripes", "A shared file lies on too few storage targets", fewStripes, nil},
	{"few-aggregators", "Too few ranks write for the others", fewAggregators, nil},
	{"slow-ost", "One storage target is slow", slowOST, nil},
	{"stragglers", "One rank holds the others up", stragglers, inTransfers},
	{"scaling-cliff", "More ranks make it slower", scalingCliff, nil},
	{"library-fault", "A known fault of this HDF5 release", libraryFault, inMetadata},
	{"cached-rates", "These are rates of the page cache, not of storage", cachedRates, nil},
}

// A finding is minor below these shares of the I/O time and of the run time, or below a time that is mere noise.
const minorOfIO, minorOfRun, minorS = 0.05, 0.01, 1e-3

// noiseS is longer for a program, whose first calls pay for starting the library.
func noiseS(p *profile.Profile) float64 {
	const startS, mostOfRun = 0.01, 0.05
	if p.Traced {
		return max(minorS, min(startS, mostOfRun*p.RunS))
	}
	return minorS
}

// Findings applies every rule, and ranks what they find by cost.
func Findings(p *profile.Profile) []Finding {
	findings := []Finding{}
	for _, r := range rules {
		if f := r.check(p); f != nil {
			f.Rule, f.Title, f.Source = r.name, cmp.Or(f.Title, r.title), p.Source
			if f.Where == nil {
				f.Where = whereOf(p, f, r.in)
			}
			f.CostS = min(f.CostS, p.IOSeconds)
			if !p.InPython {
				f.BetweenS = 0
			} else if f.BetweenS > f.CostS {
				f.Evidence += fmt.Sprintf(" Python spends %s more between them.", units.Seconds(f.BetweenS))
			}
			f.Minor = f.CostS+f.BetweenS < max(minorOfIO*p.IOSeconds, minorOfRun*p.RunS, noiseS(p))
			f.Try, f.Cures = cure.Distinct(f.Try), cure.Distinct(f.Cures)
			findings = append(findings, *f)
		}
	}
	for i := range findings {
		if !slices.ContainsFunc(findings, func(other Finding) bool { return other.Rule == findings[i].Overlaps }) {
			findings[i].Overlaps = ""
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.CostS, a.CostS) })
	if p.Traced {
		return causesFirst(p, findings)
	}
	return findings
}

// symptoms maps the rule that finds a cause to the rules that find its effects. The map has no cycle.
var symptoms = map[string][]string{
	"reopening":           {"input-layout", "chunk-cache", "chunk-shape", "small-requests", "small-calls"},
	"flushing":            {"many-datasets", "small-requests", "independent-metadata"},
	"small-calls":         {"resizing", "small-requests", "data-sieving"},
	"scattered-selection": {"interleaved-selections", "small-requests", "data-sieving", "chunk-shape", "input-layout"},
	"scattered-calls":     {"small-calls", "small-requests", "data-sieving", "interleaved-selections", "chunk-shape"},
	"reading-back":        {"flushing"},
	"flat-memory":         {"chunk-shape"},
	"unmatched-calls":     {"small-requests", "interleaved-selections", "data-sieving", "stragglers"},
	"input-layout":        {"chunk-cache", "chunk-shape", "small-requests", "data-sieving", "independent-metadata"},
	"chunk-rewrites":      {"chunk-cache", "chunk-shape", "small-requests"},
	"chunk-shape":         {"small-requests"},
	"many-attributes":     {"small-requests", "many-datasets"},
}

// causesFirst takes findings that are ranked by cost. It moves a symptom behind its cause, if the cause costs at least
// half as much and is about the same dataset.
func causesFirst(p *profile.Profile, findings []Finding) (ranked []Finding) {
	smallAreWrites := p.POSIX.Write.CallsUpTo(smallSize) > p.POSIX.Read.CallsUpTo(smallSize)
	for i, f := range findings {
		cause := slices.IndexFunc(findings, func(cause Finding) bool {
			if cause.Rule == "input-layout" && f.Rule == "small-requests" && smallAreWrites {
				return false
			}
			sameDataset := cause.Dataset == f.Dataset || cause.Dataset == "" || f.Dataset == ""
			return slices.Contains(symptoms[cause.Rule], f.Rule) && !cause.Minor && cause.CostS >= f.CostS/2 && sameDataset
		})
		if cause >= 0 {
			findings[i].Cause, findings[i].Overlaps = findings[cause].Rule, findings[cause].Rule
		}
	}
	var add func(cause string)
	add = func(cause string) {
		for _, f := range findings {
			if f.Cause == cause {
				ranked = append(ranked, f)
				add(f.Rule)
			}
		}
	}
	add("")
	return append([]Finding{}, ranked...)
}

// forUsersOf returns a text only for a program that uses a package.
func forUsersOf(p *profile.Profile, wrapper, text string) string {
	if p.Wrapper != wrapper {
		return ""
	}
	return text
}

func requestBasis(p *profile.Profile) string {
	return fmt.Sprintf("the requests' share of the measured time, if each costs as much as moving %.0f KiB more",
		p.RequestBytes()/1024)
}

// manyCalls is the fewest calls that are worth a finding. In a small program, a large share of all its calls is enough;
// the finding's cost then decides whether it matters.
func manyCalls(p *profile.Profile) float64 {
	const always, never = 1000, 100
	if !p.OwnFilesOnly {
		return always
	}
	return min(always, max(never, p.POSIX.Calls()/4))
}

func busiestDataset(p *profile.Profile) profile.Dataset {
	return slices.MaxFunc(p.Datasets, func(a, b profile.Dataset) int {
		return cmp.Compare(a.Write.Bytes+a.Read.Bytes, b.Write.Bytes+b.Read.Bytes)
	})
}

// costliest applies a check to each item, and keeps the finding that costs the most.
func costliest[T any](items []T, check func(T) *Finding) (worst *Finding) {
	for _, item := range items {
		if f := check(item); f != nil && (worst == nil || f.CostS > worst.CostS) {
			worst = f
		}
	}
	return worst
}

// combined applies a check to each dataset, and returns one finding. That has the text of the costliest finding, and
// the costs and the cures of all.
func combined(datasets []profile.Dataset, check func(profile.Dataset) *Finding) *Finding {
	const mostSteps = 16
	var all []*Finding
	worst := costliest(datasets, func(d profile.Dataset) *Finding {
		f := check(d)
		if f != nil {
			all = append(all, f)
		}
		return f
	})
	if len(all) < 2 {
		return worst
	}
	sum := *worst
	sum.CostS, sum.BetweenS, sum.Dataset, sum.Cures = 0, 0, "", slices.Clone(worst.Cures)
	sum.Evidence += fmt.Sprintf(" The like holds for %d more.", len(all)-1)
	for _, f := range all {
		sum.CostS, sum.BetweenS = sum.CostS+f.CostS, sum.BetweenS+f.BetweenS
		for i, own := range f.Cures[:min(len(f.Cures), len(sum.Cures))] {
			sum.Cures[i] = sum.Cures[i].And(own.If(len(sum.Cures[i]) < mostSteps))
		}
	}
	return &sum
}

// powerOfTwo rounds a size up to a power of two, of at least 1 MiB, and formats it as the value of a setting.
func powerOfTwo(bytes float64) string {
	mebibytes := 1
	for float64(mebibytes)*(1<<20) < min(bytes, 1<<39) {
		mebibytes *= 2
	}
	return fmt.Sprintf("%dMiB", mebibytes)
}
