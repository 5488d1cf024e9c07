package diagnose

import (
	"fmt"

	"hdf5lab/internal/base/units"
	"hdf5lab/internal/cure"
	"hdf5lab/internal/profile"
)

func manyDatasets(p *profile.Profile) *Finding {
	const many, smallDataset = 200, 1 << 20
	each := max(p.HDF5.Write.Bytes, p.HDF5.Read.Bytes) / max(1, p.DatasetCount)
	if p.DatasetCount < many || each > smallDataset {
		return nil
	}
	size := ""
	if each > 0 {
		size = " of " + units.Bytes(each)
	}
	seconds, atLeast := max(0, p.HDF5.MetaS-p.NotDatasetS), ""
	if p.CountsLow {
		atLeast = "At least "
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s%s datasets%s take %s to create, open and close.",
			atLeast, units.Count(p.DatasetCount), size, units.Seconds(seconds)),
		CostS: seconds, Basis: callsBasis, LowerBound: p.HDF5.Incomplete,
		Advice: "Stack them into a few datasets with one more dimension.",
		Try: []cure.Cure{
			cure.Set("dataset-rank", "4").If(p.Case != nil),
			cure.Set("libver-bound-low", "latest"),
			cure.Set("meta-block-size", "1MiB"),
		},
		Cures: []cure.Cure{cure.Rewriting("one-dataset").If(p.Traced && p.HDF5.Write.Calls > 0)},
	}
}

func collectiveMetadataReads(p *profile.Profile) cure.Cure {
	if p.Library.IgnoresFileMetadataReads() {
		return cure.Set("collective-metadata-read", "per-dataset")
	}
	return cure.Set("collective-metadata-read", "true")
}

const openingBasis = "the time in opening datasets, less the share of the one rank that would still read"

func independentMetadata(p *profile.Profile) *Finding {
	if p.Metadata.Calls < manyCalls(p) {
		return nil
	}
	basis := requestBasis(p)
	if p.SeesNoMPIIO {
		basis = openingBasis
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s small metadata requests were made independently by %d ranks.",
			units.Count(p.Metadata.Calls), p.Ranks),
		CostS: p.Metadata.Seconds, Basis: basis, Overlaps: "many-datasets",
		Advice: "Let one rank read metadata for all, which needs all ranks to open the same objects, " +
			"and write it collectively.",
		Try: []cure.Cure{
			collectiveMetadataReads(p),
			cure.Set("collective-metadata-write", "true").If(p.Case == nil || !p.Case.CollectiveMetadataWrite),
		},
	}
}

func metadataOverhead(p *profile.Profile) *Finding {
	var metadata, size float64
	if s := p.FileSpace; s != nil {
		metadata, size = s.Metadata, s.Metadata+s.Raw
	} else if c := p.Case; p.Result != nil && !c.Benchmark().Filtered() && c.AlignmentIncrement == 1 && c.IdleRanks == 0 &&
		c.FileSpace != "page" && c.Layout == "contiguous" {
		// With no holes and no padding, whatever is not data is metadata.
		size = float64(p.Result.FileBytes - c.Userblock*c.FileGroups)
		metadata = size - p.HDF5.Write.Bytes
	}
	// A file of a few objects is mostly metadata, and nothing can be done about that.
	const ofFewObjects = 16 << 10
	if metadata < ofFewObjects || metadata < size/10 {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s of the file's %s is metadata: %s.",
			units.Bytes(metadata), units.Bytes(size), units.Percent(metadata/size)),
		CostS: p.IOSeconds * metadata / size,
		Basis: "the metadata's share of the file, as a share of the time", Overlaps: "many-datasets",
		Advice: "Use fewer and larger datasets and chunks; the newer file format also indexes them more compactly.",
		Try: []cure.Cure{
			cure.Set("libver-bound-low", "latest"),
			cure.Set("dataset-rank", "4").If(p.Case != nil && p.Case.DatasetRank < 4),
		},
	}
}

func fileMetadata(p *profile.Profile) *Finding {
	seconds := p.POSIX.MetaS + p.STDIO.MetaS
	opens := p.POSIX.Opens + p.STDIO.Opens
	if opens < manyCalls(p) && seconds < 1 || seconds < p.IOSeconds/5 {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s opens, with their seeks, stats and closes, take %s of %s.",
			units.Count(opens), units.Seconds(seconds), units.Seconds(p.IOSeconds)),
		CostS: seconds, Basis: callsBasis, LowerBound: p.POSIX.Incomplete,
		Advice: "Use fewer files, keep them open, and let one rank read what all need.",
	}
}

func libraryFault(p *profile.Profile) *Finding {
	if p.Case == nil || !p.Shared || p.Case.CollectiveMetadataRead != "true" || !p.Library.IgnoresFileMetadataReads() {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("HDF5 %s ignores collective metadata reads that are set on the file, "+
			"so all %d ranks read the metadata.", p.Library.HDF5, p.Ranks),
		CostS: p.Metadata.Seconds, Basis: openingBasis, Overlaps: "independent-metadata",
		Advice: "Set it on each dataset as well, or move to HDF5 1.10.9, 1.12.2 or later.",
		Try:    []cure.Cure{collectiveMetadataReads(p)},
	}
}

func metadataCache(p *profile.Profile) *Finding {
	var bytes, calls float64
	for _, site := range p.SitesIn(profile.Creating, profile.Opening) {
		bytes, calls = bytes+site.Work.StorageBytes, calls+site.Calls
	}
	// An object's own header has a few hundred bytes.
	if calls < loopCalls || bytes < smallSize*calls || bytes > p.POSIX.Bytes() || p.HDF5.MetaS < p.IOSeconds/2 {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s calls that open and create objects move %s each.", units.Count(calls),
			units.Bytes(bytes/calls)),
		CostS: p.HDF5.MetaS, Basis: "at most: " + callsBasis,
		Advice: "What they search, such as the names of a large group, does not stay in the metadata cache. Enlarge that, " +
			"or write the file in a newer format, which reads only a part of it.",
		Try: []cure.Cure{cure.Set("metadata-cache", "128MiB"), cure.Set("libver-bound-low", "latest")},
	}
}
