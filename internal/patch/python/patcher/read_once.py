"""Edits that read a dataset once, and select from it in memory."""

from __future__ import annotations

import ast

from .edit import Edit, around, brief, wrapped
from .loops import check_no_live_reading
from .program import Refused
from .sites import Recorded, Site, iterated
from .source import end, function_of, identifier, index_parts, is_range, is_text, is_whole_axis, method_call, parent, start

# The helpers have the same limit.
MOST_BYTES = 256 << 20
PRICE = "up to 256 MiB of data stay in memory in each process"
# Low guesses at the bytes that one large read moves in a second. They only decide whether a patch is worth its run.
PLAIN_RATE, FILTERED_RATE = 1e9, 150e6


def read_once(site: Site, recorded: Recorded, kept: list[Edit]) -> Edit | None:
    """kept has the edits that keep files and datasets open."""
    if not site.reads or site.writes or not site.datasets:
        return None
    node = site.node
    selection = xarray_selection(node, recorded) if site.wrapper == "xarray" else None
    handles = [selection[1]] if selection else selected_from(node, recorded)
    if not handles:
        return None
    handle, library = handles[0], recorded.library(site, handles[0])
    if library not in ("h5py", "netCDF4", "tables", "xarray") or (library == "xarray") != bool(selection):
        return None
    stays_open = all(any(edit.node is other.node for edit in kept) for other in recorded.sites.values() if reopens_for(site, other))
    loaded = sum(use.distinct_bytes if stays_open else use.opened_bytes for use in site.uses)
    rate = FILTERED_RATE if any(dataset.is_filtered for dataset in site.datasets) else PLAIN_RATE
    is_whole = isinstance(node, ast.Subscript) and all(map(is_whole_axis, index_parts(node)))
    if loaded / rate > site.seconds / 2 or is_whole and site.reads * max(dataset.bytes for dataset in site.datasets) < 3 * loaded:
        return None
    for each in handles:
        check_readable(site, each, library, recorded)
    edit = Edit(node, f"read {brief(handle)} once, and select in memory", PRICE, site.seconds, outdoes=("chunk-cache",))
    edit.changes = [change for each in handles for change in wrapped(each, "in_memory", "in_memory_" + library.lower())]
    if selection:
        edit.changes += around(selection[0], "", ".copy()")
    elif isinstance(node, ast.Subscript) and handle is node.value and library != "netCDF4":
        check_like_numpy(node, site, library)
    return edit


def selected_from(node: ast.AST, recorded: Recorded) -> list[ast.AST]:
    """In a loop over group[name], one expression both looks the dataset up and reads it."""
    is_member = isinstance(node, ast.Subscript) and any(use.count("H5Oopen") for use in recorded.sites[node].uses)
    if isinstance(node, ast.Subscript) and not (is_member and iterated(node)):
        return [node.value]
    return [each for each in iterated(node) if recorded.handles.origins(each) or each is node]


def reopens_for(site: Site, other: Site) -> bool:
    paths = {dataset.path for dataset in site.datasets}
    reopens_file = any(use.reopened_files for use in other.uses)
    reopens_dataset = any(use.reopened_objects for use in other.uses) and any(dataset.path in paths for dataset in other.datasets)
    return bool(other.files & site.files) and (reopens_file or reopens_dataset) and other.count("H5Fopen", "H5Oopen", "H5Dopen2") > 2


def check_readable(site: Site, handle: ast.AST, library: str, recorded: Recorded) -> None:
    modes = {recorded.handles.mode(opener) for opener in recorded.handles.origins(handle)}
    # A file of h5py or PyTables tells its mode, so their helpers check it in every run.
    if any(use.writes_file for use in site.uses) or library == "netCDF4" and modes != {"r"}:
        raise Refused("its file is open for writing, so the values may change between two reads")
    check_no_live_reading(recorded, *["sync"] * (library == "netCDF4"))
    if any(dataset.bytes > MOST_BYTES for dataset in site.datasets):
        raise Refused(f"the dataset has over {MOST_BYTES >> 20} MiB, which is too much to keep in memory")
    if not all(dataset.has_fixed_size_type for dataset in site.datasets):
        raise Refused("the size of its values in memory is not known")


def check_like_numpy(read: ast.Subscript, site: Site, library: str) -> None:
    """NumPy moves the axis of a list to the front if a slice stands between it and a number. h5py does not."""
    parts = index_parts(read)
    picks = [i for i, part in enumerate(parts) if not is_range(part)]
    is_parted = bool(picks) and picks[-1] - picks[0] >= len(picks)
    hides_parts = len(parts) == 1 and not isinstance(parts[0], (ast.Slice, ast.List))
    is_compound = any(dataset.is_compound for dataset in site.datasets)
    names_fields = len(parts) > 1 and (is_compound or any(map(is_text, parts)))
    # A list of consecutive indices looks like a slice in the trace.
    shows_list = any(isinstance(part, (ast.List, ast.ListComp, ast.Compare)) for part in parts)
    moves_axis = is_parted and shows_list or (is_parted or hides_parts) and any(use.has_list_and_number for use in site.uses)
    if names_fields or moves_axis or library == "tables" and any(use.is_scattered for use in site.uses):
        raise Refused("NumPy gives this index another meaning")


def xarray_selection(node: ast.AST, recorded: Recorded) -> tuple[ast.AST, ast.AST] | None:
    """xarray reads when it needs the values. This finds the selection that they come from, and what that selects from."""
    inputs = [node]
    for name in (inner for inner in ast.walk(node) if isinstance(inner, ast.Name)):
        assigned = [
            other for other in ast.walk(function_of(node)) if isinstance(other, ast.Assign) and name.id in map(identifier, other.targets)
        ]
        earlier = sorted((other for other in assigned if end(other) <= start(node)), key=start)
        inputs += [other.value for other in earlier[-1:]]
    for inner in (inner for root in inputs for inner in ast.walk(root)):
        source = method_call(inner, "sel", "isel", "thin", "reindex", "reindex_like")
        if isinstance(inner, ast.Subscript) and isinstance(inner.ctx, ast.Load) and len(index_parts(inner)) > 1:
            source = inner.value
        is_assigned_to = isinstance(getattr(parent(inner), "ctx", None), ast.Store)
        if source and not is_assigned_to and identifier(source) not in ("loc", "values", "data") and recorded.handles.origins(source):
            return inner, source
    return None
