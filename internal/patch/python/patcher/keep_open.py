"""Edits that open a file or a dataset once."""

from __future__ import annotations

import ast
import os

from .edit import Change, Edit, Scope, brief, lookup_as_call, quoted, replaced, wrapped
from .handles import OPENERS
from .loops import check_no_concurrency, check_no_live_reading, in_safe_loops, is_loop_invariant, reaches_outside
from .program import Refused
from .sites import Recorded, Site
from .source import argument, constant, hides_arguments, identifier, index_of, is_range, method_call, parent, source_of

FILE_KINDS = {"h5py.File": "", "netCDF4.Dataset": ":h5py.File=netCDF4.Dataset,h5py=netCDF4"}
# These write a file that they are given by its name, or read one.
WRITERS, READERS = ("to_netcdf", "to_hdf", "write_h5ad"), ("read_hdf", "load_dataset", "load_dataarray", "read_h5ad")
LEAST_REPEATS = 8
OPEN_FOR_READING = "up to 32 files that are read stay open, and cannot be written, until the program ends"
OPEN_FOR_WRITING = "the file stays open during the loop, so a crash can leave it unreadable"


def path_of(call: ast.Call) -> ast.expr | None:
    return call.args[0] if call.args else None


def may_be_same_file(call: ast.Call, site: Site, recorded: Recorded) -> bool:
    """Whether the trace has seen two calls on one file, or has no file for the call, and its name may be the site's."""
    other = recorded.sites.get(call)
    return bool(other.files & site.files) if other and other.files else not has_other_name(call, site)


def has_other_name(call: ast.Call, site: Site) -> bool:
    assert isinstance(site.node, ast.Call)
    names = [constant(path_of(call)), constant(path_of(site.node))]
    return None not in names and os.path.normpath(str(names[0])) != os.path.normpath(str(names[1]))


def releasing(others: list[ast.Call], site: Site, recorded: Recorded, helper: str) -> list[Change]:
    """On another input, a call that has opened another file may name the kept file. So the kept file is closed first."""
    changes = []
    for call in (call for call in others if not has_other_name(call, site)):
        if not call.args or isinstance(call.args[0], ast.Starred) or source_of(call) is not source_of(site.node):
            raise Refused(f"on another input, the same file may be opened at {recorded.program.place(call)}")
        changes += wrapped(call.args[0], "released", helper)
    return changes


def keep_during_loops(site: Site, recorded: Recorded, helper: str, changes: list[Change], seconds: float) -> Edit:
    """changes make a call take its file from the helper."""
    assert isinstance(site.node, ast.Call)
    loops = in_safe_loops(site, recorded, lambda loop: check_sole_opener(loop, site, recorded, helper))
    edit = Edit(site.node, f"open {brief(site.node.args[0])} once", OPEN_FOR_WRITING, seconds)
    edit.changes = changes + [change for releases in loops.values() for change in releases]
    edit.scopes = [Scope(loop, helper, "keeping_file_open", site.node, 0) for loop in loops]
    return edit


def uses_of_paths(nodes: list[ast.AST], recorded: Recorded) -> list[ast.Call]:
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    return [call for call in calls if call in recorded.handles.openers or identifier(call.func) in WRITERS + READERS]


def cost_of_reopening(site: Site, recorded: Recorded) -> float:
    """An opening also empties the caches, so all time on its files is at stake."""
    return recorded.seconds_on_files_of(site)


def check_few_files(site: Site, keeps_several: bool) -> None:
    """A helper gains nothing if it has dropped a file by the time that the file is opened again."""
    missed = sum(use.reopened_after_many if keeps_several else use.reopened_after_other for use in site.uses)
    if missed >= max(LEAST_REPEATS, site.reopened_files / 4):
        raise Refused("it goes through more files than can stay open; make the loop over the files the outer one")


def keep_file(site: Site, recorded: Recorded) -> Edit | None:
    call, seconds = site.node, cost_of_reopening(site, recorded)
    if not isinstance(call, ast.Call) or site.reopened_files < LEAST_REPEATS or not call.args:
        return None
    name = recorded.program.dotted(call.func)
    if seconds < recorded.facts.least_s or name not in (*FILE_KINDS, "xarray.open_dataset", "xarray.open_dataarray", "pandas.read_hdf"):
        return None
    if name.startswith("netCDF4") and recorded.program.has_word("set_auto", "set_always"):
        raise Refused("an open file would remember how the program has set its masks")
    mode = recorded.handles.mode(call) if name in OPENERS else "r"
    if mode == "r":
        check_few_files(site, keeps_several=name in FILE_KINDS)
        helper = "kept_file" + FILE_KINDS[name] if name in FILE_KINDS else "kept_copy"
        opener = "$kept_file" if name in FILE_KINDS else f"$kept_copy({quoted(call.func)})"
        changes = replaced(call.func, opener, helper) + releasing(later_writers(site, recorded), site, recorded, helper)
        return Edit(call, f"open {brief(call.args[0])} once", OPEN_FOR_READING, seconds, changes)
    if mode in ("a", "r+") and name in FILE_KINDS:
        helper = "reused_file" + FILE_KINDS[name]
        return keep_during_loops(site, recorded, helper, replaced(call.func, "$reused_file", helper), seconds)
    return None


def keep_xarray_output(site: Site, recorded: Recorded) -> Edit | None:
    call, data = site.node, method_call(site.node, "to_netcdf")
    if not isinstance(call, ast.Call) or data is None or len(call.args) != 1 or constant(argument(call, "mode")) != "a":
        return None
    options = [keyword for keyword in call.keywords if keyword.arg != "mode"]
    if site.reopened_files < LEAST_REPEATS or any(keyword.arg not in ("group", "encoding") for keyword in options):
        return None
    arguments = [quoted(data), quoted(call.args[0]), *(f"{keyword.arg}={quoted(keyword.value)}" for keyword in options)]
    changes = replaced(call, f"$append_to_netcdf({', '.join(arguments)})", "reused_xarray")
    return keep_during_loops(site, recorded, "reused_xarray", changes, site.seconds)


def keep_pandas_output(site: Site, recorded: Recorded) -> Edit | None:
    call = site.node
    if not isinstance(call, ast.Call) or not method_call(call, "to_hdf") or not call.args or hides_arguments(call):
        return None
    mode, compression = argument(call, "mode"), [each for each in call.keywords if each.arg in ("complevel", "complib")]
    if len(call.args) > 2 or mode and constant(mode) != "a" or any(constant(each.value) is None for each in compression):
        return None
    if site.reopened_files < LEAST_REPEATS:
        return None
    options = "".join(f", {each.arg}={quoted(each.value)}" for each in compression)
    changes = wrapped(call.args[0], "reused_store", "reused_store", options)
    return keep_during_loops(site, recorded, "reused_store", changes, site.seconds)


def later_writers(site: Site, recorded: Recorded) -> list[ast.Call]:
    """Refuses if the file may change once it is kept open. Returns the later calls that write other files."""
    program, writers = recorded.program, []
    check_no_live_reading(recorded)
    for call in program.calls:
        writes = identifier(call.func) in WRITERS or call in recorded.handles.openers and recorded.handles.mode(call) != "r"
        waits_or_moves = program.dotted(call.func).startswith(("subprocess.", "shutil.", "os.system", "os.re")) or (
            identifier(call.func) in ("sleep", "input", "unlink", "rename") and reaches_outside(call, program)
        )
        if (writes or waits_or_moves) and program.can_follow(site.node, call):
            if waits_or_moves or may_be_same_file(call, site, recorded):
                raise Refused(f"the file may change after it was opened, at {program.place(call)}")
            writers.append(call)
    return writers


def check_sole_opener(loop: ast.stmt, site: Site, recorded: Recorded, helper: str) -> list[Change]:
    assert isinstance(site.node, ast.Call)
    during = recorded.program.during(loop)
    if not is_loop_invariant(site.node.args[0], during, recorded):
        raise Refused("the name of the file may change during the loop")
    others = [call for call in uses_of_paths(during, recorded) if call is not site.node]
    for call in others:
        if may_be_same_file(call, site, recorded):
            raise Refused(f"the file may be opened again during the loop, at {recorded.program.place(call)}")
    return releasing(others, site, recorded, helper)


def check_no_other_opening(during: list[ast.AST], site: Site, recorded: Recorded, allowed: list[ast.AST]) -> None:
    for call in uses_of_paths(during, recorded):
        other = recorded.sites.get(call)
        if call not in allowed and call is not site.node and (not other or not other.files or other.files & site.files):
            raise Refused(f"the file may be opened during the loop, at {recorded.program.place(call)}")


def keep_member(site: Site, recorded: Recorded) -> Edit | None:
    node = site.node
    if not isinstance(node, ast.Subscript) or not isinstance(node.ctx, ast.Load) or site.wrapper != "h5py" or site.reads:
        return None
    seconds, index = cost_of_reopening(site, recorded), index_of(node)
    if sum(use.reopened_objects for use in site.uses) < LEAST_REPEATS or seconds < recorded.facts.least_s:
        return None
    if is_range(index) or isinstance(index, ast.Tuple):
        return None
    if any(use.writes_file for use in site.uses):
        check_no_concurrency(recorded)
    check_no_member_removed(node, recorded)
    edit = Edit(node, f"look {brief(node)} up once", "", site.seconds)
    edit.changes = lookup_as_call(node, "kept_member", "kept_member")
    return edit


def check_no_member_removed(lookup: ast.Subscript, recorded: Recorded) -> None:
    """A name leads to another object only after it was removed."""
    program, origins = recorded.program, recorded.handles.origins(lookup.value)
    check_no_live_reading(recorded)
    if origins and all(recorded.handles.mode(opener) == "r" for opener in origins):
        return
    for node in program.nodes:
        deletes = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Del)
        moves = isinstance(node, ast.Attribute) and node.attr in ("move", "pop", "popitem", "clear", "unlink", "__delitem__")
        site = recorded.sites.get(node)
        was_seen = site and site.count("H5Ldelete", "H5Lmove", "H5Gunlink")
        if (was_seen or (deletes or moves) and recorded.handles.origins(vars(node)["value"])) and program.can_follow(lookup, node):
            raise Refused(f"a member of the file may be removed at {program.place(node)}")
    call = parent(lookup)
    if isinstance(call, ast.Attribute) and call.attr == "id" or any(argument(opener, "driver") for opener in origins):
        raise Refused("the program handles the file at a lower level")
