"""Finds the loop during which writes may be held back, and checks that nothing can notice them missing."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TypeVar

from .handles import bound_name, passed
from .program import Program, Refused, yields
from .sites import Recorded, Site, is_editable
from .source import COMPREHENSIONS, LOOPS, ancestors, argument, constant, end, function_of, identifier, source_of, start, statement_of

Found = TypeVar("Found")

LATE_DATA = "data reach the disk later, so a crash loses more of them"
LEAST_CALLS = 8

# With these a program waits for other processes, signals them, or handles its files without HDF5.
OUTSIDE_PREFIXES = (
    "subprocess.",
    "shutil.",
    "multiprocessing.",
    "socket.",
    "signal.",
    "os.system",
    "os.popen",
    "os.exec",
    "os.spawn",
    "os.fork",
    "os._exit",
    "os.kill",
    "os.abort",
    "os.chdir",
    "os.remove",
    "os.rename",
    "os.replace",
    "os.path.getsize",
    "os.path.getmtime",
)
OUTSIDE_NAMES = (
    "sleep",
    "input",
    "eval",
    "exec",
    "put",
    "send",
    "recv",
    "submit",
    "wait",
    "acquire",
    "release",
    "notify",
    "set",
    "start",
    "imap",
    "starmap",
    "apply_async",
    "stat",
    "unlink",
    "touch",
    "write_text",
    "write_bytes",
    "commit",
)
CONCURRENT_WORDS = ("swmr", "threading", "ThreadPool", "mpi4py", "asyncio", "FileLock", "fcntl")


def reaches_outside(call: ast.Call, program: Program) -> bool:
    name = program.dotted(call.func)
    if name == "open":
        mode = argument(call, "mode", 1)
        return mode is not None and constant(mode) not in ("r", "rb", "rt")
    is_pool = isinstance(call.func, ast.Attribute) and call.func.attr == "map" and program.has_word("Pool")
    return name != "set" and (name.startswith(OUTSIDE_PREFIXES) or identifier(call.func) in OUTSIDE_NAMES or is_pool)


def check_no_concurrency(recorded: Recorded) -> None:
    for word in CONCURRENT_WORDS:
        if recorded.program.has_word(word):
            raise Refused(f"the program uses {word}, so others may use the file meanwhile")


def check_no_live_reading(recorded: Recorded, *more_signs: str) -> None:
    if recorded.program.has_word("swmr", "refresh", *more_signs):
        raise Refused("the program follows a file that is being written")


def loops_around(stack: list[ast.AST]) -> list[ast.stmt]:
    """The statements that repeat the first node of a stack, the outermost first."""
    loops = []
    for node in stack:
        for above in ancestors(node):
            if above is function_of(node):
                break
            if isinstance(above, LOOPS + COMPREHENSIONS) and not isinstance(above, ast.GeneratorExp):
                loops.append(statement_of(above))
    return list(dict.fromkeys(reversed(loops)))


def check_loop(loop: ast.stmt, site: Site, recorded: Recorded) -> None:
    program, source, owner = recorded.program, source_of(loop), source_of(site.node)
    before = source.text[source.starts[loop.lineno - 1] : start(loop)]
    after = source.text[end(loop) : source.starts[loop.end_lineno or 0]]
    if before.strip() or after.lstrip().startswith(";") or not is_editable(loop, program.directory):
        raise Refused(f"its loop, at {program.place(loop)}, cannot be put into a with statement")
    if source is not owner and (source.path, owner.path) not in program.module_names:
        raise Refused(f"its loop, at {program.place(loop)}, is in a file that does not import this one")
    for pause in yields(loop):
        raise Refused(f"its loop hands over to other code at {program.place(pause)}")
    for node in program.during(loop):
        if isinstance(node, ast.Call) and reaches_outside(node, program):
            raise Refused(f"{identifier(node.func)}() at {program.place(node)} may let others look at the file during the loop")


def in_safe_loops(site: Site, recorded: Recorded, check: Callable[[ast.stmt], Found]) -> dict[ast.stmt, Found]:
    """Returns the outermost loop of each stack that passes a check, with what the check has found."""
    check_no_concurrency(recorded)
    found, refusal = {}, Refused("no loop of the program's own repeats it")
    for loops in dict.fromkeys(tuple(loops_around(stack)) for stack in site.stacks):
        for loop in loops:
            try:
                check_loop(loop, site, recorded)
                found[loop] = check(loop)
                break
            except Refused as why:
                refusal = why
    if not found:
        raise refusal
    return found


def uses_of_file(during: list[ast.AST], origins: set[ast.Call], recorded: Recorded) -> list[ast.expr]:
    return [node for node in during if isinstance(node, ast.expr) and recorded.handles.origins(node) & origins]


def other_use(use: ast.AST, recorded: Recorded) -> Refused:
    return Refused(f"the loop uses the file in another way too, at {recorded.program.place(use)}")


def is_loop_invariant(value: ast.AST, during: list[ast.AST], recorded: Recorded, depth: int = 0) -> bool:
    """Whether an expression has one value all through a loop."""
    if isinstance(value, ast.Constant) or value not in during:
        return True
    if not isinstance(value, (ast.Name, ast.Attribute)):
        parts = [child for child in ast.iter_child_nodes(value) if isinstance(child, ast.expr)]
        return not isinstance(value, ast.Call) and all(is_loop_invariant(part, during, recorded, depth) for part in parts)
    key = recorded.handles.key(value)
    if (
        isinstance(value, ast.Attribute)
        and identifier(value.value) != "self"
        and not is_loop_invariant(value.value, during, recorded, depth)
    ):
        return False
    for node in during:
        is_stored = bound_name(node) or isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if not is_stored or recorded.handles.key(node) != key:
            continue
        function = function_of(node)
        calls = [call for call in during if isinstance(call, ast.Call) and function in recorded.program.callees(call)]
        given = [arg for call in calls for name, arg in passed(call, function) if name == bound_name(node)]
        if not isinstance(node, ast.arg) or len(given) > 1 or depth > 8:
            return False
        if not all(is_loop_invariant(arg, during, recorded, depth + 1) for arg in given):
            return False
    return True
