package advice

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// lists has the property lists in the order in which a program needs them, each with its class and its users. In
// Fortran a list is an optional argument, so its name is given too.
var lists = []struct {
	list                       list
	class, users, fortranUsers string
}{
	{fcpl, "FILE_CREATE", "H5Fcreate", "creation_prp to h5fcreate_f"},
	{fapl, "FILE_ACCESS", "H5Fcreate and H5Fopen", "access_prp to h5fcreate_f and h5fopen_f"},
	{dcpl, "DATASET_CREATE", "H5Dcreate", "dcpl_id to h5dcreate_f"},
	{dapl, "DATASET_ACCESS", "H5Dcreate and H5Dopen", "dapl_id to h5dcreate_f and h5dopen_f"},
	{dxpl, "DATASET_XFER", "H5Dwrite and H5Dread", "xfer_prp to h5dwrite_f and h5dread_f"},
}

// linesOf returns one language's lines for a list, once each.
func linesOf(calls []call, l list, language func(call) string) (lines []string) {
	for _, one := range calls {
		if line := language(one); one.list == l && line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// paragraphs joins the steps that are not library calls, as comments, and then the rest.
func paragraphs(calls []call, comment string, rest []string) string {
	var all []string
	for _, step := range linesOf(calls, "", func(one call) string { return one.c }) {
		all = append(all, fmt.Sprintf(comment, step))
	}
	all = append(all, rest...)
	if len(all) == 0 {
		return ""
	}
	return strings.Join(all, "\n\n") + "\n"
}

func (c Change) c() string {
	var parts []string
	for _, l := range lists {
		lines := linesOf(c.calls(), l.list, func(one call) string { return one.c })
		if hints := c.setHints(); l.list == fapl && len(hints) > 0 {
			lines = append(lines, "MPI_Info info;", "MPI_Info_create(&info);")
			for _, hint := range hints {
				lines = append(lines, fmt.Sprintf("MPI_Info_set(info, %q, %q);", hint[0], hint[1]))
			}
			lines = append(lines, "H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, info);")
		}
		if lines != nil {
			head := fmt.Sprintf("/* Pass %[1]s to %[2]s, or make these calls on the list that you pass now. */\n"+
				"hid_t %[1]s = H5Pcreate(H5P_%[3]s);\n", l.list, l.users, l.class)
			parts = append(parts, head+strings.Join(lines, "\n"))
		}
	}
	return paragraphs(c.calls(), "/* %s */", parts)
}

func (c Change) fortran() string {
	var parts, variables []string
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	integers := "integer :: ierr" + onlyIf(slices.Contains(c.keys(), "file-groups"), ", world_rank, group, group_comm")
	for _, l := range lists {
		lines := linesOf(c.calls(), l.list, func(one call) string { return one.fortran })
		if hints := c.setHints(); l.list == fapl && len(hints) > 0 {
			lines = append(lines, "call MPI_Info_create(info, ierr)")
			integers += ", info"
			for _, hint := range hints {
				lines = append(lines, fmt.Sprintf("call MPI_Info_set(info, %s, %s, ierr)", quote(hint[0]), quote(hint[1])))
			}
			lines = append(lines, "call h5pset_fapl_mpio_f(fapl, MPI_COMM_WORLD, info, ierr)")
		}
		if lines != nil {
			head := fmt.Sprintf("! Pass %[1]s as %[2]s, or make these calls on the list that you pass now.\n"+
				"call h5pcreate_f(H5P_%[3]s_F, %[1]s, ierr)\n", l.list, l.fortranUsers, l.class)
			parts = append(parts, head+strings.Join(lines, "\n"))
			variables = append(variables, string(l.list))
		}
	}
	if parts != nil {
		parts = slices.Insert(parts, 0, "integer(hid_t) :: "+strings.Join(variables, ", ")+"\n"+integers)
	}
	// Most programs have declared ierr already.
	return strings.ReplaceAll(paragraphs(c.calls(), "! %s", parts), "ierr", "list_error")
}

func (c Change) h5py() string {
	var parts []string
	python := func(lists ...list) (lines []string) {
		for _, l := range lists {
			lines = append(lines, linesOf(c.calls(), l, func(one call) string { return one.python })...)
		}
		return slices.Compact(lines)
	}
	lines := python(fapl, dapl, dxpl)
	if hints := c.setHints(); len(hints) > 0 {
		lines = append(lines, "info = MPI.Info.Create()")
		for _, hint := range hints {
			lines = append(lines, fmt.Sprintf("info.Set(%s, %s)", strconv.Quote(hint[0]), strconv.Quote(hint[1])))
		}
		lines = append(lines, "file_options.update(info=info)")
	}
	if text := forEachFile(lines, python(fcpl)); text != "" {
		parts = append(parts, text)
	}
	if lines, options := python(dcpl), c.h5pyOptions(); options != "" {
		parts = append(parts, options+`

# For each large dataset, write create_dataset(group, ...) in place of group.create_dataset(...).
def create_dataset(group, *args, **own):
    if own.get("scaleoffset") is not None:  # what that filter stores depends on the chunks
        return group.create_dataset(*args, **own)
    return group.create_dataset(*args, **{**own, **dataset_options})`)
	} else if lines != nil {
		parts = append(parts, `# Create the large datasets with this. group.create_dataset would override parts of the list.
import numpy
def create_dataset(group, name, shape, dtype, chunks=None, gzip=None, maxshape=None, fillvalue=None, fletcher32=False):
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
	if slices.Contains(c.keys(), "mpi-io") && c.To.MPIIO == "collective" {
		parts = append(parts, "# Every rank must make the call. Reads go inside the same with statement.\n"+
			"def write(dataset, where, data):\n    with dataset.collective:\n        dataset[where] = data")
	} else if slices.Contains(c.keys(), "mpi-io") {
		parts = append(parts, "# Take the reads and writes out of `with dataset.collective`.")
	}
	return paragraphs(c.calls(), "# %s", parts)
}

// forEachFile makes h5py.File use the options that some lines set, so that the program needs no other edit.
func forEachFile(ofOpening, ofCreating []string) string {
	text := strings.Join(slices.Concat(ofOpening, ofCreating), "\n")
	sizesCache := strings.Contains(text, "size_metadata_cache")
	if !sizesCache && !strings.Contains(text, "_options") {
		return text
	}
	return "# Paste this below your imports. Each h5py.File then gets these options.\nfile_options = {}\n" +
		onlyIf(ofCreating != nil, "create_options = {}\n") + text + `

def open_with_options(file, name, mode="r", *args, plain_open=h5py.File.__init__, **own):
    if isinstance(name, h5py.h5f.FileID):  # it is open already
        return plain_open(file, name, mode, *args, **own)
    options = {**own, **file_options}` +
		onlyIf(ofCreating != nil, "\n    if mode in (\"w\", \"w-\", \"x\"):\n        options.update(create_options)") +
		onlyIf(strings.Contains(text, "info=") || strings.Contains(text, "comm="),
			"\n    if options.get(\"driver\") != \"mpio\":\n        options.pop(\"info\", None), options.pop(\"comm\", None)") +
		"\n    plain_open(file, name, mode, *args, **options)" + onlyIf(sizesCache, "\n    size_metadata_cache(file)") +
		"\n\nh5py.File.__init__ = open_with_options"
}

// h5pyOptions returns "" unless create_dataset has a keyword for every change to the creation list.
func (c Change) h5pyOptions() string {
	var hint string
	var options []string
	for _, key := range c.keys() {
		switch shape, f := c.To.Benchmark().ChunkShape(), filtersOf(c.To.Compression); {
		case (key == "chunk" || key == "layout") && shape != nil:
			hint = fmt.Sprintf("# They suit one of %d dimensions. Where it is smaller and cannot grow, cut the chunk to its "+
				"size.\n",
				len(shape))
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
	return onlyIf(options != nil, hint+"dataset_options = {"+strings.Join(slices.Compact(options), ", ")+"}")
}
