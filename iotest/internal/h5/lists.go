package h5

// #include "bind.h"
import "C"

// Each class of HDF5 property list is a type. A setter wraps the H5Pset call of its name, and a getter the H5Pget.
type (
	FileCreate    struct{ id C.hid_t }
	FileAccess    struct{ id C.hid_t }
	LinkCreate    struct{ id C.hid_t }
	DatasetCreate struct{ id C.hid_t }
	DatasetAccess struct{ id C.hid_t }
	Transfer      struct{ id C.hid_t }
)

// Lists holds one list of every class that the benchmark uses.
type Lists struct {
	FileCreate    FileCreate
	FileAccess    FileAccess
	LinkCreate    LinkCreate
	DatasetCreate DatasetCreate
	DatasetAccess DatasetAccess
	Transfer      Transfer
}

// NewLists returns default lists, except that creating a link also creates the groups on its path.
func NewLists() Lists {
	create := func(class C.enum_list_class) C.hid_t { return check(C.new_list(class)) }
	l := Lists{
		FileCreate:    FileCreate{create(C.FILE_CREATE)},
		FileAccess:    FileAccess{create(C.FILE_ACCESS)},
		LinkCreate:    LinkCreate{create(C.LINK_CREATE)},
		DatasetCreate: DatasetCreate{create(C.DATASET_CREATE)},
		DatasetAccess: DatasetAccess{create(C.DATASET_ACCESS)},
		Transfer:      Transfer{create(C.TRANSFER)},
	}
	check(C.H5Pset_create_intermediate_group(l.LinkCreate.id, 1))
	return l
}

// Close releases the lists.
func (l Lists) Close() {
	for _, id := range []C.hid_t{
		l.FileCreate.id, l.FileAccess.id, l.LinkCreate.id, l.DatasetCreate.id, l.DatasetAccess.id, l.Transfer.id,
	} {
		check(C.H5Pclose(id))
	}
}

// nameOf finds the word for one of HDF5's constants.
func nameOf[T comparable](names map[string]T, constant T) string {
	for name, candidate := range names {
		if candidate == constant {
			return name
		}
	}
	return "unknown"
}

func (l FileAccess) UsePOSIX()  { check(C.H5Pset_fapl_sec2(l.id)) }
func (l FileAccess) UseDirect() { check(C.use_direct(l.id)) }
func (l FileAccess) UseCore(increment int64) {
	check(C.H5Pset_fapl_core(l.id, C.size_t(increment), true))
}
func (l FileAccess) UseMPIIO(c Comm, i Info)     { check(C.H5Pset_fapl_mpio(l.id, c.handle, i.handle)) }
func (l FileAccess) UseSubfiling(c Comm, i Info) { check(C.use_subfiling(l.id, c.handle, i.handle)) }
func (l FileAccess) Driver() string              { return C.GoString(C.driver_name(l.id)) }

// UseSplit selects the split driver. Both member files get a copy of the list as it is now.
func (l FileAccess) UseSplit(metadataSuffix, rawSuffix string) {
	member := check(C.H5Pcopy(l.id))
	check(C.H5Pset_fapl_split(l.id, cString(metadataSuffix), member, cString(rawSuffix), member))
	check(C.H5Pclose(member))
}

func (l FileAccess) SetAlignment(threshold, increment int64) {
	check(C.H5Pset_alignment(l.id, C.hsize_t(threshold), C.hsize_t(increment)))
}

func (l FileAccess) Alignment() (threshold, increment int64) {
	var t, i C.hsize_t
	check(C.H5Pget_alignment(l.id, &t, &i))
	return int64(t), int64(i)
}

func (l FileAccess) SetMetaBlockSize(n int64) { check(C.H5Pset_meta_block_size(l.id, C.hsize_t(n))) }

func (l FileAccess) MetaBlockSize() int64 {
	var n C.hsize_t
	check(C.H5Pget_meta_block_size(l.id, &n))
	return int64(n)
}

func (l FileAccess) SetSieveBuffer(n int64) { check(C.H5Pset_sieve_buf_size(l.id, C.size_t(n))) }

func (l FileAccess) SieveBuffer() int64 {
	var n C.size_t
	check(C.H5Pget_sieve_buf_size(l.id, &n))
	return int64(n)
}

func (l FileAccess) metadataCache() C.H5AC_cache_config_t {
	cache := C.H5AC_cache_config_t{version: C.H5AC__CURR_CACHE_CONFIG_VERSION}
	check(C.H5Pget_mdc_config(l.id, &cache))
	return cache
}

// SetMetadataCache fixes the size by setting the minimum and maximum of HDF5's adaptive resizing to it.
func (l FileAccess) SetMetadataCache(n int64) {
	cache := l.metadataCache()
	cache.set_initial_size = true
	cache.initial_size, cache.min_size, cache.max_size = C.size_t(n), C.size_t(n), C.size_t(n)
	check(C.H5Pset_mdc_config(l.id, &cache))
}

func (l FileAccess) MetadataCache() int64 { return int64(l.metadataCache().initial_size) }

func (l FileAccess) SetPageBuffer(n int64) { check(C.H5Pset_page_buffer_size(l.id, C.size_t(n), 0, 0)) }

func (l FileAccess) PageBuffer() int64 {
	var n C.size_t
	var metadata, raw C.uint
	check(C.H5Pget_page_buffer_size(l.id, &n, &metadata, &raw))
	return int64(n)
}

// The numbers of H5F_libver_t, which older headers do not all name.
var formats = map[string]C.H5F_libver_t{"earliest": 0, "v18": 1, "v110": 2, "v112": 3, "v114": 4, "v200": 5}

func format(bound string) C.H5F_libver_t {
	if bound == "latest" {
		return C.H5F_LIBVER_LATEST
	}
	return formats[bound]
}

// Format returns the release that a libver bound stands for in this library.
func Format(bound string) string { return nameOf(formats, format(bound)) }

func (l FileAccess) SetLibverBounds(low, high string) {
	check(C.H5Pset_libver_bounds(l.id, format(low), format(high)))
}

func (l FileAccess) LibverBounds() (low, high string) {
	var from, to C.H5F_libver_t
	check(C.H5Pget_libver_bounds(l.id, &from, &to))
	return nameOf(formats, from), nameOf(formats, to)
}

func (l FileAccess) SetCollectiveMetadataRead(on bool) {
	check(C.H5Pset_all_coll_metadata_ops(l.id, C.bool(on)))
}

func (l FileAccess) CollectiveMetadataRead() bool {
	var on C.bool
	check(C.H5Pget_all_coll_metadata_ops(l.id, &on))
	return bool(on)
}

func (l FileAccess) SetCollectiveMetadataWrite(on bool) {
	check(C.H5Pset_coll_metadata_write(l.id, C.bool(on)))
}

func (l FileAccess) CollectiveMetadataWrite() bool {
	var on C.bool
	check(C.H5Pget_coll_metadata_write(l.id, &on))
	return bool(on)
}

func (l FileCreate) SetUserblock(n int64) { check(C.H5Pset_userblock(l.id, C.hsize_t(n))) }

func (l FileCreate) Userblock() int64 {
	var n C.hsize_t
	check(C.H5Pget_userblock(l.id, &n))
	return int64(n)
}

var strategies = map[string]C.H5F_fspace_strategy_t{
	"default": C.H5F_FSPACE_STRATEGY_FSM_AGGR, "page": C.H5F_FSPACE_STRATEGY_PAGE,
	"aggregate": C.H5F_FSPACE_STRATEGY_AGGR, "none": C.H5F_FSPACE_STRATEGY_NONE,
}

func (l FileCreate) SetFileSpace(strategy string) {
	check(C.H5Pset_file_space_strategy(l.id, strategies[strategy], false, 1))
}

func (l FileCreate) FileSpace() string {
	var strategy C.H5F_fspace_strategy_t
	check(C.H5Pget_file_space_strategy(l.id, &strategy, nil, nil))
	return nameOf(strategies, strategy)
}

func (l FileCreate) SetPageSize(n int64) { check(C.H5Pset_file_space_page_size(l.id, C.hsize_t(n))) }

func (l FileCreate) PageSize() int64 {
	var n C.hsize_t
	check(C.H5Pget_file_space_page_size(l.id, &n))
	return int64(n)
}

func (l DatasetCreate) SetChunk(shape []int64) {
	check(C.H5Pset_chunk(l.id, C.int(len(shape)), extents(shape)))
}

// Chunk is nil unless the layout is chunked.
func (l DatasetCreate) Chunk() []int64 {
	if check(C.H5Pget_layout(l.id)) != C.H5D_CHUNKED {
		return nil
	}
	var dims [C.H5S_MAX_RANK]C.hsize_t
	shape := make([]int64, check(C.H5Pget_chunk(l.id, C.H5S_MAX_RANK, &dims[0])))
	for i := range shape {
		shape[i] = int64(dims[i])
	}
	return shape
}

// SetFillValues picks between H5D_FILL_TIME_ALLOC and H5D_FILL_TIME_NEVER.
func (l DatasetCreate) SetFillValues(on bool) {
	var when C.H5D_fill_time_t = C.H5D_FILL_TIME_NEVER
	if on {
		when = C.H5D_FILL_TIME_ALLOC
	}
	check(C.H5Pset_fill_time(l.id, when))
}

func (l DatasetCreate) FillValues() bool {
	var when C.H5D_fill_time_t
	check(C.H5Pget_fill_time(l.id, &when))
	return when != C.H5D_FILL_TIME_NEVER
}

var allocationTimes = map[string]C.H5D_alloc_time_t{
	"default": C.H5D_ALLOC_TIME_DEFAULT, "early": C.H5D_ALLOC_TIME_EARLY,
	"incremental": C.H5D_ALLOC_TIME_INCR, "late": C.H5D_ALLOC_TIME_LATE,
}

func (l DatasetCreate) SetAllocationTime(when string) {
	check(C.H5Pset_alloc_time(l.id, allocationTimes[when]))
}

func (l DatasetCreate) AllocationTime() string {
	var when C.H5D_alloc_time_t
	check(C.H5Pget_alloc_time(l.id, &when))
	return nameOf(allocationTimes, when)
}

func (l DatasetCreate) SetDeflate(level int64) { check(C.H5Pset_deflate(l.id, C.uint(level))) }

func (l DatasetCreate) SetSzip(nearestNeighbour bool, pixels int) {
	var mask C.uint = C.H5_SZIP_EC_OPTION_MASK
	if nearestNeighbour {
		mask = C.H5_SZIP_NN_OPTION_MASK
	}
	check(C.H5Pset_szip(l.id, mask, C.uint(pixels)))
}

// filter returns the parameters of the list's first filter, if that is the given one.
func (l DatasetCreate) filter(id C.H5Z_filter_t) (parameters [8]C.uint, present bool) {
	count := C.size_t(len(parameters))
	present = check(C.H5Pget_nfilters(l.id)) > 0 &&
		check(C.H5Pget_filter2(l.id, 0, nil, &count, &parameters[0], 0, nil, nil)) == id
	return parameters, present
}

func (l DatasetCreate) Deflate() (level int64, present bool) {
	parameters, present := l.filter(C.H5Z_FILTER_DEFLATE)
	return int64(parameters[0]), present
}

func (l DatasetCreate) Szip() (nearestNeighbour bool, pixels int, present bool) {
	parameters, present := l.filter(C.H5Z_FILTER_SZIP)
	return parameters[0]&C.H5_SZIP_NN_OPTION_MASK != 0, int(parameters[1]), present
}

func (l DatasetAccess) SetChunkCache(slots, n int64) {
	check(C.H5Pset_chunk_cache(l.id, C.size_t(slots), C.size_t(n), C.H5D_CHUNK_CACHE_W0_DEFAULT))
}

func (l DatasetAccess) ChunkCache() int64 {
	var n C.size_t
	check(C.H5Pget_chunk_cache(l.id, nil, &n, nil))
	return int64(n)
}

func (l DatasetAccess) SetCollectiveMetadataRead(on bool) {
	check(C.H5Pset_all_coll_metadata_ops(l.id, C.bool(on)))
}

func (l Transfer) SetCollective() { check(C.H5Pset_dxpl_mpio(l.id, C.H5FD_MPIO_COLLECTIVE)) }

func (l Transfer) SetConversionBuffer(n int64) { check(C.H5Pset_buffer(l.id, C.size_t(n), nil, nil)) }
func (l Transfer) ConversionBuffer() int64     { return int64(C.H5Pget_buffer(l.id, nil, nil)) }
