"""The edit that collects the frames of pandas during a loop, and appends them in blocks."""

from __future__ import annotations

import ast

from .edit import Edit, Scope, brief, quoted, replaced
from .keep_open import check_no_other_opening
from .loops import LATE_DATA, LEAST_CALLS, in_safe_loops, other_use, uses_of_file
from .sites import Recorded, Site
from .source import argument, constant, hides_arguments, method_call, parent

# HDFStore.append and to_hdf take these alike.
OPTIONS = ("format", "index", "min_itemsize", "nan_rep", "dropna", "data_columns", "complevel", "complib")


def parts_of(call: ast.Call) -> tuple[ast.expr | None, ast.expr | None, ast.expr | None]:
    """The store or the path, the key and the frame of a call that appends."""
    frame, appends = method_call(call, "to_hdf"), argument(call, "append")
    mode = argument(call, "mode")
    if frame and constant(appends) is True and (mode is None or constant(mode) == "a"):
        return argument(call, "path_or_buf", 0), argument(call, "key", 1), frame
    return None if appends else method_call(call, "append"), argument(call, "key", 0), argument(call, "value", 1)


def append_frames(site: Site, recorded: Recorded) -> Edit | None:
    call = site.node
    if not isinstance(call, ast.Call) or site.wrapper != "pandas" or site.writes < LEAST_CALLS:
        return None
    target, key, frame = parts_of(call)
    options = [each for each in call.keywords if each.arg not in ("path_or_buf", "key", "value", "append", "mode")]
    is_plain = len(call.args) <= 2 and not hides_arguments(call) and all(each.arg in OPTIONS for each in options)
    if not target or not key or not frame or not is_plain:
        return None
    origins = recorded.handles.origins(target)

    def check(loop: ast.stmt) -> None:
        during = recorded.program.during(loop)
        check_no_other_opening(during, site, recorded, [])
        for use in uses_of_file(during, origins, recorded):
            user = parent(use)
            is_passed = isinstance(user, ast.Call) and recorded.program.callees(user)
            if use not in (call, call.func, target) and not is_passed and not isinstance(user, (ast.Assign, ast.Return)):
                raise other_use(use, recorded)

    loops = in_safe_loops(site, recorded, check)
    arguments = [quoted(target), quoted(key), quoted(frame), *(f"{each.arg}={quoted(each.value)}" for each in options)]
    edit = Edit(call, f"collect the frames for {brief(key)}, and append them in blocks", LATE_DATA, site.seconds)
    edit.changes = replaced(call, f"$append_later({', '.join(arguments)})", "in_blocks_pandas")
    edit.scopes = [Scope(loop, "in_blocks_pandas", "appending_in_blocks", call, 2) for loop in loops]
    return edit
