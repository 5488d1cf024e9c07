package advice

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/base/units"
)

// A list is a kind of property list, by the name of its variable.
type list string

const fcpl, fapl, dcpl, dapl, dxpl list = "fcpl", "fapl", "dcpl", "dapl", "dxpl"

// A call is one step of a change, in each language.
// A step that is not a library call has no list, and its field c describes it in words.
// Fortran's status is named list_error, since most programs have declared ierr already.
type call struct {
	list               list
	c, fortran, python string
}

// A knob says how a setting is adopted.
type knob struct {
	calls  func(config.Case) []call
	effect func(config.Case) string
}

// one returns a single call. The texts for C, Fortran and Python are formats that share the same arguments.
func one(l list, c, fortran, python string, args ...any) []call {
	fill := func(format string) string {
		if !strings.Contains(format, "%") {
			return format
		}
		return fmt.Sprintf(format, args...)
	}
	return []call{{l, fill(c), fill(fortran), fill(python)}}
}

func byHand(format string, args ...any) []call { return []call{{c: fmt.Sprintf(format, args...)}} }

func always(text string) func(config.Case) string { return func(config.Case) string { return text } }

// onlyIf returns a side effect's text if it applies, and "" otherwise.
func onlyIf(holds bool, text string) string {
	if !holds {
		return ""
	}
	return text
}

var knobs = map[string]knob{
	"dataset-rank":      {reshape, always("The datasets have another shape, so readers must index them differently.")},
	"slowest-dimension": {reshape, always("The datasets have another shape, so readers must index them differently.")},
	"layout":            {layout, layoutEffect},
	"chunk":             {layout, layoutEffect},
	"chunk-cache": {func(c config.Case) []call {
		return one(dapl, "H5Pset_chunk_cache(dapl, %[1]d, %[2]d, 0.75);",
			"call h5pset_chunk_cache_f(dapl, %[1]d_size_t, %[2]d_size_t, 0.75, list_error)",
			"file_options.update(rdcc_nslots=%[1]d, rdcc_nbytes=%[2]d)", config.ChunkCacheSlots, c.ChunkCache)
	}, func(c config.Case) string {
		return fmt.Sprintf("Each open chunked dataset may hold up to %s of memory in each process.",
			units.Bytes(float64(c.ChunkCache)))
	}},
	"fill-values": {func(c config.Case) []call {
		when := "NEVER"
		if c.FillValues {
			when = "ALLOC"
		}
		return one(dcpl, "H5Pset_fill_time(dcpl, H5D_FILL_TIME_%s);",
			"call h5pset_fill_time_f(dcpl, H5D_FILL_TIME_%s_F, list_error)",
			"dcpl.set_fill_time(h5py.h5d.FILL_TIME_%s)", when)
	}, func(c config.Case) string {
		return onlyIf(!c.FillValues, "An element that is never written is undefined, also after a crash. "+
			"Keep fill values for any dataset that may be written only in part.")
	}},
	"allocation-time": {calls: func(c config.Case) []call {
		return one(dcpl, "H5Pset_alloc_time(dcpl, H5D_ALLOC_TIME_%s);",
			"call h5pset_alloc_time_f(dcpl, H5D_ALLOC_TIME_%s_F, list_error)",
			"dcpl.set_alloc_time(h5py.h5d.ALLOC_TIME_%s)",
			strings.TrimSuffix(strings.ToUpper(c.AllocationTime), "EMENTAL"))
	}},
	"gzip": {func(c config.Case) []call {
		if c.Gzip < 0 {
			return byHand("Remove the deflate filter.")
		}
		return deflate(int(c.Gzip))
	}, func(c config.Case) string {
		return onlyIf(c.Gzip >= 0, "The gain depends on how well the data compresses, and yours is not the benchmark's.")
	}},
	"gzip-library": {func(c config.Case) []call {
		return byHand("Start the program with hdf5lab exec, which lets HDF5 call %s.", c.GzipLibrary)
	}, func(c config.Case) string {
		return onlyIf(c.GzipLibrary != "zlib", "The files hold the same values in other bytes, and any HDF5 reads them.")
	}},
	"szip": {
		func(c config.Case) []call { return byHand("Set H5Pset_szip to %s.", c.Szip) },
		func(c config.Case) string { return onlyIf(c.Szip != "off", "Readers need the szip filter.") },
	},
	"mpi-io": {func(c config.Case) []call {
		return one(dxpl, "H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_%s);",
			"call h5pset_dxpl_mpio_f(dxpl, H5FD_MPIO_%s_F, list_error)", "", strings.ToUpper(c.MPIIO))
	}, func(c config.Case) string {
		return onlyIf(c.MPIIO == "collective",
			"Every rank must make every read and write call, with an empty selection if it has no data, or the job hangs.")
	}},
	"collective-metadata-read": {func(c config.Case) []call {
		on := c.CollectiveMetadataRead != "false"
		targets := []list{fapl}
		if c.CollectiveMetadataRead == "per-dataset" {
			targets = append(targets, dapl)
		}
		var calls []call
		for _, l := range targets {
			calls = append(calls, one(l, "H5Pset_all_coll_metadata_ops(%s, %t);",
				"call h5pset_all_coll_metadata_ops_f(%s, .%t., list_error)",
				"", l, on)...)
		}
		return calls
	}, func(c config.Case) string {
		return onlyIf(c.CollectiveMetadataRead != "false",
			"Every rank must open every object that any rank opens, or the job hangs.")
	}},
	"collective-metadata-write": {calls: func(c config.Case) []call {
		return one(fapl, "H5Pset_coll_metadata_write(fapl, %t);",
			"call h5pset_coll_metadata_write_f(fapl, .%t., list_error)",
			"", c.CollectiveMetadataWrite)
	}},
	"alignment-increment": {calls: alignment},
	"alignment-threshold": {calls: alignment},
	"meta-block-size": {calls: func(c config.Case) []call {
		return one(fapl, "H5Pset_meta_block_size(fapl, %d);", "call h5pset_meta_block_size_f(fapl, %d_hsize_t, list_error)",
			"if h5py.version.version_tuple >= (3, 8):\n    file_options.update(meta_block_size=%d)", c.MetaBlockSize)
	}},
	"metadata-cache": {calls: func(c config.Case) []call {
		return one(fapl, "H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};\n"+
			"H5Pget_mdc_config(fapl, &cache);\ncache.set_initial_size = true;\n"+
			"cache.initial_size = cache.min_size = cache.max_size = %d;\nH5Pset_mdc_config(fapl, &cache);",
			"! The Fortran interface cannot size the metadata cache; hdf5lab exec can.",
			"def size_metadata_cache(file):\n    cache = file.id.get_mdc_config()\n"+
				"    cache.set_initial_size = True\n    cache.initial_size = cache.min_size = cache.max_size = %d\n"+
				"    file.id.set_mdc_config(cache)", c.MetadataCache)
	}},
	"sieve-buffer": {calls: func(c config.Case) []call {
		return one(fapl, "H5Pset_sieve_buf_size(fapl, %d);",
			"call h5pset_sieve_buf_size_f(fapl, %d_size_t, list_error)",
			"", c.SieveBuffer)
	}},
	"conversion-buffer": {calls: func(c config.Case) []call {
		return one(dxpl, "H5Pset_buffer(dxpl, %d, NULL, NULL);",
			"call h5pset_buffer_f(dxpl, %d_hsize_t, list_error)",
			"", c.ConversionBuffer)
	}},
	"file-space": {calls: func(c config.Case) []call {
		strategy := map[string]string{"page": "PAGE", "aggregate": "AGGR", "none": "NONE"}[c.FileSpace]
		return []call{{
			fcpl, "H5Pset_file_space_strategy(fcpl, H5F_FSPACE_STRATEGY_" + strategy + ", false, 1);",
			"call h5pset_file_space_strategy_f(fcpl, H5F_FSPACE_STRATEGY_" + strategy +
				"_F, .false., 1_hsize_t, list_error)  ! HDF5 1.14.3 or later",
			"create_options.update(fs_strategy=" + strconv.Quote(c.FileSpace) + ")",
		}}
	}},
	"page-size": {calls: func(c config.Case) []call {
		return one(fcpl, "H5Pset_file_space_page_size(fcpl, %d);",
			"call h5pset_file_space_page_size_f(fcpl, %d_hsize_t, list_error)  ! HDF5 1.14.3 or later",
			"create_options.update(fs_page_size=%d)", c.PageSize)
	}},
	"page-buffer": {calls: func(c config.Case) []call {
		return one(fapl, "H5Pset_page_buffer_size(fapl, %d, 0, 0);",
			"! The Fortran interface has no page buffer.",
			"file_options.update(page_buf_size=%d)", c.PageBuffer)
	}},
	"libver-bound-low":  {calls: bounds},
	"libver-bound-high": {calls: bounds},
	"single-process": {calls: func(c config.Case) []call {
		drivers := map[string]string{
			"posix": "the default driver", "core": "H5Pset_fapl_core and a backing store",
			"mpi-io-uni": "H5Pset_fapl_mpio", "direct": "H5Pset_fapl_direct",
		}
		return byHand("Open each file with %s.", drivers[c.SingleProcess])
	}},
	"split": {calls: func(c config.Case) []call { return byHand("%s H5Pset_fapl_split.", useOrDrop(c.Split)) }},
	"subfiling": {calls: func(c config.Case) []call {
		return byHand("%s H5Pset_fapl_subfiling.", useOrDrop(c.Subfiling))
	}},
	"async":       {calls: func(c config.Case) []call { return byHand("%s the _async calls.", useOrDrop(c.Async)) }},
	"compression": {calls: compression},
	"file-groups": {fileGroups, func(c config.Case) string {
		return fmt.Sprintf("The data lies in %s, which readers must put together.", units.Plural(c.FileGroups, "file"))
	}},
}

func fileGroups(c config.Case) []call {
	const comment = "Each group of ranks creates a file of its own, with group in its name."
	driver := call{
		c:       "H5Pset_fapl_sec2(fapl); /* in place of H5Pset_fapl_mpio */",
		fortran: "call h5pset_fapl_sec2_f(fapl, list_error)  ! in place of h5pset_fapl_mpio_f",
		python:  "file_options.update(driver=None, comm=None)",
	}
	if c.Benchmark().UsesMPIIO() {
		driver = call{
			c:       "H5Pset_fapl_mpio(fapl, group_comm, MPI_INFO_NULL);",
			fortran: "call h5pset_fapl_mpio_f(fapl, group_comm, MPI_INFO_NULL, list_error)",
			python:  `file_options.update(driver="mpio", comm=MPI.COMM_WORLD.Split(group))`,
		}
	}
	return one(fapl,
		"/* "+comment+" */\nint world_rank, group;\nMPI_Comm group_comm;\nMPI_Comm_rank(MPI_COMM_WORLD, &world_rank);\n"+
			"group = world_rank / %d;\nMPI_Comm_split(MPI_COMM_WORLD, group, world_rank, &group_comm);\n"+driver.c,
		"! "+comment+"\ncall MPI_Comm_rank(MPI_COMM_WORLD, world_rank, list_error)\ngroup = world_rank / %d\n"+
			"call MPI_Comm_split(MPI_COMM_WORLD, group, world_rank, group_comm, list_error)\n"+driver.fortran,
		"# "+comment+"\ngroup = MPI.COMM_WORLD.rank // %d\n"+driver.python, c.Benchmark().FileRanks())
}

func compression(c config.Case) (calls []call) {
	const lzf, lz4, zstd = 32000, 32004, 32015
	f := filtersOf(c.Compression)
	// Removing one filter of several corrupts the list in HDF5 1.10.
	calls = one(dcpl, "if (H5Pget_nfilters(dcpl) > 0) { /* only a checksum stays; skip a dataset with a lossy filter */\n"+
		"  int has_checksum = 0;\n"+
		"  for (int at = 0; at < H5Pget_nfilters(dcpl); at++)\n"+
		"    has_checksum |= H5Pget_filter2(dcpl, at, NULL, NULL, NULL, 0, NULL, NULL) == H5Z_FILTER_FLETCHER32;\n"+
		"  H5Premove_filter(dcpl, H5Z_FILTER_ALL);\n"+
		"  if (has_checksum) H5Pset_fletcher32(dcpl);\n}",
		"! Take out your own calls that set shuffle or a compressor. Keep any that sets a checksum.", "")
	if f.shuffle {
		calls = append(calls, one(dcpl, "H5Pset_shuffle(dcpl);", "call h5pset_shuffle_f(dcpl, list_error)",
			"dcpl.set_shuffle()")...)
	}
	if filter := map[string]int{"lzf": lzf, "lz4": lz4, "zstd": zstd}[f.compressor]; filter > 0 {
		// LZF fails on a chunk that does not shrink. Unless it is optional, that chunk is lost, and the file with it.
		return append(calls, one(dcpl, "H5Pset_filter(dcpl, %d, H5Z_FLAG_OPTIONAL, 0, NULL);",
			"call h5pset_filter_f(dcpl, %d, H5Z_FLAG_OPTIONAL_F, 0_size_t, [0], list_error)",
			"dcpl.set_filter(%d, h5py.h5z.FLAG_OPTIONAL)", filter)...)
	}
	if f.level > 0 {
		calls = append(calls, deflate(f.level)...)
	}
	return calls
}

func deflate(level int) []call {
	return one(dcpl, "H5Pset_deflate(dcpl, %d);", "call h5pset_deflate_f(dcpl, %d, list_error)",
		"dcpl.set_deflate(%d)", level)
}

func useOrDrop(use bool) string {
	if use {
		return "Use"
	}
	return "Do not use"
}

func joined(extents []int64, separator string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(extents), "[]"), " ", separator)
}

// inFortranOrder lists the fastest dimension first.
func inFortranOrder(shape []int64) string {
	reversed := slices.Clone(shape)
	slices.Reverse(reversed)
	return joined(reversed, ", ")
}

func reshape(c config.Case) []call {
	step := byHand("Store the arrays in %s of %s, ordered by %s first.",
		units.Plural(c.Benchmark().Datasets(), "dataset"), joined(c.Benchmark().Shape(), " x "), c.SlowestDimension)
	return append(step, chunks(c)...)
}

func layout(c config.Case) []call {
	if calls := chunks(c); calls != nil {
		return calls
	}
	return one(dcpl, "H5Pset_layout(dcpl, H5D_CONTIGUOUS);",
		"call h5pset_layout_f(dcpl, H5D_CONTIGUOUS_F, list_error)",
		"dcpl.set_layout(h5py.h5d.CONTIGUOUS)")
}

const fitChunks = "These suit the measured sizes. Cut them to those of a smaller dataset, or creating it fails."

func chunks(c config.Case) []call {
	shape := c.Benchmark().ChunkShape()
	if shape == nil {
		return nil
	}
	return one(dcpl, "/* "+fitChunks+" */\nconst hsize_t chunk[] = {%[2]s};\nH5Pset_chunk(dcpl, %[1]d, chunk);",
		"! "+fitChunks+"\n! Fortran lists the dimensions in the opposite order.\n"+
			"call h5pset_chunk_f(dcpl, %[1]d, [integer(hsize_t) :: %[3]s], list_error)",
		"dcpl.set_chunk(fitted(%[4]s, maxshape or shape))",
		len(shape), joined(shape, ", "), inFortranOrder(shape), tuple(shape))
}

func layoutEffect(c config.Case) string {
	if c.Benchmark().ChunkShape() == nil {
		return "A contiguous dataset can neither grow nor be compressed."
	}
	return "The chunks suit this access pattern and this number of ranks; a reader that cuts across them may get slower."
}

func alignment(c config.Case) []call {
	return one(fapl, "H5Pset_alignment(fapl, %[1]d, %[2]d);",
		"call h5pset_alignment_f(fapl, %[1]d_hsize_t, %[2]d_hsize_t, list_error)",
		"file_options.update(alignment_threshold=%[1]d, alignment_interval=%[2]d)",
		c.AlignmentThreshold, c.AlignmentIncrement)
}

func bounds(c config.Case) []call {
	return one(fapl, "H5Pset_libver_bounds(fapl, H5F_LIBVER_%[1]s, H5F_LIBVER_%[2]s);",
		"call h5pset_libver_bounds_f(fapl, H5F_LIBVER_%[1]s_F, H5F_LIBVER_%[2]s_F, list_error)",
		"file_options.update(libver=(%[3]q, %[4]q))",
		strings.ToUpper(c.LibverLow), strings.ToUpper(c.LibverHigh),
		strings.Replace(c.LibverLow, "v18", "v108", 1), strings.Replace(c.LibverHigh, "v18", "v108", 1))
}
