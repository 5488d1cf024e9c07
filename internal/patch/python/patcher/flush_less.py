"""The edit that leaves out most flushes of a loop."""

from __future__ import annotations

import ast

from .edit import Change, Edit, Scope, brief, wrapped
from .keep_open import check_no_other_opening
from .loops import LATE_DATA, LEAST_CALLS, in_safe_loops, other_use, uses_of_file
from .program import Refused
from .sites import Recorded, Site
from .source import end, method_call, parent

# The attributes of PyTables and pandas that give rows, or their number, start with these.
READING = ("read", "where", "iter", "col", "select", "get", "nrows", "shape", "size")


def flush_less(site: Site, recorded: Recorded) -> Edit | None:
    call, handle = site.node, method_call(site.node, "flush", "sync")
    if not isinstance(call, ast.Call) or handle is None or call.args or call.keywords:
        return None
    if site.count("H5Fflush", "H5Dflush") < LEAST_CALLS:
        return None
    origins = recorded.handles.origins(handle)
    if not origins:
        raise Refused("the source does not show where its file is opened")
    # These hold rows back themselves until a flush, so a read would miss them.
    holds_rows = recorded.library(site, handle) in ("tables", "pandas")

    def check(loop: ast.stmt) -> None:
        during = recorded.program.during(loop)
        check_no_other_opening(during, site, recorded, [])
        for use in uses_of_file(during, origins, recorded):
            if getattr(parent(use), "attr", "") == "close" or holds_rows and may_read(use, recorded):
                raise other_use(use, recorded)

    loops = in_safe_loops(site, recorded, check)
    edit = Edit(call, f"make {brief(call)} at most once a second", LATE_DATA, site.seconds)
    edit.changes = [*wrapped(call.func, "now_and_then", "flush_less"), Change(call, end(call.func), end(call), "")]
    edit.scopes = [Scope(loop, "flush_less", "flushing_less", call, 1) for loop in loops]
    return edit


def may_read(use: ast.expr, recorded: Recorded) -> bool:
    user = parent(use)
    if isinstance(user, ast.Subscript):
        return isinstance(user.ctx, ast.Load)
    if isinstance(user, ast.Call):
        return use is not user.func and not recorded.program.callees(user)
    if isinstance(user, ast.Attribute):
        return user.attr.startswith(READING)
    return isinstance(user, (ast.For, ast.comprehension))
