package patch

import (
	"fmt"
	"slices"
	"strings"

	"hdf5lab/config"
)

// A listEdit gives a call a copy of its property list, with one more property. Its lines are indented by tabs. They
// call the copy "own", and the dataspace of a new dataset "space".
type listEdit struct {
	// class follows H5P_DATASET_. name and comment are those of the function in C.
	class, name, comment string
	c                    string
	fortranDeclarations  string
	fortran              string
}

func collectiveTransfer() *listEdit {
	return &listEdit{
		class: "XFER", name: "collective", comment: "in which the ranks transfer together",
		c:       "H5Pset_dxpl_mpio(own, H5FD_MPIO_COLLECTIVE);",
		fortran: "call h5pset_dxpl_mpio_f(own, H5FD_MPIO_COLLECTIVE_F, status)",
	}
}

func chunkCache(bytes int64) *listEdit {
	return &listEdit{
		class:   "ACCESS",
		name:    "with_chunk_cache",
		comment: "with a larger chunk cache",
		c:       fmt.Sprintf("H5Pset_chunk_cache(own, %d, %d, H5D_CHUNK_CACHE_W0_DEFAULT);", config.ChunkCacheSlots, bytes),
		fortran: fmt.Sprintf("call h5pset_chunk_cache_f(own, %d_size_t, %d_size_t, 0.75, status)",
			config.ChunkCacheSlots, bytes),
	}
}

const (
	dimsInC = "hsize_t dims[H5S_MAX_RANK], most[H5S_MAX_RANK];\n" +
		"int rank = H5Sget_simple_extent_dims(space, dims, most), "
	dimsDeclared  = "integer(hsize_t) :: dims(32), most(32)\ninteger :: axes"
	dimsInFortran = "call h5sget_simple_extent_dims_f(space, dims, most, axes)\n"
)

func contiguous() *listEdit {
	return &listEdit{
		class: "CREATE", name: "in_one_piece", comment: "without chunks, if the dataset needs none",
		c: dimsInC + "needs_chunks = H5Pget_nfilters(own) > 0;\n" +
			"for (int i = 0; i < rank; i++) needs_chunks |= dims[i] != most[i];\n" +
			"if (!needs_chunks) H5Pset_layout(own, H5D_CONTIGUOUS);",
		fortranDeclarations: dimsDeclared + ", filters",
		fortran: dimsInFortran + "call h5pget_nfilters_f(own, filters, status)\n" +
			"if (filters == 0 .and. all(dims(:axes) == most(:axes))) call h5pset_layout_f(own, H5D_CONTIGUOUS_F, status)",
	}
}

func chunked(shape []int64) *listEdit {
	listed := func(shape []int64) string {
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	}
	inFortranOrder := slices.Clone(shape)
	slices.Reverse(inFortranOrder)
	return &listEdit{
		class: "CREATE", name: "in_chunks", comment: "with other chunks, cut to the dataset's limits",
		c: fmt.Sprintf(dimsInC+"fits = rank == %d;\nhsize_t chunk[] = {%s};\nfor (int i = 0; fits && i < rank; i++) {\n"+
			"\tif (chunk[i] > most[i]) chunk[i] = most[i];\n\tfits = chunk[i] > 0;\n}\n"+
			"if (fits) H5Pset_chunk(own, rank, chunk);", len(shape), listed(shape)),
		fortranDeclarations: dimsDeclared + fmt.Sprintf("\ninteger(hsize_t) :: chunk(%d)", len(shape)),
		fortran: fmt.Sprintf(dimsInFortran+"chunk = [%s]\nif (axes == size(chunk)) then\n"+
			"\twhere (most(:axes) >= 0) chunk = min(chunk, most(:axes))\n"+
			"\tif (all(chunk > 0)) call h5pset_chunk_f(own, axes, chunk, status)\nend if", listed(inFortranOrder)),
	}
}

func indent(lines string) string { return "\t" + strings.ReplaceAll(lines, "\n", "\n\t") }
