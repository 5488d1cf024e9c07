package config

import "time"

const (
	kib = 1 << 10
	mib = 1 << 20
	gib = 1 << 30
	tib = 1 << 40

	maxCount = 1_000_000_000
	maxRanks = 1 << 24
)

var libverBounds = []string{"v18", "v110", "v112", "v114", "v200", "latest"}

// table has one row per setting. A default must never change, because stored runs are matched by how they
// differ from the defaults.
var table = []Setting{
	{
		Key: "steps", Role: Workload, scope: benchmarkOnly, Default: "20",
		value: whole(1, maxCount, func(c *Case) *int64 { return &c.Steps }),
		Help:  "Time steps to write and then read.",
	},
	{
		Key: "arrays", Role: Workload, scope: benchmarkOnly, Default: "500",
		value: whole(1, maxCount, func(c *Case) *int64 { return &c.Arrays }),
		Help:  "2D arrays of doubles in each step.",
	},
	{
		Key: "rows", Role: Workload, scope: benchmarkOnly, Default: "100",
		value: whole(1, maxCount, func(c *Case) *int64 { return &c.Rows }),
		Help:  "Rows of one rank's tile under weak scaling; of the whole array under strong scaling.",
	},
	{
		Key: "columns", Role: Workload, scope: benchmarkOnly, Default: "200",
		value: whole(1, maxCount, func(c *Case) *int64 { return &c.Columns }),
		Help:  "Columns, counted like rows.",
	},
	{
		Key: "process-rows", Role: Workload, scope: benchmarkOnly, Default: "1",
		value: whole(1, maxRanks, func(c *Case) *int64 { return &c.ProcessRows }),
		Help:  "Rows of the grid of ranks.",
	},
	{
		Key: "process-columns", Role: Workload, scope: benchmarkOnly, Default: "1",
		value: whole(1, maxRanks, func(c *Case) *int64 { return &c.ProcessColumns }),
		Help:  "Columns of the grid of ranks. Rank r sits in row r / process-columns.",
	},
	{
		Key: "scaling", Role: Workload, scope: benchmarkOnly, Default: "weak", idle: onOneRank,
		value: choice(func(c *Case) *string { return &c.Scaling }, "weak", "strong"),
		Help:  "Weak keeps the tile as ranks are added; strong keeps the array.",
	},
	{
		Key: "delay", Role: Workload, scope: benchmarkOnly, Default: "0s",
		value: duration(0, func(c *Case) *time.Duration { return &c.Delay }),
		Help:  "A pause between steps, in both phases, that stands for computing. A bare number is seconds.",
	},
	{
		Key: "read-pattern", Role: Workload, scope: benchmarkOnly, Default: "own",
		value: choice(func(c *Case) *string { return &c.ReadPattern }, "own", "shifted", "whole"),
		Help:  "What a rank reads back: its own tile, the next rank's in the same file, or each whole dataset.",
	},
	{
		Key: "read-padding", Role: Workload, scope: benchmarkOnly, Default: "0",
		value: whole(0, maxCount, func(c *Case) *int64 { return &c.ReadPadding }),
		Help:  "Reads land inside a larger memory buffer, with this many ghost cells on each side of every array.",
	},
	{
		Key: "idle-ranks", Role: Workload, scope: benchmarkOnly, Default: "0",
		value: whole(0, maxRanks, func(c *Case) *int64 { return &c.IdleRanks }),
		Help: "The last ranks of the grid hold no data and join each call with an empty selection. " +
			"Their tiles stay unwritten.",
	},
	{
		Key: "file-type", Role: Workload, scope: benchmarkOnly, Default: "float64",
		value: choice(func(c *Case) *string { return &c.FileType }, "float64", "float32"),
		Help:  "The type in the file. Memory always holds doubles, so float32 converts every value.",
	},
	{
		Key: "userblock", Role: Workload, scope: benchmarkOnly, Default: "0",
		value: size(0, gib, func(c *Case) *int64 { return &c.Userblock }),
		Help:  "Bytes of text in front of the superblock: 0, or a power of two from 512.",
	},
	{
		Key: "command", Role: Workload, scope: programOnly,
		value: commandLine(func(c *Case) *string { return &c.Command }),
		Help: "Your own program, to run in place of the benchmark. " +
			"It is split into words as by a shell, but no shell runs it; only < FILE is understood. " +
			"A JSON array of strings also works.",
	},
	{
		Key: "trace", Role: Workload, scope: programOnly,
		value: path(func(c *Case) *string { return &c.Trace }),
		Help:  "The directory of a trace, relative to the lab. Its replay is measured, and no program is started.",
	},
	{
		Key: "ranks", Role: Workload, scope: programOnly, Default: "none",
		value: wholeOr("none", 0, 1, maxRanks, func(c *Case) *int64 { return &c.ProgramRanks }),
		Help:  "The ranks that the launcher starts the program on. With none, it is started by itself.",
	},
	{
		Key: "directory", Role: Workload, scope: programOnly, Default: ".",
		value: path(func(c *Case) *string { return &c.Directory }),
		Help:  "Where the program starts, relative to the lab.",
	},
	{
		Key: "ranks-per-node", Role: Workload, Default: "auto", idle: onOneRank,
		value: wholeOr("auto", 0, 1, maxRanks, func(c *Case) *int64 { return &c.RanksPerNode }),
		Help:  "How many ranks share a node. auto spreads them over the nodes of the Slurm job.",
	},

	{
		Key: "dataset-rank", Role: Knob, scope: benchmarkOnly, Effort: NewLayout, Default: "4",
		value:      whole(2, 4, func(c *Case) *int64 { return &c.DatasetRank }),
		Candidates: []string{"3", "2", "4"},
		Help:       "2: a dataset per step and array. 3: one per step or per array. 4: a single dataset.",
	},
	{
		Key: "slowest-dimension", Role: Knob, scope: benchmarkOnly, Effort: NewLayout, Default: "step",
		value:      choice(func(c *Case) *string { return &c.SlowestDimension }, "step", "array"),
		Candidates: []string{"", "array", "step"},
		Help:       "Whether the file is ordered by step or by array first.",
	},
	{
		Key: "layout", Role: Knob, Effort: NewLayout, Default: "contiguous",
		value:      choice(func(c *Case) *string { return &c.Layout }, "contiguous", "chunked"),
		Candidates: []string{"chunked", "contiguous"},
		Help:       "Whether a dataset is stored in one piece, row by row, or in blocks called chunks (H5Pset_layout).",
	},
	{
		Key: "chunk", Role: Knob, Effort: NewLayout, Default: "auto", idle: unlessChunked,
		value:      chunkShape(func(c *Case) *string { return &c.Chunk }),
		Candidates: []string{"auto", "tile"},
		Help: "The shape of the blocks in which a dataset is stored (H5Pset_chunk). It is padded with leading ones. " +
			"tile is one rank's part of one array; auto is the same, but spans all arrays at dataset-rank 4.",
	},
	{
		Key: "chunk-cache", Role: Knob, Effort: PropertyCall, Default: unset, idle: unlessChunked,
		value:      optionalSize(0, tib, func(c *Case) *int64 { return &c.ChunkCache }),
		Candidates: []string{"", "64MiB"},
		Help: "The memory in which each open dataset keeps chunks for their next use (H5Pset_chunk_cache). " +
			"MPI-IO files bypass it while open for writing.",
	},
	{
		Key: "fill-values", Role: Knob, Effort: PropertyCall, Default: "true",
		value:      truth(func(c *Case) *bool { return &c.FillValues }),
		Candidates: []string{"false"},
		Help: "Whether HDF5 writes fill values when it allocates space (H5Pset_fill_time ALLOC or NEVER). " +
			"Without them, unwritten elements are undefined.",
	},
	{
		Key: "allocation-time", Role: Knob, Effort: PropertyCall, Default: unset,
		value: choice(func(c *Case) *string { return &c.AllocationTime }, unset, "early", "incremental", "late"),
		Help:  "When file space is allocated (H5Pset_alloc_time). The MPI-IO driver forces early for unfiltered data.",
	},
	{
		Key: "gzip", Role: Knob, scope: benchmarkOnly, Effort: NewLayout, Default: "off",
		value: wholeOr("off", -1, 0, 9, func(c *Case) *int64 { return &c.Gzip }),
		Help:  "The deflate level of chunked datasets (H5Pset_deflate).",
	},
	{
		Key: "compression", Role: Knob, scope: programOnly, Effort: NewLayout, Default: "none",
		value: compressors(func(c *Case) *string { return &c.Compression }),
		Help: "The filters of the datasets that the program compresses (H5Pset_deflate, H5Pset_shuffle). " +
			"One that may be lossy is left as it is.",
	},
	{
		Key: "gzip-library", Role: Knob, scope: programOnly, Effort: PropertyCall, Default: "zlib",
		value: choice(func(c *Case) *string { return &c.GzipLibrary }, "zlib", "libdeflate"),
		Help: "What HDF5's deflate filter calls. libdeflate is faster, and any HDF5 reads its files. " +
			"Only hdf5lab exec can apply it.",
	},
	{
		Key: "szip", Role: Knob, scope: benchmarkOnly, Effort: NewLayout, Default: "off",
		value: szipOptions(func(c *Case) *string { return &c.Szip }),
		Help:  "Szip compression of chunked datasets (H5Pset_szip). The comma is part of the value.",
	},
	{
		Key: "mpi-io", Role: Knob, Effort: PropertyCall, Default: "independent", idle: withoutMPIIO,
		value:      choice(func(c *Case) *string { return &c.MPIIO }, "independent", "collective"),
		Candidates: []string{"collective", "independent"},
		Help: "Whether the ranks read and write together, or each by itself (H5Pset_dxpl_mpio). " +
			"Each run records the mode that HDF5 really used.",
	},
	{
		Key: "collective-metadata-read", Role: Knob, Effort: PropertyCall, Default: "true", idle: withoutMPIIO,
		value:      choice(func(c *Case) *string { return &c.CollectiveMetadataRead }, "true", "false", "per-dataset"),
		Candidates: []string{"", "", "per-dataset"},
		Help: "One rank reads metadata and broadcasts it (H5Pset_all_coll_metadata_ops), " +
			"so every rank must open every object. " +
			"per-dataset also sets it on each dataset, which works on the HDF5 releases that ignore it on the file.",
	},
	{
		Key: "collective-metadata-write", Role: Knob, Effort: PropertyCall, Default: "true", idle: withoutMPIIO,
		value:      truth(func(c *Case) *bool { return &c.CollectiveMetadataWrite }),
		Candidates: []string{"", "true"},
		Help: "Metadata is flushed in one collective write (H5Pset_coll_metadata_write). " +
			"It asks nothing new of the ranks.",
	},
	{
		Key: "alignment-increment", Role: Knob, Effort: PropertyCall, Default: "1", idle: whenPaged,
		value:      size(1, tib, func(c *Case) *int64 { return &c.AlignmentIncrement }),
		Candidates: []string{"", "4096"},
		Help:       "Objects in the file start at a multiple of this (H5Pset_alignment). Use the stripe or block size.",
	},
	{
		Key: "alignment-threshold", Role: Knob, Effort: PropertyCall, Default: "0", idle: unlessAligned,
		value: size(0, tib, func(c *Case) *int64 { return &c.AlignmentThreshold }),
		Help:  "Only objects of at least this size are aligned. 0 aligns all of them, which can inflate the file.",
	},
	{
		Key: "meta-block-size", Role: Knob, Effort: PropertyCall, Default: "2048",
		value:      size(0, gib, func(c *Case) *int64 { return &c.MetaBlockSize }),
		Candidates: []string{"", "1MiB"},
		Help:       "Metadata is allocated in blocks of this size (H5Pset_meta_block_size); 0 turns that off.",
	},
	{
		Key: "metadata-cache", Role: Knob, Effort: PropertyCall, Default: unset,
		value: optionalSize(kib, 128*mib, func(c *Case) *int64 { return &c.MetadataCache }),
		Help:  "A fixed size for the metadata cache (H5Pset_mdc_config).",
	},
	{
		Key: "sieve-buffer", Role: Knob, Effort: PropertyCall, Default: unset, idle: withMPIIO,
		value:      optionalSize(0, tib, func(c *Case) *int64 { return &c.SieveBuffer }),
		Candidates: []string{"4MiB"},
		Help:       "HDF5's buffer for gathering small accesses (H5Pset_sieve_buf_size). The MPI-IO driver does not use it.",
	},
	{
		Key: "conversion-buffer", Role: Knob, Effort: PropertyCall, Default: unset, idle: unlessConverting,
		value:      optionalSize(kib, tib, func(c *Case) *int64 { return &c.ConversionBuffer }),
		Candidates: []string{"64MiB"},
		Help: "The buffer for type conversion (H5Pset_buffer). " +
			"From HDF5 1.14.2, a converting transfer that fits in it can stay collective.",
	},
	{
		Key: "file-space", Role: Knob, Effort: NewLayout, Default: unset,
		value: choice(func(c *Case) *string { return &c.FileSpace }, unset, "page", "aggregate", "none"),
		Help:  "How file space is managed (H5Pset_file_space_strategy). page overrides alignment.",
	},
	{
		Key: "page-size", Role: Knob, Effort: NewLayout, Default: "4096", idle: unlessPaged,
		value: size(512, gib, func(c *Case) *int64 { return &c.PageSize }),
		Help:  "The page size under file-space = page (H5Pset_file_space_page_size).",
	},
	{
		Key: "page-buffer", Role: Knob, scope: benchmarkOnly, Effort: PropertyCall, Default: "0",
		value: size(0, tib, func(c *Case) *int64 { return &c.PageBuffer }),
		Help:  "A cache of pages (H5Pset_page_buffer_size). It needs file-space = page, and a driver other than MPI-IO.",
	},
	{
		Key: "libver-bound-low", Role: Knob, Effort: PropertyCall, Default: "earliest",
		value: choice(func(c *Case) *string { return &c.LibverLow },
			append([]string{"earliest"}, libverBounds...)...),
		Candidates: []string{"", "latest"},
		Help:       "The oldest file format to use (H5Pset_libver_bounds). Raising it shuts out older readers.",
	},
	{
		Key: "libver-bound-high", Role: Knob, Effort: PropertyCall, Default: "latest",
		value: choice(func(c *Case) *string { return &c.LibverHigh }, libverBounds...),
		Help:  "The newest file format to use.",
	},
	{
		Key: "single-process", Role: Knob, scope: benchmarkOnly, Effort: PropertyCall, Default: "posix", idle: whenShared,
		value: choice(func(c *Case) *string { return &c.SingleProcess }, "posix", "core", "mpi-io-uni", "direct"),
		Help: "The driver for a file that one rank has to itself. " +
			"core builds the file in memory; direct bypasses the page cache.",
	},
	{
		Key: "split", Role: Knob, scope: benchmarkOnly, Effort: NewLayout, Default: "false",
		value: truth(func(c *Case) *bool { return &c.Split }),
		Help: "The split driver: metadata in NAME-m.h5 and data in NAME-r.h5. Independent transfers only. " +
			"HDF5 does not coordinate ranks under it, so the data of a shared file is unsound.",
	},
	{
		Key: "subfiling", Role: Knob, scope: benchmarkOnly, Effort: NewLayout, Default: "false",
		value: truth(func(c *Case) *bool { return &c.Subfiling }),
		Help: "The subfiling driver, where HDF5 was built with it. " +
			"Adjust it with env.H5FD_SUBFILING_STRIPE_SIZE and its like.",
	},
	{
		Key: "async", Role: Knob, scope: benchmarkOnly, Effort: NewLayout, Default: "false",
		value: truth(func(c *Case) *bool { return &c.Async }),
		Help: "Use the _async calls of HDF5 1.14, waited on after each step. " +
			"They overlap only under an asynchronous VOL connector.",
	},
	{
		Key: "file-groups", Role: Knob, scope: benchmarkOnly, Effort: NewLayout, Default: "1",
		value: whole(1, maxRanks, func(c *Case) *int64 { return &c.FileGroups }),
		Help: "The ranks split into this many equal groups, each with its own file. " +
			"With a file per rank, single-process picks the driver.",
	},
	{
		Key: "stripe-count", Role: Knob, scope: benchmarkOnly, Default: unset,
		value:      wholeOr(unset, 0, -1, 2000, func(c *Case) *int64 { return &c.StripeCount }),
		Candidates: []string{"8", "-1"},
		Help:       "Lustre targets per file, set on the run's scratch directory with lfs setstripe; -1 uses all.",
	},
	{
		Key: "stripe-size", Role: Knob, scope: benchmarkOnly, Default: unset,
		value:      optionalSize(64*kib, 4*gib-64*kib, func(c *Case) *int64 { return &c.StripeSize }),
		Candidates: []string{"", "16MiB"},
		Help:       "The Lustre stripe size, a multiple of 64KiB.",
	},
	ofDatasets("layout", NewLayout, choice(func(c *Case) *string { return &c.Layout }, "contiguous"),
		"layout for the datasets whose paths match a pattern, as in layout./fields/* = contiguous."),
	ofDatasets("chunk", NewLayout, extents(func(c *Case) *string { return &c.Chunk }),
		"chunk for the datasets that match, as in chunk./frames = 1x512x512. It also chunks a contiguous one."),
	ofDatasets("chunk-cache", PropertyCall, size(0, tib, func(c *Case) *int64 { return &c.ChunkCache }),
		"chunk-cache for the datasets that match."),
	ofDatasets("compression", NewLayout, compressors(func(c *Case) *string { return &c.Compression }),
		"compression for the chunked datasets that match. Outside MPI-IO, it also compresses one that has no filter."),
	ofDatasets("fill-values", PropertyCall, truth(func(c *Case) *bool { return &c.FillValues }),
		"fill-values for the datasets that match."),
	{
		Key: "hint.NAME", Role: Knob, idle: withoutMPIIO,
		value: hints,
		Help:  "A hint that tells MPI how to do its I/O. An example is hint.cb_buffer_size = 16MiB.",
	},
	{
		Key: "mca.NAME", Role: Knob,
		value: mcaParameters,
		Help:  "A parameter of Open MPI. For example, mca.io = romio321 chooses ROMIO as its layer for I/O.",
	},
	{
		Key: "env.NAME", Role: Knob,
		value: variables,
		Help:  "An environment variable of the ranks, such as env.HDF5_USE_FILE_LOCKING = FALSE.",
	},

	{
		Key: "rewrite.NAME", Role: Advice, scope: programOnly,
		value: rewriteAmounts,
		Help:  "Makes the calls as a changed program would, as in rewrite.join = 4MiB. The names are " + rewriteNames() + ".",
	},
	{
		Key: "input.NAME", Role: Advice, scope: programOnly,
		value: inputLayouts,
		Help: "Reads from a copy of the input, in which the datasets that match a pattern have another layout, " +
			"as in input./tas = 365x10x10.",
	},
	{
		Key: HDF5Key, Role: Advice, scope: programOnly,
		value: path(func(c *Case) *string { return &c.HDF5Library }),
		Help: "Replays on another installed HDF5: its prefix, such as a conda environment, or its libhdf5.so. " +
			"What the program has left at a default gets that release's default.",
	},

	{
		Key: "sync", Role: Procedure, Default: "false",
		value: truth(func(c *Case) *bool { return &c.Sync }),
		Help:  "The write time includes an fsync of each file, so that it ends when the data has reached storage.",
	},
	{
		Key: "cold-read", Role: Procedure, Default: "false",
		value: truth(func(c *Case) *bool { return &c.ColdRead }),
		Help:  "The file is evicted from the page cache, outside the timers, before it is read.",
	},
	{
		Key: "verify", Role: Procedure, scope: benchmarkOnly, Default: "false",
		value: truth(func(c *Case) *bool { return &c.Verify }),
		Help:  "Every tile gets different data and every value read is checked, outside the timers.",
	},
	{
		Key: "scratch", Role: Procedure, Default: ".",
		value: path(func(c *Case) *string { return &c.Scratch }),
		Help: "A directory on the file system to measure, relative to the lab. " +
			"Each run makes and removes a directory of its own there.",
	},
	{
		Key: "launcher", Role: Procedure, Default: "auto",
		value: commandLine(func(c *Case) *string { return &c.Launcher }),
		Help: "How ranks are started: auto, or a command in which {ranks} stands for their number. " +
			"It may also use {nodes} and {ranks-per-node}.",
	},
	{
		Key: "build", Role: Procedure, scope: programOnly,
		value: shellLine(func(c *Case) *string { return &c.Build }),
		Help: "Builds a program in C, C++ or Fortran, in its directory. With it, tune can patch the source. It runs only " +
			"in private, before the run of a patch and that of verify.",
	},
	{
		Key: "prepare", Role: Procedure, scope: programOnly,
		value: shellLine(func(c *Case) *string { return &c.Prepare }),
		Help:  "Runs before each run of the program, untimed, in its directory.",
	},
	{
		Key: "cleanup", Role: Procedure, scope: programOnly,
		value: shellLine(func(c *Case) *string { return &c.Cleanup }),
		Help:  "Runs after each run of the program, even a failed one, once its output has been compared.",
	},
	{
		Key: "check", Role: Procedure, scope: programOnly,
		value: shellLine(func(c *Case) *string { return &c.Check }),
		Help: "Judges the program's output after each run, by its exit status. " +
			"Unless compare is set too, it replaces the comparison with the baseline's data.",
	},
	{
		Key: "compare", Role: Procedure, scope: programOnly,
		value: patterns(func(c *Case) *string { return &c.Compare }),
		Help: "What must equal the baseline's output: objects (/fields/*), attributes (/@units) or files (out.h5:/). " +
			"A leading ! leaves one out, and !stdout what the program prints. Without it, everything is compared.",
	},
	{
		Key: "goal", Role: Procedure, Default: "none", bookkeeping: true,
		value: amount(func(c *Case) *string { return &c.Goal }),
		Help:  "What is good enough. The search stops there.",
	},
	{
		Key: "goal-on", Role: Procedure, Default: "total", bookkeeping: true,
		value: choice(func(c *Case) *string { return &c.GoalOn }, "total", "write", "read"),
		Help:  "The time that the goal, the hypotheses and the search are about.",
	},
	{
		Key: "effort", Role: Procedure, Default: "auto", bookkeeping: true,
		value: choice(func(c *Case) *string { return &c.Effort }, "auto", "environment", "property", "layout"),
		Help: "The most that a fix may ask of you. " +
			"auto allows all, but changes a program's file layout only as a last resort.",
	},
	{
		Key: "search-on", Role: Procedure, scope: programOnly, Default: "auto", bookkeeping: true,
		value: choice(func(c *Case) *string { return &c.SearchOn }, "auto", "replay", "program"),
		Help:  "What the search measures. auto is a replay of one run where that is faithful, and otherwise the program.",
	},
	{
		Key: "rules", Role: Procedure, scope: programOnly, Default: "true", bookkeeping: true,
		value: truth(func(c *Case) *bool { return &c.Rules }),
		Help:  "Whether the findings lead the search on a replay. Without them, it still tries all that applies.",
	},
	{
		Key: "screen-time", Role: Procedure, scope: programOnly, Default: "10s", bookkeeping: true,
		value: duration(time.Millisecond, func(c *Case) *time.Duration { return &c.ScreenTime }),
		Help:  "The longest slice of a trace that the search aims at. A slice has 0.3 s, or 3% of the recorded I/O.",
	},
	{
		Key: "budget", Role: Procedure, Default: "auto", bookkeeping: true,
		value: runsOrTime(func(c *Case) *budget { return &c.Budget }),
		Help: "The runs or the time after which the search takes no new candidate; auto is 20 candidates, or " +
			"some seconds on a replay. " +
			"The razor and the confirmation come on top.",
	},
	{
		Key: "account", Role: Procedure, bookkeeping: true,
		value: slurmNames(func(c *Case) *string { return &c.Account }),
		Help:  "The account that hdf5lab submit charges.",
	},
	{
		Key: "partition", Role: Procedure, bookkeeping: true,
		value: slurmNames(func(c *Case) *string { return &c.Partition }),
		Help:  "The partition that hdf5lab submit asks for.",
	},
	{
		Key: "nodes", Role: Procedure, Default: "auto", bookkeeping: true,
		value: wholeOr("auto", 0, 1, maxRanks, func(c *Case) *int64 { return &c.Nodes }),
		Help:  "The whole nodes that hdf5lab submit asks for; auto is what the baseline needs at ranks-per-node, or 1.",
	},
	{
		Key: "time", Role: Procedure, Default: "1h", bookkeeping: true,
		value: timeLimit(func(c *Case) *time.Duration { return &c.Time }),
		Help:  "The time limit that hdf5lab submit asks for. As in Slurm, a bare number is minutes.",
	},
	{
		Key: "sbatch", Role: Procedure, bookkeeping: true,
		value: longOptions(func(c *Case) *string { return &c.Sbatch }),
		Help:  "More options for the batch script, such as --qos=debug --constraint=cpu.",
	},
	{
		Key: "tool.NAME", Role: Procedure, bookkeeping: true,
		value: toolPaths,
		Help: "Where an outside tool is, if not on PATH, such as tool.fio = /opt/fio/bin/fio. " +
			"hdf5lab doctor benchmark lists the names.",
	},
	{
		Key: "repeats", Role: Procedure, Default: "6", bookkeeping: true,
		value: whole(1, 1000, func(c *Case) *int64 { return &c.Repeats }),
		Help:  "Launches of each case. A 95% interval needs 6. A comparison takes this many pairs, and at least 10.",
	},
	{
		Key: "timeout", Role: Procedure, Default: "10m", bookkeeping: true,
		value: duration(time.Millisecond, func(c *Case) *time.Duration { return &c.Timeout }),
		Help: "A launch that takes longer is ended, with all its ranks. Unless it is set, the first run of your own " +
			"program has no limit, and the later ones get ten times as long as that took, if that is more.",
	},
	{
		Key: "max-ranks", Role: Procedure, scope: benchmarkOnly, Default: "auto", bookkeeping: true,
		value: wholeOr("auto", 0, 1, maxRanks, func(c *Case) *int64 { return &c.MaxRanks }),
		Help:  "The largest rank count of the scaling blocks; auto is the number of cores at hand.",
	},
	{
		Key: "seed", Role: Procedure, Default: "1", bookkeeping: true,
		value: whole(0, maxCount, func(c *Case) *int64 { return &c.Seed }),
		Help:  "Seeds the order in which cases are interleaved.",
	},
	{
		Key: "hdf5-file", Role: Procedure, scope: benchmarkOnly, Default: "hdf5_iotest.h5", bookkeeping: true,
		value: path(func(c *Case) *string { return &c.HDF5File }),
		Help:  "The name of the HDF5 file. A # becomes the case number, and that file is removed after its case.",
	},
	{
		Key: "csv-file", Role: Procedure, scope: benchmarkOnly, Default: "", bookkeeping: true,
		value: path(func(c *Case) *string { return &c.CSVFile }),
		Help:  "The name of the benchmark's CSV. Without it, hdf5_iotest makes one from a UUID. A lab keeps it in each run.",
	},
	{
		Key: "one-case", Role: Procedure, scope: benchmarkOnly, Default: "0", bookkeeping: true,
		value: whole(0, maxCount, func(c *Case) *int64 { return &c.OneCase }),
		Help:  "hdf5_iotest alone: run only the case of this number.",
	},
	{
		Key: "restart", Role: Procedure, scope: benchmarkOnly, Default: "false", bookkeeping: true,
		value: truth(func(c *Case) *bool { return &c.Restart }),
		Help:  "hdf5_iotest alone: run only the cases that the CSV lacks.",
	},
	{
		Key: "version", Role: Procedure, scope: benchmarkOnly, Default: "0", bookkeeping: true,
		value: whole(0, 0, func(c *Case) *int64 { return &c.version }),
		Help:  "The version of hdf5-iotest's INI format.",
	},
}

// when returns the reason if the condition holds, and otherwise "".
func when(condition bool, reason string) string {
	if condition {
		return reason
	}
	return ""
}

func onOneRank(c Case) string     { return when(c.Ranks() == 1, "there is only one rank") }
func unlessChunked(c Case) string { return when(c.Layout != "chunked", "the layout is not chunked") }
func withoutMPIIO(c Case) string {
	return when(!c.Benchmark().UsesMPIIO(), "the file is not opened through MPI-IO")
}
func withMPIIO(c Case) string {
	return when(c.Benchmark().UsesMPIIO(), "the MPI-IO driver does not sieve")
}
func whenShared(c Case) string {
	return when(c.Benchmark().FileRanks() > 1, "several ranks share the file")
}
func whenPaged(c Case) string   { return when(c.FileSpace == "page", "paging overrides alignment") }
func unlessPaged(c Case) string { return when(c.FileSpace != "page", "file-space is not page") }

func unlessAligned(c Case) string {
	return when(c.AlignmentIncrement == 1 || c.FileSpace == "page", "no alignment is in force")
}

func unlessConverting(c Case) string { return when(c.FileType == "float64", "no type is converted") }
