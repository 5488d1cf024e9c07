package subject

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
	"hdf5lab/internal/lab/evidence"
	"hdf5lab/internal/native"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/tools"
	"hdf5lab/internal/tools/result"
)

// A knob says what one setting can do to a subject. A function that is nil stands for "never".
// The functions that take an observation are about a program, and get the knob's new value.
type knob struct {
	// hazard says why the value could change the data or hang the program, or returns "".
	hazard func(seen *profile.Observation, value string) string
	// excess says why the value asks too much of the machine, or returns "".
	excess func(seen *profile.Observation, value string) string
	// pointless reports that the value has nothing to work on, and so is not worth its runs.
	pointless func(seen *profile.Observation, value string) bool
	// effect tells whether the value took effect, where the count of the calls that it was applied to cannot. It
	// returns an empty state if it has nothing to add.
	effect func(seen *profile.Observation, c config.Case) (result.EffectState, string)
	// changesData: only a comparison of the output can show that it is safe.
	changesData bool
	// otherInput says what the value can do on an input that was not observed, or returns "".
	otherInput func(value string) string
	// benchmarkHazard is hazard for the benchmark.
	benchmarkHazard func(to config.Case) string
}

// knobs has a row for each knob, and for each family such as hint.NAME. A knob without a row is unsafe.
var knobs = map[string]knob{
	"layout": {hazard: mayWriteWholeChunks, changesData: true, pointless: hasThatLayout,
		otherInput: unless("chunked", "gives a sparse dataset its whole size on disk")},
	"chunk": {hazard: mayWriteWholeChunks, changesData: true, pointless: hasThoseChunks},
	"allocation-time": {pointless: createsNoDataset,
		otherInput: only("early", "gives a sparse dataset its whole size on disk")},
	"compression":  {hazard: mayWriteWholeChunks, pointless: compressesNothing},
	"gzip-library": {pointless: usesNoGzip},
	"chunk-cache":  {excess: outgrowsMemory, pointless: needsNoSuchCache, effect: chunkCacheEffect},
	"fill-values": {hazard: mayLeaveGaps, changesData: true, pointless: fillsNothing, benchmarkHazard: leavesIdleTiles,
		otherInput: only("false", "leaves garbage in the elements that are not written")},
	"mpi-io": {hazard: transfersDiffer, effect: transferModeEffect, pointless: hasThatTransferMode,
		otherInput: func(value string) string {
			return cmp.Or(only("collective", "hangs if the ranks make different numbers of transfers")(value),
				"fails for a dataset that is compressed")
		}},
	"collective-metadata-read": {hazard: callsDiffer, pointless: sharesFewObjects, effect: metadataReadEffect,
		otherInput: unless("false", "hangs if one rank opens an object alone")},
	"libver-bound-high":         {otherInput: unless("latest", "fails for an object that needs a newer format")},
	"collective-metadata-write": {pointless: sharesFewObjects},
	"alignment-increment":       {pointless: createsFewObjects},
	"alignment-threshold":       {pointless: createsFewObjects},
	"meta-block-size":           {pointless: createsFewObjects},
	"libver-bound-low":          {pointless: createsFewObjects},
	"sieve-buffer":              {pointless: hasNothingToSieve},
	"conversion-buffer":         {pointless: convertsNothing},
	"hint":                      {pointless: sharesNoScatteredData},
	"mca":                       {pointless: sharesNoScatteredData},
	"split":                     {benchmarkHazard: splitsASharedFile},

	"env": {}, "metadata-cache": {}, "file-space": {}, "page-size": {}, "page-buffer": {},
	"dataset-rank": {}, "slowest-dimension": {}, "gzip": {}, "szip": {}, "single-process": {}, "subfiling": {},
	"async": {}, "file-groups": {}, "stripe-count": {}, "stripe-size": {},
}

func knobOf(key string) (row knob, known bool) {
	family, _, _ := strings.Cut(key, ".")
	row, known = knobs[family]
	return row, known
}

func safeForAnyProgram(key string) bool {
	row, known := knobOf(key)
	return known && row.hazard == nil
}

func only(risky, harm string) func(string) string {
	return func(value string) string {
		if value == risky {
			return harm
		}
		return ""
	}
}

func unless(safe, harm string) func(string) string {
	return func(value string) string {
		if value == safe {
			return ""
		}
		return harm
	}
}

// CanChangeData returns those of some keys that are safe only where the output was compared.
func CanChangeData(keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		row, _ := knobOf(key)
		return !row.changesData
	})
}

// HarmOnOtherInput says what a setting of a case can do to a run that was not observed, or returns "".
func HarmOnOtherInput(c config.Case, key string) string {
	row, _ := knobOf(key)
	if row.otherInput == nil || !c.Names(key) || c.Text(key) == "default" {
		return ""
	}
	return row.otherInput(c.Text(key))
}

// firstHazard asks about each knob that differs between two cases.
func firstHazard(from, to config.Case, hazardOf func(row knob, value string) string) *evidence.Hazard {
	for _, key := range to.Differences(from) {
		if !evidence.OnlyKnobs(key) {
			continue
		}
		row, known := knobOf(key)
		if !known {
			return &evidence.Hazard{Key: key, Reason: "nothing is known about what " + key + " can do to the data"}
		}
		if reason := hazardOf(row, to.Text(key)); reason != "" {
			return &evidence.Hazard{Key: key, Reason: reason}
		}
	}
	return nil
}

// PointlessFor reports a knob whose value in a case has nothing to work on in a program.
// seen is nil for a program in which no HDF5 call was seen.
func PointlessFor(seen *profile.Observation, to config.Case, key string) bool {
	if seen == nil {
		return native.Preloaded(key)
	}
	row, _ := knobOf(key)
	hasItAlready := native.Preloaded(key) && seen.Knobs[key].Own == to.Text(key)
	if _, pattern := config.CutPattern(key); pattern != "" {
		return false // it was chosen for those datasets
	}
	return hasItAlready || row.pointless != nil && row.pointless(seen, to.Text(key))
}

// EffectOn tells what became of one setting of a program's case. seen may be nil, as for PointlessFor.
func EffectOn(seen *profile.Observation, c config.Case, key string) result.Effect {
	effect := result.Effect{Key: key}
	switch {
	case c.Idle(key) != "":
		effect.State, effect.Detail = result.NotInEffect, c.Idle(key)
	case !native.Preloaded(key):
		effect.State, effect.Detail = environmentEffect(seen, c, key)
	case seen == nil:
		effect.State, effect.Detail = result.NotInEffect, "it needs the preload library, which saw no HDF5 call"
	default:
		effect.State, effect.Detail = preloadEffect(seen, c, key)
	}
	return effect
}

func environmentEffect(seen *profile.Observation, c config.Case, key string) (result.EffectState, string) {
	isHint, picksLayer := strings.HasPrefix(key, "hint."), key == "mca.io"
	switch {
	case seen == nil || !isHint && !picksLayer:
	case seen.SharingRanks == 0:
		return result.NotInEffect, "no file is opened through MPI-IO"
	case picksLayer:
		effect := (&result.Result{Layer: seen.Layer}).Effect(c, key)
		return effect.State, effect.Detail
	case seen.Layer == "OMPIO":
		return result.NotInEffect,
			"hints reach a program through ROMIO's hints file, and OMPIO handled its files; set mca.io as well"
	case (seen.Knobs[key].Own != "" || seen.Knobs[key].OwnVaries) && !tools.IsCrayMPI(seen.Library.MPI):
		return result.NotInEffect, "the program sets this hint itself, which beats a hints file; change its MPI_Info"
	}
	return result.Unconfirmed, "nothing reports whether it was read"
}

func preloadEffect(seen *profile.Observation, c config.Case, key string) (result.EffectState, string) {
	if !c.Names(key) || c.Text(key) == "default" {
		return result.InEffect, "as the program has it"
	}
	taken := seen.Knobs[key]
	if taken.Own == c.Text(key) {
		return result.NotInEffect, "the program does that already"
	}
	if taken.Applied == 0 {
		return result.NotInEffect, cmp.Or(taken.Obstacle, "the program makes no call that it applies to")
	}
	if _, pattern := config.CutPattern(key); pattern != "" && taken.Obstacle != "" {
		return result.PartlyInEffect, "some datasets that match are left as they are: " + taken.Obstacle
	} else if pattern != "" {
		return result.InEffect, "applied to the datasets that match"
	}
	if row, _ := knobOf(key); row.effect != nil {
		if state, detail := row.effect(seen, c); state != "" {
			return state, detail
		}
	}
	return result.InEffect, "applied to " + units.Plural(int(taken.Applied), "call")
}

func chunkCacheEffect(seen *profile.Observation, _ config.Case) (result.EffectState, string) {
	if !has(seen, isChunked) && !has(seen, hasUnknownStorage) {
		return result.NotInEffect, "no dataset is chunked"
	}
	return "", ""
}

func transferModeEffect(seen *profile.Observation, c config.Case) (result.EffectState, string) {
	if c.MPIIO != "collective" {
		return "", ""
	}
	phase := seen.Collective()
	return (&result.Result{Write: phase, Read: phase}).ModeEffect(c.MPIIO)
}

func metadataReadEffect(seen *profile.Observation, c config.Case) (result.EffectState, string) {
	if c.CollectiveMetadataRead == "true" && seen.Library.IgnoresFileMetadataReads() {
		return result.NotInEffect, fmt.Sprintf("a known fault: HDF5 %s ignores it on the file", seen.Library.HDF5)
	}
	return "", ""
}

func has(seen *profile.Observation, test func(profile.Dataset) bool) bool {
	return slices.ContainsFunc(seen.Datasets, test)
}

func isChunked(d profile.Dataset) bool { return d.Chunk != nil }

func hasUnknownStorage(d profile.Dataset) bool { return d.StorageUnknown }
