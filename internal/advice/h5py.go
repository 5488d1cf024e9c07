package advice

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// notInH5py names the knobs that h5py has no argument for.
var notInH5py = map[string]string{
	"collective-metadata-read": "collective metadata reads", "collective-metadata-write": "collective metadata writes",
	"sieve-buffer": "sieve buffer", "conversion-buffer": "conversion buffer",
}

func (c Change) h5pyLines(lists ...list) (lines []string) {
	for _, l := range lists {
		lines = append(lines, linesOf(c.calls(), l, func(one call) string { return one.python })...)
	}
	return slices.Compact(lines)
}

func (c Change) h5py() (s Snippet) {
	var parts []string
	for _, key := range c.keys() {
		if name := notInH5py[key]; name != "" && c.sets(key) {
			parts = append(parts, "# h5py cannot set the "+name+"; hdf5lab exec can.")
		}
	}
	ofFiles, ofDatasets := c.h5pyFiles(), c.h5pyDatasets()
	parts = append(parts, ofFiles, ofDatasets)
	s.Note = aboutKeywords("It overrides these arguments of your own call: ", parts)
	s.Edit = onlyIf(ofDatasets != "",
		"-dataset = group.create_dataset(name, shape, dtype)\n+dataset = create_dataset(group, name, shape, dtype)\n")
	if c.sets("mpi-io") && c.To.MPIIO == "collective" {
		parts = append(parts, "# Every rank must make the call. Reads go inside the same with statement.\n"+
			"def write(dataset, where, data):\n    with dataset.collective:\n        dataset[where] = data")
		s.Edit += "-dataset[where] = data\n+write(dataset, where, data)\n"
	} else if c.sets("mpi-io") {
		parts = append(parts, "# Take the reads and writes out of `with dataset.collective`.")
	}
	s.Text = paragraphs(c.calls(), "# %s", slices.DeleteFunc(parts, func(part string) bool { return part == "" }))
	return s
}

// h5pyFiles makes h5py.File use the new options, so that the program needs no other edit.
func (c Change) h5pyFiles() string {
	ofOpening, ofCreating, hints := c.h5pyLines(fapl, dapl), c.h5pyLines(fcpl), c.setHints()
	if len(hints) > 0 {
		ofOpening = append(ofOpening, "info = MPI.Info.Create()")
		for _, hint := range hints {
			ofOpening = append(ofOpening, fmt.Sprintf("info.Set(%q, %q)", hint[0], hint[1]))
		}
		ofOpening = append(ofOpening, "file_options.update(info=info)")
	}
	if ofOpening == nil && ofCreating == nil {
		return ""
	}
	return "# Paste this below your imports. Each h5py.File then gets these options.\nfile_options = {}\n" +
		onlyIf(ofCreating != nil, "create_options = {}\n") + strings.Join(slices.Concat(ofOpening, ofCreating), "\n") + `

def open_with_options(file, name, mode="r", *args, plain_open=h5py.File.__init__, **own):
    if isinstance(name, h5py.h5f.FileID):  # it is open already
        return plain_open(file, name, mode, *args, **own)
    options = {**own, **file_options}` +
		onlyIf(ofCreating != nil, `
    if mode in ("w", "w-", "x"):
        options.update(create_options)`) +
		onlyIf(len(hints) > 0 || c.sets("file-groups"), `
    if options.get("driver") != "mpio":
        options.pop("info", None), options.pop("comm", None)`) + `
    plain_open(file, name, mode, *args, **options)` +
		onlyIf(c.sets("metadata-cache"), `
    size_metadata_cache(file)`) + `

h5py.File.__init__ = open_with_options`
}

// HDF5 refuses a chunk that is larger than a dataset can get.
const fitted = `def fitted(chunks, limits):  # cuts the chunks to a smaller dataset
    return tuple(min(chunk, limit or chunk) for chunk, limit in zip(chunks, limits))
`

// h5pyDatasets defines the create_dataset that the program is to call in place of h5py's.
func (c Change) h5pyDatasets() string {
	hasChunks := c.To.Benchmark().ChunkShape() != nil
	if options := c.h5pyOptions(); options != "" {
		hasChunks = hasChunks && (c.sets("chunk") || c.sets("layout"))
		return onlyIf(hasChunks, "import numpy\n") + options + "\n\n" + onlyIf(hasChunks, fitted+"\n") +
			`# For each large dataset, write create_dataset(group, ...) in place of group.create_dataset(...).
def create_dataset(group, name, shape=None, dtype=None, data=None, **own):
    options = {**own, **dataset_options}
    if own.get("scaleoffset") is not None:  # what that filter stores depends on the chunks
        options = own` + onlyIf(hasChunks, `
    else:
        limits = own.get("maxshape") or shape or numpy.shape(data)
        limits = limits if numpy.iterable(limits) else (limits,)
        suits = len(limits) == len(options["chunks"]) and 0 not in limits
        options["chunks"] = fitted(options["chunks"], limits) if suits else own.get("chunks")`) + `
    return group.create_dataset(name, shape, dtype, data, **options)`
	}
	lines := c.h5pyLines(dcpl)
	return onlyIf(lines != nil,
		"# Create the large datasets with this. group.create_dataset would override parts of the list.\nimport numpy\n"+
			onlyIf(hasChunks, fitted)+
			`def create_dataset(group, name, shape, dtype, chunks=None, gzip=None, maxshape=None,
                   fillvalue=None, fletcher32=False):
    dcpl = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    if chunks:
        dcpl.set_chunk(chunks)
    if fillvalue is not None:
        dcpl.set_fill_value(numpy.array(fillvalue, dtype))
    if gzip is not None:
        dcpl.set_deflate(gzip)
    `+strings.Join(lines, "\n    ")+`
    if fletcher32:
        dcpl.set_fletcher32()
    limits = maxshape and tuple(h5py.h5s.UNLIMITED if n is None else n for n in maxshape)
    kind, space = h5py.h5t.py_create(dtype, logical=True), h5py.h5s.create_simple(shape, limits)
    return h5py.Dataset(h5py.h5d.create(group.id, name.encode(), kind, space, dcpl=dcpl))`)
}

// h5pyOptions returns "" unless create_dataset has a keyword for every change to the creation list.
func (c Change) h5pyOptions() string {
	var options []string
	for _, key := range c.keys() {
		switch shape, f := c.To.Benchmark().ChunkShape(), filtersOf(c.To.Compression); {
		case (key == "chunk" || key == "layout") && shape != nil:
			options = append(options, `"chunks": `+tuple(shape))
		case key == "layout":
			options = append(options, `"chunks": None`)
		case key == "compression" && (f.isGzip() || f.compressor == "lzf"):
			compressor, level := strconv.Quote(f.compressor), "None"
			if f.level > 0 {
				level = strconv.Itoa(f.level)
			}
			options = append(options, fmt.Sprintf(`"compression": %s, "compression_opts": %s, "shuffle": %s`,
				strings.Replace(compressor, `""`, "None", 1), level, inPython(f.shuffle)))
		case knobs[key].calls != nil && slices.ContainsFunc(knobs[key].calls(c.To),
			func(one call) bool { return one.list == dcpl }):
			return ""
		}
	}
	return onlyIf(options != nil, "dataset_options = {"+strings.Join(slices.Compact(options), ", ")+"}")
}
