package iotest

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/config"
	"hdf5lab/iotest/internal/h5"
)

const (
	coreIncrement  = 64 << 20
	metadataSuffix = "-m.h5"
	rawSuffix      = "-r.h5"
)

// newLists turns the knobs of a case into property lists, for the ranks that share a file.
func newLists(c config.Case, sharers h5.Comm) h5.Lists {
	l := h5.NewLists()
	setFileCreation(l.FileCreate, c)
	setFileAccess(l.FileAccess, c, sharers)
	setDatasetCreation(l.DatasetCreate, c)
	if c.ChunkCache != config.LibraryDefault {
		l.DatasetAccess.SetChunkCache(config.ChunkCacheSlots, c.ChunkCache)
	}
	if c.Benchmark().UsesMPIIO() && c.CollectiveMetadataRead == "per-dataset" {
		l.DatasetAccess.SetCollectiveMetadataRead(true)
	}
	if c.Benchmark().UsesMPIIO() && c.MPIIO == "collective" {
		l.Transfer.SetCollective()
	}
	if c.ConversionBuffer != config.LibraryDefault {
		l.Transfer.SetConversionBuffer(c.ConversionBuffer)
	}
	return l
}

func setFileCreation(l h5.FileCreate, c config.Case) {
	l.SetUserblock(c.Userblock)
	l.SetFileSpace(c.FileSpace)
	if c.FileSpace == "page" {
		l.SetPageSize(c.PageSize)
	}
}

func setFileAccess(l h5.FileAccess, c config.Case, sharers h5.Comm) {
	hints := h5.NewInfo(c.Family("hint."))
	defer hints.Free()
	switch {
	case c.Subfiling:
		l.UseSubfiling(sharers, hints)
	case c.Benchmark().UsesMPIIO():
		l.UseMPIIO(sharers, hints)
	case c.SingleProcess == "core":
		l.UseCore(coreIncrement)
	case c.SingleProcess == "direct":
		l.UseDirect()
	default:
		l.UsePOSIX()
	}
	if c.Benchmark().UsesMPIIO() {
		l.SetCollectiveMetadataRead(c.CollectiveMetadataRead != "false")
		l.SetCollectiveMetadataWrite(c.CollectiveMetadataWrite)
	}
	l.SetAlignment(c.AlignmentThreshold, c.AlignmentIncrement)
	l.SetMetaBlockSize(c.MetaBlockSize)
	l.SetLibverBounds(c.LibverLow, c.LibverHigh)
	l.SetPageBuffer(c.PageBuffer)
	if c.MetadataCache != config.LibraryDefault {
		l.SetMetadataCache(c.MetadataCache)
	}
	if c.SieveBuffer != config.LibraryDefault {
		l.SetSieveBuffer(c.SieveBuffer)
	}
	if c.Split {
		l.UseSplit(metadataSuffix, rawSuffix)
	}
}

func setDatasetCreation(l h5.DatasetCreate, c config.Case) {
	if chunk := c.Benchmark().ChunkShape(); chunk != nil {
		l.SetChunk(chunk)
	}
	if c.Gzip >= 0 {
		l.SetDeflate(c.Gzip)
	}
	if nearestNeighbour, pixels := c.Benchmark().SzipOptions(); pixels > 0 {
		l.SetSzip(nearestNeighbour, pixels)
	}
	l.SetFillValues(c.FillValues)
	l.SetAllocationTime(c.AllocationTime)
}

// inForce reads the settings back from the lists that HDF5 holds for an open file and dataset.
func inForce(c config.Case, l h5.Lists) map[string]string {
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	threshold, increment := l.FileAccess.Alignment()
	low, high := l.FileAccess.LibverBounds()
	driver, chunk := l.FileAccess.Driver(), l.DatasetCreate.Chunk()
	collectiveReads := l.FileAccess.CollectiveMetadataRead()
	values := map[string]string{
		"userblock":                 number(l.FileCreate.Userblock()),
		"file-space":                l.FileCreate.FileSpace(),
		"page-size":                 number(l.FileCreate.PageSize()),
		"alignment-increment":       number(increment),
		"alignment-threshold":       number(threshold),
		"meta-block-size":           number(l.FileAccess.MetaBlockSize()),
		"metadata-cache":            number(l.FileAccess.MetadataCache()),
		"sieve-buffer":              number(l.FileAccess.SieveBuffer()),
		"page-buffer":               number(l.FileAccess.PageBuffer()),
		"libver-bound-low":          low,
		"libver-bound-high":         high,
		"collective-metadata-read":  strconv.FormatBool(collectiveReads),
		"collective-metadata-write": strconv.FormatBool(l.FileAccess.CollectiveMetadataWrite()),
		"split":                     strconv.FormatBool(driver == "split"),
		"subfiling":                 strconv.FormatBool(driver == "subfiling"),
		"layout":                    "contiguous",
		"chunk":                     fmt.Sprint(chunk),
		"fill-values":               strconv.FormatBool(l.DatasetCreate.FillValues()),
		"allocation-time":           l.DatasetCreate.AllocationTime(),
		"chunk-cache":               number(l.DatasetAccess.ChunkCache()),
		"conversion-buffer":         number(l.Transfer.ConversionBuffer()),
	}
	if chunk != nil {
		values["layout"] = "chunked"
	}
	if !c.Split {
		values["single-process"] = singleProcessValue(driver)
	}
	values["gzip"], values["szip"] = filtersInForce(l.DatasetCreate)

	// A value that has several spellings, such as latest, comes back as the case spells it.
	if low == h5.Format(c.LibverLow) {
		values["libver-bound-low"] = c.LibverLow
	}
	if high == h5.Format(c.LibverHigh) {
		values["libver-bound-high"] = c.LibverHigh
	}
	if collectiveReads && c.CollectiveMetadataRead != "false" {
		values["collective-metadata-read"] = c.CollectiveMetadataRead
	}
	if slices.Equal(chunk, c.Benchmark().ChunkShape()) {
		values["chunk"] = c.Chunk
	}

	// These settings cannot be read back. The transfers depend on them, so HDF5 would have failed on a file of any
	// other shape.
	for _, key := range []string{"dataset-rank", "slowest-dimension", "file-groups", "async"} {
		values[key] = c.Text(key)
	}
	return values
}

// singleProcessValue is the value of single-process that selects a driver.
func singleProcessValue(driver string) string {
	if driver == "mpi-io" {
		return "mpi-io-uni"
	}
	return driver
}

// filtersInForce returns the values of the settings gzip and szip that a dataset creation list has.
func filtersInForce(l h5.DatasetCreate) (gzip, szip string) {
	gzip, szip = "off", "off"
	if level, present := l.Deflate(); present {
		gzip = strconv.FormatInt(level, 10)
	}
	if nearestNeighbour, pixels, present := l.Szip(); present {
		coding := "EC"
		if nearestNeighbour {
			coding = "NN"
		}
		szip = fmt.Sprintf("H5_SZIP_%s_OPTION_MASK, %d", coding, pixels)
	}
	return gzip, szip
}

// mpiioLayer names the implementation behind the files opened so far. Open MPI has two, and no call
// that tells them apart; but it loads its fbtl components only once OMPIO is chosen. Where components
// are built into the library, as in Open MPI 5, the answer is "".
func mpiioLayer(lib config.Library) string {
	if !lib.IsOpenMPI() {
		return "ROMIO"
	}
	loaded, _ := os.ReadFile("/proc/self/maps") // unreadable is the same as cannot tell
	switch text := string(loaded); {
	case strings.Contains(text, "/mca_fbtl_"):
		return "OMPIO"
	case strings.Contains(text, "/mca_io_romio"):
		return "ROMIO"
	}
	return ""
}
