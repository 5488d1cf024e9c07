"""Applies edits to the text of the user's files."""

from __future__ import annotations

import ast
import re
import string
from collections import defaultdict

from .edit import Change, Edit, Scope
from .helper import Helper, first_line
from .program import Program, Refused
from .source import Source, ancestors, parent, source_of

# The order of what is put at the start of a line, before any change of an expression.
HELPERS_FIRST, SCOPES_NEXT = -(1 << 60), -(1 << 50)


def applied(edits: list[Edit], program: Program) -> dict[str, bytes]:
    """Returns the new content of each file that changes."""
    changes = list(dict.fromkeys(change for edit in edits for change in edit.changes))
    scopes = list({(s.statement, s.helper, source_of(s.owner)): s for edit in edits for s in edit.scopes}.values())
    helpers, added = insert_helpers(changes, scopes)
    by_source: dict[Source, list[tuple[int, int, int, str]]] = defaultdict(list)
    for change in changes:
        source = source_of(change.node)
        names = helpers[source, change.helper].names if change.helper else {}
        by_source[source].append((change.first, change.order, change.last, string.Template(change.text).substitute(names)))
    for change in added + opened_scopes(scopes, helpers, program):
        by_source[source_of(change.node)].append((change.first, change.order, change.last, change.text))
    return {source.path: spliced(source, pieces) for source, pieces in by_source.items()}


def spliced(source: Source, pieces: list[tuple[int, int, int, str]]) -> bytes:
    text, at = "", 0
    for first, _, last, new in sorted(pieces, key=lambda piece: piece[:3]):
        if first < at:
            raise Refused("two edits change the same text")
        text, at = text + source.text[at:first] + new, last
    content = (text + source.text[at:]).encode(source.encoding)
    if source.text.encode(source.encoding) != source.content:
        raise Refused("its encoding has several ways to write one character")
    compile(content, source.path, "exec", dont_inherit=True)
    return content


def top_statement(node: ast.AST) -> ast.stmt:
    top = next(above for above in (node, *ancestors(node)) if isinstance(parent(above), ast.Module))
    assert isinstance(top, ast.stmt)
    return top


def place_above(statement: ast.stmt) -> int:
    """The line before which new code goes, so that a comment stays with its statement."""
    source, line = source_of(statement), first_line(statement)
    earlier = [above.end_lineno or 0 for above in source.tree.body if above.lineno < line]
    while earlier and line - 1 > earlier[-1] and source.lines[line - 2].startswith("#"):
        line -= 1
    return line


def insert_helpers(changes: list[Change], scopes: list[Scope]) -> tuple[dict[tuple[Source, str], Helper], list[Change]]:
    users: dict[Source, list[tuple[str, ast.AST]]] = defaultdict(list)
    wanted: dict[tuple[Source, str], set[str]] = defaultdict(set)
    for change in (change for change in changes if change.helper):
        users[source_of(change.node)].append((change.helper, change.node))
        wanted[source_of(change.node), change.helper].update(re.findall(r"\$\{?(\w+)", change.text))
    for scope in scopes:
        wanted[source_of(scope.owner), scope.helper].add(scope.name)
    for scope in (scope for scope in scopes if source_of(scope.statement) is source_of(scope.owner)):
        users[source_of(scope.owner)].append((scope.helper, scope.statement))
    helpers, added = {}, []
    for source, used in users.items():
        top = min((top_statement(node) for _, node in used), key=first_line)
        line, taken = place_above(top), set(re.findall(r"\w+", " ".join(words_of(source))))
        own = {name: Helper(name, wanted[source, name], source, line, taken) for name in dict(used)}
        helpers.update({(source, name): helper for name, helper in own.items()})
        imports = sorted({statement for helper in own.values() for statement in helper.imports})
        earlier = [node for node in source.tree.body if isinstance(node, (ast.Import, ast.ImportFrom)) and node.lineno < line]
        at = source.starts[min(earlier[-1].end_lineno or 0, line - 1) if earlier else line - 1]
        added.append(Change(top, at, at, "".join(statement + source.newline for statement in imports), order=HELPERS_FIRST))
        bodies = "".join(helper.body + 2 * source.newline for helper in own.values() if helper.body)
        is_apart = not bodies or line == 1 and not imports or line > 1 and not source.lines[line - 2].strip()
        at = source.starts[line - 1]
        added.append(Change(top, at, at, 2 * source.newline * (not is_apart) + bodies, order=HELPERS_FIRST + 1))
    return helpers, added


def words_of(source: Source) -> list[str]:
    """The names that a file uses for itself. Those of attributes cannot collide with a new one."""
    fields = (
        getattr(node, name, None) for node in source.nodes if not isinstance(node, ast.keyword) for name in ("id", "arg", "name", "asname")
    )
    return [word for word in fields if isinstance(word, str)]


def opened_scopes(scopes: list[Scope], helpers: dict[tuple[Source, str], Helper], program: Program) -> list[Change]:
    contexts: dict[ast.stmt, list[str]] = defaultdict(list)
    imports: dict[ast.stmt, list[str]] = defaultdict(list)
    for scope in sorted(scopes, key=lambda scope: scope.depth):
        source, owner = source_of(scope.statement), source_of(scope.owner)
        name = helpers[owner, scope.helper].names[scope.name]
        if source is not owner:
            if name in words_of(source):
                raise Refused(f"the name {name} is taken")
            imports[scope.statement].append(f"from {program.module_names[source.path, owner.path]} import {name}")
        contexts[scope.statement].append(name + "()")
    changes = []
    for statement, calls in contexts.items():
        source, indentation = source_of(statement), source_of(statement).indentation(statement.lineno)
        outer = sum(above in contexts for above in ancestors(statement))
        lines = [*imports[statement], f"with {', '.join(calls)}:"]
        at = source.starts[statement.lineno - 1] + len(indentation)
        head = "".join(line + source.newline + indentation + source.indent_step * outer for line in lines)
        changes.append(Change(statement, at, at, head + source.indent_step, order=SCOPES_NEXT + outer))
        for line in lines_to_indent(statement):
            at = source.starts[line - 1] + min(len(indentation), len(source.indentation(line)))
            changes.append(Change(statement, at, at, source.indent_step, order=SCOPES_NEXT + outer))
    return changes


def lines_to_indent(statement: ast.stmt) -> list[int]:
    """The lines of a statement, without the first, the empty ones, and those inside a string."""
    strings = [node for node in ast.walk(statement) if isinstance(node, (ast.Constant, ast.JoinedStr))]
    in_strings = {line for node in strings for line in range(node.lineno + 1, (node.end_lineno or 0) + 1)}
    lines = range(statement.lineno + 1, (statement.end_lineno or 0) + 1)
    return [line for line in lines if line not in in_strings and source_of(statement).lines[line - 1].strip()]
