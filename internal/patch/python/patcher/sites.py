"""Joins the trace to the syntax tree: the expression that has made each call of HDF5."""

from __future__ import annotations

import ast
import os
from dataclasses import dataclass, field

from .facts import Dataset, Facts, Frame, Use
from .handles import Handles
from .program import Program
from .source import COMPREHENSIONS, identifier, index_of, index_parts, is_range, is_text, parent, source_of

# These only loop over their argument.
CONSUMERS = ("list", "tuple", "set", "sorted", "sum", "min", "max", "any", "all")


@dataclass
class Site:
    """An expression with the calls that it has made. Each stack has the node itself, and then its callers."""

    node: ast.AST
    uses: list[Use] = field(default_factory=list)
    stacks: list[list[ast.AST]] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return sum(use.seconds for use in self.uses)

    @property
    def datasets(self) -> list[Dataset]:
        return [dataset for use in self.uses for dataset in use.datasets]

    @property
    def files(self) -> set[str]:
        return {file for use in self.uses for file in use.files}

    @property
    def wrapper(self) -> str:
        """A use with a package wins, since Python frees an object without a frame of that package."""
        return max(self.uses, key=lambda use: (bool(use.wrapper), use.seconds)).wrapper

    @property
    def reads(self) -> int:
        return sum(use.reads for use in self.uses)

    @property
    def writes(self) -> int:
        return sum(use.writes for use in self.uses)

    @property
    def reopened_files(self) -> int:
        return sum(use.reopened_files for use in self.uses)

    def count(self, *functions: str) -> int:
        return sum(use.count(*functions) for use in self.uses)


class Recorded:
    """A program with the sites of its trace."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        paths = {frame.file for use in facts.uses for frame in use.stack}
        self.program = Program([*filter(os.path.isfile, paths), *facts.texts], facts.directory, facts.texts)
        self.sites: dict[ast.AST, Site] = {}
        for use in facts.uses:
            nodes = [self._node_at(frame, use if frame is use.stack[0] else None) for frame in use.stack]
            if nodes[0] is not None:
                site = self.sites.setdefault(nodes[0], Site(nodes[0]))
                site.uses.append(use)
                site.stacks.append([node for node in nodes if node is not None])
        reads: set[ast.AST] = {node for node, site in self.sites.items() if site.reads and isinstance(node, ast.Subscript)}
        self.handles = Handles(self.program, reads)

    def slow_sites(self) -> list[Site]:
        return sorted((site for site in self.sites.values() if site.seconds >= self.facts.least_s), key=lambda s: -s.seconds)

    def seconds_on_files_of(self, site: Site) -> float:
        return sum(other.seconds for other in self.sites.values() if other.files & site.files)

    def library(self, site: Site, handle: ast.AST) -> str:
        """netCDF4 is compiled, so the trace has no frame of it."""
        known = ("h5py", "xarray", "pandas", "tables")
        return site.wrapper if site.wrapper in known else self.handles.library(handle)

    def _node_at(self, frame: Frame, use: Use | None) -> ast.AST | None:
        source = self.program.sources.get(frame.file)
        if source is None:
            return None
        placed = [node for node in source.nodes if isinstance(node, (ast.expr, ast.stmt)) and node.lineno <= frame.line]
        if not frame.end_line:
            return guessed([node for node in placed if frame.line <= (node.end_lineno or 0)], use)
        ending = [node for node in placed if (node.end_lineno, node.end_col_offset) == (frame.end_line, frame.end_column)]
        exact = [node for node in ending if (node.lineno, node.col_offset) == (frame.line, frame.column)]
        # The place of a method's call starts at the method's name, if that is on a later line than the object.
        found = exact or [node for node in ending if isinstance(node, (ast.Call, ast.Attribute))]
        return found[-1] if found else None


def guessed(on_line: list[ast.expr | ast.stmt], use: Use | None) -> ast.AST | None:
    """Before Python 3.11 a frame has no columns. A line serves if only one of its expressions fits the calls."""
    calls = [node for node in on_line if isinstance(node, ast.Call)]
    if use is None:
        return calls[-1] if calls else None
    subscripts = [node for node in on_line if isinstance(node, ast.Subscript) and not is_text(index_of(node))]
    stores = [node for node in subscripts if isinstance(node.ctx, ast.Store)]
    sliced = [node for node in subscripts if any(map(is_range, index_parts(node)))]
    fitting: list[list[ast.AST]] = [list(calls)]
    if use.writes:
        fitting.insert(0, list(stores))
    elif use.reads:
        fitting[:0] = [list(sliced), list(subscripts)]
    return next((nodes[0] for nodes in fitting if len(nodes) == 1), None)


def iterated(node: ast.AST) -> list[ast.expr]:
    """What a site loops over. Python 3.11 names the whole loop, and later releases its iterable."""
    if isinstance(node, ast.For):
        return inside_iterators(node.iter)
    if isinstance(node, COMPREHENSIONS):
        return [each for loop in node.generators for each in inside_iterators(loop.iter)]
    if isinstance(node, ast.Call) and identifier(node.func) in CONSUMERS and len(node.args) == 1:
        return inside_iterators(node.args[0]) if isinstance(node.func, ast.Name) else []
    is_iterable = isinstance(node, ast.expr) and getattr(parent(node), "iter", None) is node
    return inside_iterators(node) if isinstance(node, ast.expr) and is_iterable else []


def inside_iterators(iterable: ast.expr) -> list[ast.expr]:
    if isinstance(iterable, ast.Call) and identifier(iterable.func) in ("enumerate", "zip", "iter"):
        return [each for argument in iterable.args for each in inside_iterators(argument)]
    return [iterable]


def is_editable(node: ast.AST, directory: str) -> bool:
    """patch -p1 cannot leave the program's directory, and does not follow a link."""
    path = source_of(node).path
    return path.startswith(directory + os.sep) and os.path.realpath(path) == path and "-packages/" not in path
