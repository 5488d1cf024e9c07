"""The edit that collects rows during a loop, and writes them in blocks."""

from __future__ import annotations

import ast

from .edit import Edit, Scope, brief, wrapped
from .keep_open import check_no_other_opening
from .loops import LATE_DATA, LEAST_CALLS, in_safe_loops, other_use, uses_of_file
from .program import Refused
from .sites import Recorded, Site
from .source import identifier, index_of, index_parts, is_text, is_whole_axis, method_call, parent, source_of, text_of

# Larger writes gain little from being collected.
MOST_WRITE_BYTES = 64 << 10
# These neither read a dataset's values or length, nor close its file.
HARMLESS = (
    "attrs",
    "dtype",
    "ndim",
    "name",
    "filename",
    "chunks",
    "maxshape",
    "variables",
    "groups",
    "root",
    "keys",
    "create_dataset",
    "create_group",
    "require_group",
    "createVariable",
    "createGroup",
    "setncattr",
)


def handle_of_write(site: Site, recorded: Recorded) -> tuple[ast.expr | None, str]:
    node = site.node
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store) and not isinstance(parent(node), ast.AugAssign):
        first, *rest = index_parts(node)
        is_row = not is_text(first) and all(is_whole_axis(part) for part in rest) and not is_whole_axis(first)
        library = recorded.library(site, node.value)
        return node.value if is_row and library in ("h5py", "netCDF4") else None, library
    return method_call(node, "append") if site.wrapper == "tables" else None, "tables"


def write_in_blocks(site: Site, recorded: Recorded, others: list[Edit]) -> Edit | None:
    """others has the edits that keep a file open, or flush it less."""
    handle, library = handle_of_write(site, recorded)
    seconds = sum(other.seconds for other in recorded.sites.values() if other.files & site.files and not other.reads)
    if handle is None or site.writes < LEAST_CALLS * max(1, len(site.datasets)) or seconds < recorded.facts.least_s:
        return None
    if not all(dataset.has_fixed_size_type and dataset.dims for dataset in site.datasets):
        raise Refused("the size of its values in memory is not known")
    if any(dataset.bytes / max(1, min(dataset.dims[0], site.writes)) > MOST_WRITE_BYTES for dataset in site.datasets):
        return None
    helper = "in_blocks_" + library.lower()
    loops = in_safe_loops(site, recorded, lambda loop: BlockedLoop(loop, site, handle, library, recorded, others).redirected())
    edit = Edit(site.node, f"collect the rows of {brief(handle)}, and write them in blocks", LATE_DATA, seconds)
    edit.changes = [change for uses in loops.values() for use in uses for change in wrapped(use, "in_blocks", helper)]
    edit.scopes = [Scope(loop, helper, "writing_in_blocks", site.node, 2) for loop in loops]
    return edit


class BlockedLoop:
    """Every use of the file during a loop has to go through the helper, or be unable to tell that rows are missing."""

    def __init__(self, loop: ast.stmt, site: Site, handle: ast.expr, library: str, recorded: Recorded, others: list[Edit]) -> None:
        self.loop, self.site, self.handle, self.library, self.recorded = loop, site, handle, library, recorded
        self.during, self.origins = recorded.program.during(loop), recorded.handles.origins(handle)
        # Only an edit whose scope is around this loop holds all through it.
        self.edited = [edit.node for edit in others if any(loop in recorded.program.during(scope.statement) for scope in edit.scopes)]

    def redirected(self) -> list[ast.expr]:
        place = self.recorded.program.place
        if not self.origins:
            raise Refused("the source does not show where its file is opened")
        check_no_other_opening(self.during, self.site, self.recorded, self.edited)
        redirected = []
        for use in uses_of_file(self.during, self.origins, self.recorded):
            if self._needs_helper(use):
                if source_of(use) is not source_of(self.handle):
                    raise Refused(f"another file of the program uses the data during the loop, at {place(use)}")
                redirected.append(use)
            elif not self._is_harmless(use):
                raise other_use(use, self.recorded)
        return redirected

    def _needs_helper(self, use: ast.expr) -> bool:
        user = parent(use)
        if self.library == "tables":
            return method_call(parent(user), "append") is use
        if isinstance(user, ast.Subscript) and user.value is use:
            return isinstance(user.ctx, ast.Store) if self.library == "netCDF4" else not self._is_lookup(user)
        is_dataset = text_of(use) == text_of(self.handle) or getattr(user, "attr", "") in ("resize", "shape", "size")
        is_asked = isinstance(user, ast.Attribute) and user.attr not in (*HARMLESS, "flush", "file", "parent")
        return self.library == "h5py" and (is_dataset and is_asked or isinstance(user, ast.Call) and identifier(user.func) == "len")

    def _is_lookup(self, subscript: ast.Subscript) -> bool:
        site = self.recorded.sites.get(subscript)
        if self.library == "h5py":
            return bool(site and site.count("H5Oopen") and not site.reads and not site.writes)
        is_container = identifier(subscript.value) in ("variables", "groups") or subscript in ast.walk(self.handle)
        return is_container or is_text(index_of(subscript))

    def _is_harmless(self, use: ast.expr) -> bool:
        user = parent(use)
        if isinstance(getattr(use, "ctx", None), ast.Store):
            return not isinstance(user, ast.AugAssign) or self.library == "h5py"
        if isinstance(user, ast.Subscript):
            return user.value is not use or self._is_lookup(user)
        if isinstance(user, ast.Attribute):
            is_node = self.library == "tables" and user in ast.walk(self.handle)
            is_edited = parent(user) in self.edited or user.attr == "close" and self.origins <= set(self.edited)
            return user.attr in HARMLESS or is_node or is_edited
        if isinstance(user, ast.keyword):
            user = parent(user)
        if isinstance(user, ast.Call):
            return user.func is use or bool(self.recorded.program.callees(user)) or identifier(user.func) in ("zip", "enumerate")
        if isinstance(user, ast.withitem):
            return use in self.edited
        if isinstance(user, (ast.For, ast.comprehension)):
            return is_own_container(use, self.recorded)
        if isinstance(user, ast.Assign) and any(isinstance(target, ast.Subscript) for target in user.targets):
            return False
        return isinstance(user, (ast.Assign, ast.AnnAssign, ast.Return, ast.Expr, ast.Tuple, ast.List, ast.Dict, ast.IfExp, ast.Slice)) or (
            isinstance(user, ast.Compare) and isinstance(user.ops[0], (ast.In, ast.NotIn, ast.Is, ast.IsNot))
        )


def is_own_container(use: ast.expr, recorded: Recorded) -> bool:
    """A loop over a dataset would read it, and the trace would have seen that."""
    site = recorded.sites.get(use) or recorded.sites.get(parent(use))
    return isinstance(use, (ast.Tuple, ast.List)) or isinstance(use, ast.Call) and not site
