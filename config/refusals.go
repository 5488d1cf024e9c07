package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Refusal is a reason why a case cannot run, with its remedy.
type Refusal struct {
	// Keys are the settings involved, the most likely cause first.
	Keys   []string
	Reason string
}

type refusals []Refusal

func (r *refusals) add(broken bool, keys, format string, args ...any) {
	if broken {
		*r = append(*r, Refusal{strings.Fields(keys), fmt.Sprintf(format, args...)})
	}
}

// Refusals lists why the case cannot run on a library. If there are none, its settings will not make a run fail.
func (c Case) Refusals(lib Library) []Refusal {
	var r refusals
	for _, name := range slices.Sorted(maps.Keys(c.Family("mca."))) {
		r.add(lib.MPI != "" && !lib.IsOpenMPI(), "mca."+name, "mca.%s is for Open MPI, and this is %s", name, lib.MPI)
	}
	if c.scope() == programOnly {
		r.add(c.Names("chunk") && (c.Chunk == "auto" || c.Chunk == "tile"), "chunk",
			"chunk = %s describes the benchmark; give a program extents, such as 100x200", c.Chunk)
		r.add(c.Names("layout") && c.Layout == "chunked" && !c.Names("chunk"), "layout",
			"layout = chunked needs a shape for a program; add chunk, such as 100x200")
		for _, key := range c.Advised() {
			r.add(c.Trace == "", key, "only a replay can measure %s; hdf5lab tune does, where a finding calls for it, and so "+
				"does a lab from hdf5lab init --trace", key)
		}
		return r
	}
	r.add(c.ProgramRanks > 0, "ranks",
		"ranks is for a program; set command as well, or size the benchmark with process-rows and process-columns")
	r.grid(c)
	// The later checks use the shape of the datasets, which is defined only for a valid grid.
	if len(r) > 0 {
		return r
	}
	r.chunks(c, lib)
	r.filters(c, lib)
	r.file(c, lib)
	r.drivers(c, lib)
	return r
}

// maxPayload keeps every byte count and offset inside 64 bits.
const maxPayload = 1 << 60

func (r *refusals) grid(c Case) {
	ranks, group := c.Ranks(), c.Benchmark().FileRanks()
	rows, columns := c.Benchmark().Tile()
	r.add(ranks > maxRanks, "process-rows process-columns", "a grid of %d ranks is past the limit of %d", ranks, maxRanks)
	r.add(product([]int64{c.Steps, c.Arrays, rows, columns, ranks, doubleBytes}) > maxPayload, "steps arrays rows columns",
		"the workload is past the limit of 1 EiB; lower steps, arrays, rows or columns")
	r.add(c.Scaling == "strong" && c.Rows%c.ProcessRows != 0, "rows process-rows scaling",
		"strong scaling cannot split %d rows evenly over %d process-rows; make rows a multiple of %[2]d",
		c.Rows, c.ProcessRows)
	r.add(c.Scaling == "strong" && c.Columns%c.ProcessColumns != 0, "columns process-columns scaling",
		"strong scaling cannot split %d columns evenly over %d process-columns; make columns a multiple of %[2]d",
		c.Columns, c.ProcessColumns)
	r.add(c.IdleRanks >= ranks, "idle-ranks",
		"idle-ranks = %d leaves none of the %d ranks with data; lower it", c.IdleRanks, ranks)
	r.add(ranks%c.FileGroups != 0 || group%c.ProcessColumns != 0 && c.ProcessColumns%group != 0, "file-groups",
		"file-groups = %d does not cut the %dx%d grid into equal rectangles; "+
			"give each group whole grid rows, or an even part of one",
		c.FileGroups, c.ProcessRows, c.ProcessColumns)
}

func (r *refusals) chunks(c Case, lib Library) {
	chunk, shape := c.Benchmark().ChunkShape(), c.Benchmark().Shape()
	if len(chunk) > len(shape) {
		r.add(true, "chunk dataset-rank",
			"chunk = %s has more extents than dataset-rank = %d; drop the leading ones", c.Chunk, c.DatasetRank)
		return
	}
	for i, extent := range chunk {
		r.add(extent > shape[i] && i != c.Benchmark().UnlimitedDimension(), "chunk",
			"chunk = %s exceeds the datasets, which are %v; lower the extent %d to %d", c.Chunk, shape, extent, shape[i])
	}
	huge := chunk != nil && product(chunk)*float64(c.Benchmark().ElementBytes()) >= 4*gib
	r.add(huge && (!lib.AtLeast(2, 0, 0) || c.LibverHigh != "latest" && c.LibverHigh != "v200"), "chunk layout",
		"a chunk of %v is 4 GiB or more, which only the format of HDF5 2 can store; set a smaller chunk, such as tile", chunk)
}

func (r *refusals) filters(c Case, lib Library) {
	if !c.Benchmark().Filtered() {
		return
	}
	const keys = "gzip szip "
	r.add(c.Gzip >= 0 && c.Szip != "off", keys, "gzip and szip are both on; keep one")
	r.add(c.Gzip >= 0 && lib.lacks("gzip"), keys, "HDF5 %s was built without gzip", lib.HDF5)
	r.add(c.Szip != "off" && lib.lacks("szip"), keys, "HDF5 %s was built without an szip encoder", lib.HDF5)
	r.add(c.Layout != "chunked", keys+"layout", "only chunks can be compressed; set layout = chunked")
	if _, pixels := c.Benchmark().SzipOptions(); c.Layout == "chunked" {
		r.add(float64(pixels) > product(c.Benchmark().ChunkShape()), "szip",
			"an szip block of %d values is larger than a chunk; lower it", pixels)
	}
	if !c.Benchmark().UsesMPIIO() {
		return
	}
	r.add(lib.lacks("parallel-filters"), keys, "HDF5 %s was built without compression in parallel", lib.HDF5)
	r.add(c.MPIIO != "collective", keys+"mpi-io",
		"HDF5 cannot compress independent parallel writes; set mpi-io = collective")
	r.add(c.FileType != "float64", keys+"file-type",
		"HDF5 cannot convert types while it compresses in parallel; set file-type = float64")
}

func (r *refusals) file(c Case, lib Library) {
	r.add(lib.lacksFormat(c.LibverLow), "libver-bound-low",
		"HDF5 %s does not know the format %s; use latest", lib.HDF5, c.LibverLow)
	r.add(lib.lacksFormat(c.LibverHigh), "libver-bound-high",
		"HDF5 %s does not know the format %s; use latest", lib.HDF5, c.LibverHigh)
	r.add(lib.formatOrder(c.LibverLow) > lib.formatOrder(c.LibverHigh), "libver-bound-high libver-bound-low",
		"libver-bound-low = %s is above libver-bound-high = %s; lower the first or raise the second",
		c.LibverLow, c.LibverHigh)
	r.add(c.FileSpace != unset && c.LibverHigh == "v18", "file-space libver-bound-high",
		"file-space = %s needs the format of HDF5 1.10; raise libver-bound-high", c.FileSpace)

	paged := c.FileSpace == "page"
	unit := c.AlignmentIncrement
	if paged {
		unit = c.PageSize
	}
	r.add(c.Userblock != 0 && (c.Userblock < 512 || c.Userblock&(c.Userblock-1) != 0), "userblock",
		"userblock = %d is not a power of two from 512; use 512, 1024, 2048 and so on", c.Userblock)
	r.add(c.Userblock%unit != 0, "userblock alignment-increment page-size",
		"userblock = %d must be a multiple of the alignment or page size, %d", c.Userblock, unit)
	r.add(c.PageBuffer > 0 && (!paged || c.PageBuffer < c.PageSize), "page-buffer",
		"page-buffer needs file-space = page, and room for at least one page")
	r.add(c.PageBuffer > 0 && c.Benchmark().UsesMPIIO(), "page-buffer",
		"HDF5 has no page buffer under MPI-IO; set page-buffer = 0")
	r.add(c.PageBuffer > 0 && !lib.AtLeast(1, 14, 6), "page-buffer",
		"a parallel build of HDF5 %s has no page buffer, even for one rank; set page-buffer = 0", lib.HDF5)
	r.add(c.StripeSize > 0 && c.StripeSize%(64*kib) != 0, "stripe-size",
		"stripe-size = %d must be a multiple of 64KiB", c.StripeSize)
}

// formatOrder ranks libver bounds; latest is the newest format that the library knows.
func (l Library) formatOrder(bound string) int {
	order := slices.Index(libverBounds, bound)
	for bound == "latest" && (libverBounds[order] == "latest" || l.lacksFormat(libverBounds[order])) {
		order--
	}
	return order
}

func (r *refusals) drivers(c Case, lib Library) {
	r.add(c.Async && lib.lacks("async"), "async", "async needs HDF5 1.14, and this is %s; set async = 0", lib.HDF5)
	r.add(c.SingleProcess == "direct" && !c.Benchmark().UsesMPIIO() && lib.lacks("direct"), "single-process",
		"HDF5 %s was built without the direct driver; use posix", lib.HDF5)
	r.add(c.Subfiling && lib.lacks("subfiling"), "subfiling", "HDF5 %s was built without the subfiling driver", lib.HDF5)
	r.add(c.Subfiling && (c.Split || c.Userblock > 0 || c.Benchmark().Filtered()), "subfiling",
		"subfiling does not combine with split, userblock or compression")
	r.add(c.Split && c.Benchmark().UsesMPIIO() && c.MPIIO == "collective", "split mpi-io",
		"the split driver cannot transfer collectively; set mpi-io = independent")
	r.add(c.Split && c.Benchmark().FileRanks() > 1 && (c.Verify || c.IdleRanks > 0), "split verify idle-ranks",
		"under the split driver, ranks that share a file overwrite each other's data, "+
			"so it cannot be verified or have idle ranks; set file-groups = %d", c.Ranks())
	r.add(c.Split && (c.Userblock > 0 || c.FileSpace == "page"), "split userblock file-space",
		"the split driver does not combine with userblock or paging")
}
