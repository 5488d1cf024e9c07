"""Edits that give a confirmed setting to the call that opens a file, or creates a dataset."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterator

from .edit import Change, Edit, around, brief, quoted, replaced, with_keyword, without_keyword, wrapped
from .facts import Dataset
from .sites import Recorded, Site
from .source import argument, constant, hides_arguments, identifier, is_pure, method_call, source_of

# A prime, as HDF5 advises, and as many as hdf5lab exec gives a cache.
CACHE_SLOTS = 12421
H5PY_FILE_KEYWORDS = {
    "alignment-increment": "alignment_interval",
    "alignment-threshold": "alignment_threshold",
    "meta-block-size": "meta_block_size",
}


def size_text(size: str) -> str:
    return f"{int(size) >> 20} * 2**20" if int(size) % (1 << 20) == 0 and int(size) else size


def readable(value: str) -> str:
    return f"{int(value) / (1 << 20):g} MiB" if value.isdigit() and int(value) >= 1 << 20 else value


def file_options(site: Site, recorded: Recorded) -> Iterator[Edit]:
    call = site.node
    seconds = recorded.seconds_on_files_of(site)
    if not isinstance(call, ast.Call) or call not in recorded.handles.openers or seconds < recorded.facts.least_s:
        return
    if hides_arguments(call) or not call.args:
        return
    library, quote = recorded.handles.library(call), source_of(call).quote
    for key, value in recorded.facts.settings.items():
        edit = Edit(call, f"open {brief(call.args[0])} with {key} = {readable(value)}", "", seconds, applies=(key,))
        if key == "chunk-cache":
            edit.what = f"give {brief(call.args[0])} a chunk cache of {readable(value)}"
            edit.price = f"each open dataset may hold {readable(value)} of memory"
            edit.changes = own_caches(recorded, size_text(value)) or chunk_cache(call, library, size_text(value))
        elif library != "h5py":
            continue
        elif key == "metadata-cache":
            edit.price = f"an open file may hold {readable(value)} of metadata in memory"
            edit.changes = wrapped(call, "with_metadata_cache", "metadata_cache", ", " + size_text(value))
        elif key == "libver-bound-low" and recorded.handles.mode(call) != "r":
            edit.price = "older releases of HDF5 may be unable to read the file"
            bounds = [f"{quote}{bound}{quote}" for bound in dict.fromkeys((value, "latest"))]
            edit.changes = with_keyword(call, "libver", bounds[0] if len(bounds) == 1 else f"({', '.join(bounds)})")
        elif key in H5PY_FILE_KEYWORDS and recorded.handles.mode(call) != "r":
            edit.price, edit.changes = ("the file may be larger", with_keyword(call, H5PY_FILE_KEYWORDS[key], size_text(value)))
        if edit.changes:
            yield edit


def own_caches(recorded: Recorded, size: str) -> list[Change]:
    """Changes the cache sizes that the program gives netCDF itself, since they would override the default for all files."""
    calls = [call for call in recorded.program.calls if identifier(call.func) in ("set_var_chunk_cache", "set_chunk_cache")]
    sizes = [argument(call, "size", 0) for call in calls]
    return [change for given in sizes if given for change in replaced(given, size)]


def chunk_cache(call: ast.Call, library: str, size: str) -> list[Change]:
    if library == "h5py":
        return with_keyword(call, "rdcc_nbytes", size) + with_keyword(call, "rdcc_nslots", str(CACHE_SLOTS))
    if library in ("tables", "pandas"):
        return with_keyword(call, "CHUNK_CACHE_SIZE", size) + with_keyword(call, "CHUNK_CACHE_NELMTS", str(CACHE_SLOTS))
    return around(call.func, "$with_chunk_cache(", f", {size})", "netcdf_cache")


def dataset_options(recorded: Recorded) -> Iterator[Edit]:
    """netCDF creates a variable when it is first written, so the trace does not always name the call that has defined it."""
    datasets = {dataset.path: dataset for site in recorded.sites.values() for dataset in site.datasets if dataset.settings}
    for call in recorded.program.calls:
        site = recorded.sites.get(call)
        own = [dataset for dataset in site.datasets if dataset.settings] if site else []
        if method_call(call, "createVariable") and call.args:
            name, dimensions = constant(call.args[0]), argument(call, "dimensions", 2)
            rank = len(dimensions.elts) if isinstance(dimensions, (ast.Tuple, ast.List)) else None
            own = [
                dataset
                for path, dataset in datasets.items()
                if name == posixpath.basename(path) or name is None and rank in (None, len(dataset.dims))
            ]
        elif not site or not site.count("H5Dcreate2", "H5Dcreate1", "H5Dcreate_anon"):
            continue
        if own and not hides_arguments(call):
            yield from options_of(call, max(own, key=lambda dataset: dataset.bytes), recorded)


def options_of(call: ast.Call, dataset: Dataset, recorded: Recorded) -> Iterator[Edit]:
    seconds = sum(site.seconds for site in recorded.sites.values() if any(other.path == dataset.path for other in site.datasets))
    for key, value in dataset.settings.items():
        edit = Edit(call, "", "a read of another shape may get slower", seconds, applies=(key, "layout"))
        if key == "compression":
            edit.what, edit.price = f"compress {dataset.path} with {value}", "the file may be up to a tenth larger"
            edit.changes, edit.applies = compression(call, value), (key,)
        elif key == "chunk":
            edit.what = f"store {dataset.path} in chunks of {value}"
            edit.changes = chunks(call, dataset, str(tuple(map(int, value.split("x")))))
        elif value == "contiguous" and not any(argument(call, name) for name in ("maxshape", "compression", "zlib", "shuffle")):
            if not recorded.program.has_word("resize", "iter_chunks", "direct_chunk"):
                edit.what = f"store {dataset.path} in one piece"
                edit.changes = without_keyword(call, "chunks") + without_keyword(call, "chunksizes")
        if edit.changes:
            yield edit


def chunks(call: ast.Call, dataset: Dataset, wanted: str) -> list[Change]:
    """A helper cuts the chunks to the shape, since another input may be smaller than one chunk."""
    if method_call(call, "create_dataset", "require_dataset"):
        shape, data, limits = argument(call, "shape", 1), argument(call, "data", 3), argument(call, "maxshape")
        given = [node for node in (shape or data, limits) if node]
        if not given or not all(map(is_pure, given)):
            return []
        texts = [quoted(shape) if shape else f"$np.shape({quoted(given[0])})", *map(quoted, given[1:])]
        return with_keyword(call, "chunks", f"$chunks_within({wanted}, {', '.join(texts)})", "chunks_h5py")
    group, dimensions = method_call(call, "createVariable"), argument(call, "dimensions", 2)
    if group and dimensions and is_pure(group) and is_pure(dimensions) and not argument(call, "contiguous"):
        return with_keyword(call, "chunksizes", f"$chunks_within({wanted}, {quoted(group)}, {quoted(dimensions)})", "chunks_netcdf4")
    data = method_call(call, "to_netcdf")
    if data and not argument(call, "encoding"):
        quote = source_of(call).quote
        return wrapped(
            data, "with_chunks", "chunks_xarray", f", {quote}{posixpath.basename(dataset.path)}{quote}, {wanted}".replace("$", "$$")
        )
    if method_call(call, "create_earray", "create_carray", "create_table"):
        return with_keyword(call, "chunkshape", wanted)
    return []


def compression(call: ast.Call, value: str) -> list[Change]:
    shuffles, _, level = value.rpartition("gzip-")
    if not level.isdigit():
        return []
    if constant(argument(call, "compression")) == "gzip":
        changes = with_keyword(call, "compression_opts", level)
        return changes + (with_keyword(call, "shuffle", "True") if shuffles and identifier(call.func).endswith("_dataset") else [])
    if method_call(call, "createVariable") and (argument(call, "zlib") or constant(argument(call, "compression")) == "zlib"):
        return with_keyword(call, "complevel", level) + (with_keyword(call, "shuffle", "True") if shuffles else [])
    # xarray has the level in a dictionary, and PyTables in a call of its own.
    levels = [node.value for node in ast.walk(call) if isinstance(node, ast.keyword) and node.arg == "complevel"]
    for dictionary in (node for node in ast.walk(call) if isinstance(node, ast.Dict)):
        levels += [dictionary.values[i] for i, key in enumerate(dictionary.keys) if constant(key) in ("complevel", "compression_opts")]
    return [change for node in levels for change in replaced(node, level)]
