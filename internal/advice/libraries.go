package advice

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"hdf5lab/config"
	"hdf5lab/internal/language"
	"hdf5lab/internal/native"
)

// A library is an interface above HDF5's property lists. It has a way to say a few of the knobs; a function that is nil
// or returns "" stands for none.
type library struct {
	comment string
	// A head comes before the lines for files, or before those for datasets. It says where they go.
	fileHead, datasetHead string
	// cacheNote is the snippet's note if it sets the cache. keywordNote introduces the keywords that it sets for datasets,
	// and edit is the change to the user's own call that passes those.
	cacheNote, keywordNote, edit string
	cache                        func(bytes int64) string
	chunk                        func(shape []int64) string
	contiguous, noFill           string
	compression                  func(f filters) string
}

// filters are the parts of a value of compression. compressor is "" for none.
type filters struct {
	shuffle    bool
	compressor string
	level      int
}

func filtersOf(value string) (f filters) {
	value, f.shuffle = strings.CutPrefix(value, "shuffle+")
	compressor, level, _ := strings.Cut(value, "-")
	f.compressor = strings.TrimPrefix(compressor, "none")
	f.level, _ = strconv.Atoi(level) // only gzip has one
	return f
}

// isGzip is true for no compression too, which is level 0.
func (f filters) isGzip() bool { return f.compressor == "gzip" || f.compressor == "" }

// PluginOf names what the readers of a value of compression need beyond HDF5, or returns "".
func PluginOf(value string) string {
	return map[string]string{
		"lzf": "the LZF filter, which h5py has", "lz4": "the LZ4 plugin", "zstd": "the Zstandard plugin",
	}[filtersOf(value).compressor]
}

func inPython(b bool) string { return map[bool]string{true: "True", false: "False"}[b] }

func asNumber(b bool) int { return map[bool]int{true: 1}[b] }

func tuple(shape []int64) string {
	return "(" + joined(shape, ", ") + onlyIf(len(shape) == 1, ",") + ")"
}

const replacesNetCDFCache = "It replaces netCDF's default cache, and any call of yours that sets one."
const replacesArguments = "It replaces these arguments, so take them out of your own call: "

// netCDFPython completes a library that is built on netCDF4. options names its dictionary of options, and withChunks
// is what else new chunks need.
func netCDFPython(own library, options, withChunks string) library {
	return library{
		comment: "# %s", fileHead: "# Before the file is opened:\nimport netCDF4", cacheNote: replacesNetCDFCache,
		datasetHead: own.datasetHead, keywordNote: own.keywordNote, edit: own.edit,
		cache: func(bytes int64) string {
			return fmt.Sprintf("netCDF4.set_chunk_cache(%d, %d)", bytes, config.ChunkCacheSlots)
		},
		chunk: func(shape []int64) string {
			return options + ".update(chunksizes=" + tuple(shape) + ", contiguous=False)" + withChunks
		},
		contiguous: options + ".update(contiguous=True, chunksizes=None)",
		compression: func(f filters) string {
			return onlyIf(f.isGzip(), fmt.Sprintf("%s.update(zlib=%s, complevel=%d, shuffle=%s%s)", options,
				inPython(f.level > 0), f.level, inPython(f.shuffle), onlyIf(f.level > 0, ", contiguous=False")))
		},
	}
}

const beforeTablesOpens = "# Before the file is opened:\nimport tables"

func tablesCache(bytes int64) string {
	return fmt.Sprintf("tables.parameters.CHUNK_CACHE_SIZE = %d\ntables.parameters.CHUNK_CACHE_NELMTS = %d",
		bytes, config.ChunkCacheSlots)
}

var libraries = map[language.Interface]library{
	language.NetCDFPython: netCDFPython(library{
		datasetHead: "# Add **variable_options to createVariable. Keep its other arguments, such as fill_value.\n" +
			"variable_options = {}",
		keywordNote: replacesArguments,
		edit: "-variable = file.createVariable(name, dtype, dimensions)\n" +
			"+variable = file.createVariable(name, dtype, dimensions, **variable_options)\n",
	}, "variable_options", ""),
	// An encoding that is passed to to_netcdf replaces all of the variable's own. xarray ignores the chunks of a
	// variable whose shape is not the one that it was read with.
	language.Xarray: netCDFPython(library{
		datasetHead: "# Before data.to_netcdf(path). The variable keeps its packing, fill value and filters.\n" +
			"# If your call passes an encoding for this name, update that one instead.\nencoding = data[name].encoding",
		keywordNote: "It changes only these keys of the encoding: ",
	}, "encoding", "\nencoding.pop(\"original_shape\", None)"),
	language.PyTables: {
		comment: "# %s", fileHead: beforeTablesOpens,
		datasetHead: "# Add **array_options to create_carray, create_earray or create_table. Keep its other arguments.\n" +
			"array_options = {}",
		keywordNote: replacesArguments,
		edit: "-array = file.create_carray(where, name, obj=values)\n" +
			"+array = file.create_carray(where, name, obj=values, **array_options)\n",
		cache: tablesCache, chunk: func(shape []int64) string {
			return "array_options.update(chunkshape=" + tuple(shape) + ")"
		},
		compression: func(f filters) string {
			return onlyIf(f.isGzip(), fmt.Sprintf("def compressed(own=tables.Filters()):  # it keeps their checksum\n"+
				"    return own.copy(complevel=%d, complib=\"zlib\", shuffle=%s, bitshuffle=False)\n"+
				"array_options.update(filters=compressed())  # give it the filters that you pass now, if any",
				f.level, inPython(f.shuffle)))
		},
	},
	language.Pandas: {
		comment: "# %s", fileHead: beforeTablesOpens,
		datasetHead: "# Add **store_options to pandas.HDFStore. Keep its other arguments.\nstore_options = {}",
		keywordNote: replacesArguments,
		edit:        "-store = pandas.HDFStore(path, mode)\n+store = pandas.HDFStore(path, mode, **store_options)\n",
		cache:       tablesCache,
		compression: func(f filters) string { // pandas always shuffles
			return onlyIf(f.isGzip() && f.shuffle, fmt.Sprintf(`store_options.update(complib="zlib", complevel=%d)`, f.level))
		},
	},
	language.NetCDF: {
		comment: "// %s", fileHead: "// Before nc_open or nc_create:", cacheNote: replacesNetCDFCache,
		// Turning filling off deletes a _FillValue that is there already.
		datasetHead: "// Right after nc_def_var, before any attribute or fill value:",
		cache: func(bytes int64) string {
			return fmt.Sprintf("nc_set_chunk_cache(%d, %d, 0.75f);", bytes, config.ChunkCacheSlots)
		},
		chunk: func(shape []int64) string {
			return "nc_def_var_chunking(file, variable, NC_CHUNKED, (size_t[]){" + joined(shape, ", ") + "});"
		},
		contiguous: "nc_def_var_chunking(file, variable, NC_CONTIGUOUS, NULL);",
		noFill:     "nc_def_var_fill(file, variable, NC_NOFILL, NULL);",
		compression: func(f filters) string {
			return onlyIf(f.isGzip(), fmt.Sprintf("nc_def_var_deflate(file, variable, %d, %d, %d);", asNumber(f.shuffle),
				asNumber(f.level > 0), f.level))
		},
	},
	language.NetCDFFortran: {
		comment: "! %s", fileHead: "! Before nf90_open or nf90_create:", cacheNote: replacesNetCDFCache,
		datasetHead: "! Right after nf90_def_var, before any attribute or fill value:",
		cache: func(bytes int64) string {
			return fmt.Sprintf("block\n  integer, external :: nf_set_chunk_cache\n"+
				"  status = nf_set_chunk_cache(%d, %d, 75)\nend block", min(bytes, math.MaxInt32), config.ChunkCacheSlots)
		},
		chunk: func(shape []int64) string {
			return "status = nf90_def_var_chunking(file, variable, NF90_CHUNKED, [" + inFortranOrder(shape) + "])"
		},
		contiguous: "status = nf90_def_var_chunking(file, variable, NF90_CONTIGUOUS, [0])",
		noFill:     "status = nf90_def_var_fill(file, variable, 1, 0)",
		compression: func(f filters) string {
			return onlyIf(f.isGzip(), fmt.Sprintf("status = nf90_def_var_deflate(file, variable, %d, %d, %d)",
				asNumber(f.shuffle), asNumber(f.level > 0), f.level))
		},
	},
	language.NCO: {
		comment: "# %s", fileHead: "# Add to the command:", datasetHead: "# Add to the command:",
		cache: func(bytes int64) string { return fmt.Sprint("--cnk_csh=", bytes) }, contiguous: "--cnk_plc=uck",
		chunk: func(shape []int64) string {
			flags := "--cnk_plc=all --cnk_map=dmn"
			for i, extent := range shape {
				flags += fmt.Sprintf(" --cnk_dmn DIMENSION%d,%d", i+1, extent)
			}
			return flags
		},
		compression: func(f filters) string { // NCO always shuffles
			return onlyIf(f.isGzip() && f.shuffle, fmt.Sprint("-L ", f.level))
		},
	},
	language.Nccopy: {
		comment: "# %s", fileHead: "# Add to the command:", datasetHead: "# Add to the command:",
		cache: func(bytes int64) string { return fmt.Sprintf("-h %d -e %d", bytes, config.ChunkCacheSlots) },
		// Without -M, it replaces small chunks without a word.
		chunk:      func(shape []int64) string { return "-M 1 -c VARIABLE:" + joined(shape, ",") },
		contiguous: "-c VARIABLE:contiguous",
		compression: func(f filters) string {
			return onlyIf(f.isGzip(), fmt.Sprint("-d ", f.level, onlyIf(f.shuffle, " -s")))
		},
	},
}

// lineFor returns the library's line for a key, and whether that is about the file.
func (l library) lineFor(key string, c config.Case) (line string, ofFile bool) {
	switch shape := c.Benchmark().ChunkShape(); {
	case key == "chunk-cache":
		return l.cache(c.ChunkCache), true
	case key == "compression":
		return l.compression(filtersOf(c.Compression)), false
	case key == "fill-values":
		return onlyIf(!c.FillValues, l.noFill), false
	case key != "chunk" && key != "layout":
	case shape == nil:
		return l.contiguous, false
	case l.chunk != nil:
		return l.chunk(shape), false
	}
	return "", false
}

func (c Change) inLibrary(name language.Interface) (s Snippet) {
	l := libraries[name]
	var ofFiles, ofDatasets, parts []string
	for _, key := range c.keys() {
		if !native.Preloaded(key) || c.To.Text(key) == "default" {
			continue
		}
		switch line, ofFile := l.lineFor(key, c.To); {
		case line == "":
			parts = append(parts, fmt.Sprintf(l.comment, fmt.Sprintf("%s has no way to say %s; hdf5lab exec applies it.",
				name, c.To.Assignment(key))))
		case ofFile:
			ofFiles = append(ofFiles, line)
		default:
			ofDatasets = append(ofDatasets, line)
		}
	}
	if ofFiles != nil {
		parts = append(parts, l.fileHead+"\n"+strings.Join(ofFiles, "\n"))
		s.Note = l.cacheNote
	}
	if ofDatasets != nil {
		parts = append(parts, l.datasetHead+"\n"+strings.Join(slices.Compact(ofDatasets), "\n"))
		s.Note, s.Edit = cmp.Or(aboutKeywords(l.keywordNote, ofDatasets), s.Note), l.edit
	}
	s.Text = paragraphs(nil, "", parts)
	return s
}

// in returns the change in one interface. The keys with one pattern get a part of their own.
func (c Change) in(name language.Interface) Snippet {
	comment := cmp.Or(libraries[name].comment, map[language.Interface]string{language.Fortran: "! %s",
		language.H5py: "# %s"}[name], "// %s")
	render := func(part Change) Snippet {
		switch name {
		case language.C, language.CPlusPlus:
			return part.c()
		case language.Fortran:
			return part.fortran()
		case language.H5py:
			return part.h5py()
		}
		return part.inLibrary(name)
	}
	whole, byPattern := c, map[string]Change{}
	for _, key := range c.keys() {
		if knob, pattern := config.CutPattern(key); pattern != "" {
			whole.To = whole.To.Like(c.From, key)
			byPattern[pattern] = byPattern[pattern].withKnob(c, knob, c.To.Text(key))
		}
	}
	s := render(whole)
	s.Title = string(name)
	if name == language.CPlusPlus && s.Text != "" {
		s.Text = "// The lists are those of the C library. Pass one as H5::FileAccPropList(fapl), " +
			"H5::DSetCreatPropList(dcpl)\n// and so on.\n" + s.Text
	}
	for _, pattern := range slices.Sorted(maps.Keys(byPattern)) {
		part, head := render(byPattern[pattern]), fmt.Sprintf(comment, "For the datasets "+pattern+" alone:")
		s.Text += onlyIf(s.Text != "", "\n") + head + "\n" + part.Text
		s.Note = strings.TrimSpace(s.Note + onlyIf(!strings.Contains(s.Note, part.Note), " "+part.Note))
		s.Edit += onlyIf(!strings.Contains(s.Edit, part.Edit), part.Edit)
	}
	return s
}

// withKnob adds a value to the part of a change that is for some datasets, as if it were for all.
func (c Change) withKnob(whole Change, knob, value string) Change {
	if c.From.Command == "" {
		c = whole
		c.From, _ = config.Default().With("command", "any")
		c.To = c.From
	}
	c.To = c.To.WithKnobOfDatasets(knob, value)
	return c
}

func (c Change) inOwnInterface() string { return c.in(cmp.Or(c.Interface, language.C)).Text }
