"""Edits that replace one transfer by another way to do the same."""

from __future__ import annotations

import ast

from .edit import Edit, around, brief, index_text, quoted, replaced, with_keyword
from .program import Refused
from .sites import Recorded, Site
from .source import argument, constant, hides_arguments, index_of, index_parts, is_pure, is_range, is_text, method_call, parent, source_of


def assignment_to(node: ast.AST) -> ast.Assign | None:
    above = parent(node)
    return above if isinstance(above, ast.Assign) and above.targets == [node] else None


def copy_as_stored(site: Site, recorded: Recorded) -> Edit | None:
    target, statement = site.node, assignment_to(site.node)
    if not statement or not isinstance(target, ast.Subscript) or not isinstance(statement.value, ast.Subscript):
        return None
    source = statement.value
    is_same_index = ast.dump(index_of(source)) == ast.dump(index_of(target)) and is_pure(index_of(target))
    if site.wrapper != "h5py" or not is_same_index or not any(use.echoes for use in site.uses):
        return None
    if not all(dataset.is_filtered for dataset in site.datasets):
        return None
    reading = recorded.sites.get(source)
    what = f"copy the chunks of {brief(source.value)} as they are stored"
    edit = Edit(target, what, "", site.seconds + (reading.seconds if reading else 0), outdoes=("compression", "chunk", "layout"))
    call = f"$copy_as_stored({quoted(source.value)}, {quoted(target.value)}, $np.s_[{index_text(target)}])"
    edit.changes = replaced(statement, call, "copy_as_stored")
    return edit


def convert_in_numpy(site: Site, recorded: Recorded) -> Edit | None:
    call, dataset = site.node, method_call(site.node, "read_direct")
    if not isinstance(call, ast.Call) or not dataset or len(call.args) != 1 or call.keywords or hides_arguments(call):
        return None
    if not any(use.converts for use in site.uses):
        return None
    edit = Edit(call, f"read {brief(dataset)} as it is, and convert it in NumPy", "a read takes up to 256 MiB more memory", site.seconds)
    edit.changes = replaced(call, f"$read_converting({quoted(dataset)}, {quoted(call.args[0])})", "read_converting")
    return edit


def read_by_slices(site: Site, recorded: Recorded) -> Edit | None:
    """HDF5 maps the elements one by one where a chunk or a source has another shape than the part of memory that it fills."""
    node = site.node
    if not isinstance(node, ast.Subscript) or site.wrapper != "h5py" or not site.reads or not all(map(is_range, index_parts(node))):
        return None
    axes = set()
    for dataset in site.datasets:
        is_flat = len(dataset.chunk) > 1 and dataset.chunk[-1] == 1 < dataset.dims[-1]
        axes.add(None if not dataset.has_fixed_size_type else 0 if dataset.is_virtual else -1 if is_flat else None)
    if axes not in ({0}, {-1}) or site.reads > 8 * len(site.datasets):
        return None
    edit = Edit(node, f"read {brief(node.value)} one slice at a time", "", site.seconds)
    edit.changes = replaced(node, f"$by_slices({quoted(node.value)}, $np.s_[{index_text(node)}], axis={axes.pop()})", "by_slices")
    return edit


def read_one_field(site: Site, recorded: Recorded) -> Edit | None:
    node, field = site.node, parent(site.node)
    if not isinstance(node, ast.Subscript) or not isinstance(field, ast.Subscript) or field.value is not node:
        return None
    if site.wrapper != "h5py" or not site.reads or not isinstance(field.ctx, ast.Load) or not is_text(index_of(field)):
        return None
    if not all(dataset.is_compound for dataset in site.datasets) or not all(map(is_range, index_parts(node))):
        return None
    edit = Edit(node, f"read only the field {brief(index_of(field))} of {brief(node.value)}", "", site.seconds)
    edit.changes = around(node.value, "", f".fields([{index_text(field)}])")
    return edit


def write_whole(site: Site, recorded: Recorded) -> Edit | None:
    """netCDF writes the elements of a strided selection one by one."""
    target, statement = site.node, assignment_to(site.node)
    if not statement or not isinstance(target, ast.Subscript) or recorded.library(site, target.value) != "netCDF4":
        return None
    parts = index_parts(target)
    if not all(map(is_range, parts)) or not any(getattr(part, "step", None) for part in parts):
        return None
    if recorded.facts.ranks > 1 or recorded.program.has_word("significant_digit"):
        raise Refused("writing the other elements again could change them")
    edit = Edit(
        target, f"fill {brief(target.value)} in memory, and write it whole", "a write takes up to 256 MiB more memory", site.seconds
    )
    call = f"$write_whole({quoted(target.value)}, $np.s_[{index_text(target)}], {quoted(statement.value)})"
    edit.changes = replaced(statement, call, "write_whole")
    return edit


def trust_coordinates(site: Site, recorded: Recorded) -> Edit | None:
    call = site.node
    if not isinstance(call, ast.Call) or recorded.program.dotted(call.func) != "xarray.open_mfdataset" or hides_arguments(call):
        return None
    coords, data_vars = argument(call, "coords"), argument(call, "data_vars")
    if argument(call, "compat") or coords and constant(coords) != "minimal" or constant(data_vars) == "different":
        return None
    price = "coordinates that the files share are taken from the first, and are no longer compared with those of the others"
    edit = Edit(call, "do not compare the coordinates of all files", price, site.seconds)
    quote = source_of(call).quote
    edit.changes = [] if coords else with_keyword(call, "coords", f"{quote}minimal{quote}")
    edit.changes += with_keyword(call, "compat", f"{quote}override{quote}")
    return edit
