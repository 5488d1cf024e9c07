package diagnose

import (
	"cmp"
	"slices"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/profile"
	"hdf5lab/internal/rewrites"
)

// An Idea is a cure that would change a costly line. No rule has to know the fault: trying it decides.
type Idea struct {
	Cure cure.Cure
	// LikelyS is the time in HDF5 that the cure affects, and so the most that it can save.
	LikelyS float64
}

// Ideas returns the settings, repackings and rewrites that apply to a traced program. shares has an entry for each
// rewrite that would change the program's calls: the share of the I/O time that is spent at the lines it changes.
func Ideas(p *profile.Profile, shares map[string]float64) (ideas []Idea) {
	if !p.Traced {
		return nil
	}
	add := func(seconds float64, cures ...cure.Cure) {
		for _, c := range cure.Distinct(cures) {
			ideas = append(ideas, Idea{c, seconds})
		}
	}
	const mostDatasets = 3
	datasets := slices.Concat(p.Datasets, p.Unasked)
	slices.SortStableFunc(datasets, func(a, b profile.Dataset) int { return cmp.Compare(b.Seconds(), a.Seconds()) })
	for _, d := range datasets[:min(len(datasets), mostDatasets)] {
		ideasForDataset(p, d, shares, add)
	}
	ideasForProgram(p, add)
	for _, r := range rewrites.All {
		// A place has the time of all its calls, and a rewrite takes away only some of them.
		if share := shares[r.Name]; share > 0 && (r.Name != "flush-less" || mayFlushLess(p)) {
			add(likelySecondsOf(p, r.Name, share*p.IOSeconds), cure.Rewriting(r.Name))
		}
	}
	slices.SortStableFunc(ideas, func(a, b Idea) int { return cmp.Compare(b.LikelyS, a.LikelyS) })
	return ideas
}

// mayFlushLess is false for flushes that a reader waits for, or that are not the program's own.
func mayFlushLess(p *profile.Profile) bool {
	f := flushing(p)
	return f != nil && slices.ContainsFunc(f.Cures, func(c cure.Cure) bool {
		return c.Settings()["rewrite.flush-less"] != ""
	})
}

func secondsOf(w *profile.Work, kinds ...profile.WorkKind) (seconds float64) {
	for _, kind := range kinds {
		seconds += w.NS[kind] / 1e9
	}
	return seconds
}

// likelySecondsOf bounds the time at a rewrite's lines by the work that it can take away.
func likelySecondsOf(p *profile.Profile, name string, atLinesS float64) float64 {
	w := p.WorkOn("")
	switch name {
	case "read-once":
		return atLinesS * w.AgainBytes / max(1, w.Bytes)
	case "file-type":
		return min(atLinesS, secondsOf(&w, profile.Converting))
	case "same-shape", "one-selection", "by-slices":
		return min(atLinesS, secondsOf(&w, profile.Selections, profile.Converting))
	case "final-size":
		return min(atLinesS, secondsOf(&w, profile.Metadata))
	case "one-dataset", "one-table":
		return min(atLinesS, p.HDF5.MetaS) * 0.9 // the files keep their structure under any other
	case "copy-chunks":
		return atLinesS
	}
	// Fewer calls still compress their data once.
	return max(0, atLinesS-secondsOf(&w, profile.Compressing)*w.NeededBytes/max(1, w.GzipBytes))
}

// An adder takes cures, with the time that they work on.
type adder func(float64, ...cure.Cure)

func ideasForDataset(p *profile.Profile, d profile.Dataset, shares map[string]float64, add adder) {
	w := p.WorkOn(d.Name)
	seconds := max(d.Seconds(), secondsOf(&w, profile.Storage, profile.Compressing, profile.Decompressing,
		profile.Converting, profile.Selections))
	filtersS := secondsOf(&w, profile.Compressing, profile.Decompressing)
	// wastedS is the time in moving bytes more than once. layoutS may also be the time in many pieces and requests.
	moved := max(w.GzipBytes, w.StorageBytes, w.Bytes, 1)
	wastedS := seconds * max(0, 1-w.NeededBytes/moved)
	layoutS := max(wastedS, seconds-filtersS)
	collective := cure.Set("mpi-io", "collective").If(p.Shared && d.Shared && d.CollectiveAsked < d.Calls())
	if d.Chunk != nil && !d.IsSharedOutput() {
		holdsAll := d.BytesOf(d.Dims) <= blockBytes && w.AgainBytes > 0 || d.WorkingBytes() <= d.CacheBytes
		bytes := 2 * d.WorkingBytes()
		if holdsAll {
			bytes = min(blockBytes, max(bytes, d.BytesOf(d.Dims)))
		}
		cache := cacheFor(p, d, bytes).If(bytes > d.CacheBytes && d.Calls() > 1)
		add(wastedS, cure.Rewriting("keep-open").And(cache).If(shares["keep-open"] > 0 && cache != nil), cache)
	}
	add(layoutS, collective, contiguousLayoutOf(p, d).If(d.Chunk != nil), tileChunksOf(p, d))
	add(layoutS*0.95, repackingOf(p, d).If(d.Chunk != nil || d.StorageUnknown || d.RowBytes() > 0))
	add(seconds-filtersS, cure.Rewriting("file-type").And(collective).If(shares["file-type"] > 0 && collective != nil))
	add(secondsOf(&w, profile.Storage)*max(0, 1-w.Bytes/moved),
		cure.Set("sieve-buffer", "0").If(d.Chunk == nil && !d.Shared))
	add(secondsOf(&w, profile.Storage)/2, cure.Set("fill-values", "false").If(d.Fills && d.Created > 0))
	if d.Chunk != nil && d.Created > 0 && max(d.BytesOf(d.Chunk), d.BytesOf(d.Selection())) < leastChunkBytes {
		add((seconds-filtersS)/2,
			cure.SetFor(patternOf(p, d), "chunk", units.Shape(chunkForReads(d))).If(patternOf(p, d) != ""))
	}
}

func ideasForProgram(p *profile.Profile, add adder) {
	w := p.WorkOn("")
	if w.GzipBytes > 0 {
		// libdeflate takes half to four fifths off.
		add(0.8*secondsOf(&w, profile.Compressing, profile.Decompressing), cure.Set("gzip-library", "libdeflate"))
	}
	for _, compression := range Compressions[:2] {
		hasHigherLevel := slices.ContainsFunc(p.Datasets, func(d profile.Dataset) bool { return d.Gzip > 1 && d.Created > 0 })
		add(0.79*secondsOf(&w, profile.Compressing), cure.Set("compression", compression).If(hasHigherLevel))
	}
	var readAgainS float64
	for _, site := range p.SitesIn(profile.Creating, profile.Opening) {
		if site.Work.StorageBytes > smallSize*site.Calls {
			readAgainS = p.HDF5.MetaS
		}
	}
	add(readAgainS, cure.Set("metadata-cache", "128MiB"))
	add(p.HDF5.MetaS-p.Habits.Flushes.NS/1e9, cure.Set("libver-bound-low", "latest").If(p.OldFormat))
	add(p.Metadata.Seconds, collectiveMetadataReads(p))
}
