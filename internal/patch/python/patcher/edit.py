"""An edit, and the few changes of text that edits are made of. All other text of a file stays as it is."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, field

from .source import end, index_of, source_of, start, text_of


@dataclass(frozen=True)
class Change:
    """Replaces the text from first to last in the file of a node. $name in the text is a name that helper defines."""

    node: ast.AST
    first: int
    last: int
    text: str
    helper: str = ""
    # The order among the changes at one place.
    order: int = 0


@dataclass(frozen=True)
class Scope:
    """Puts a statement inside "with $name():". The helper lies in the file of owner. A low depth is further out."""

    statement: ast.stmt
    helper: str
    name: str
    owner: ast.AST
    depth: int


@dataclass
class Edit:
    """One cure of one site. what is an instruction in the user's names, and price a clause."""

    node: ast.AST
    what: str
    price: str
    seconds: float
    changes: list[Change] = field(default_factory=list)
    scopes: list[Scope] = field(default_factory=list)
    # The settings that it applies, and those that it makes needless.
    applies: tuple[str, ...] = ()
    outdoes: tuple[str, ...] = ()


def around(node: ast.AST, before: str, after: str, helper: str = "") -> list[Change]:
    length = end(node) - start(node)
    closing_first = -(1 << 40)
    return [
        Change(node, start(node), start(node), before, helper, -length),
        Change(node, end(node), end(node), after, helper, closing_first + length),
    ]


def wrapped(node: ast.AST, function: str, helper: str, more: str = "") -> list[Change]:
    return around(node, f"${function}(", more + ")", helper)


def replaced(node: ast.AST, text: str, helper: str = "") -> list[Change]:
    return [Change(node, start(node), end(node), text, helper)]


def quoted(node: ast.AST) -> str:
    """The text of a node, for use in a change."""
    return text_of(node).replace("$", "$$")


def brief(node: ast.AST) -> str:
    """The text of a node, for a sentence."""
    text = " ".join(text_of(node).split())
    return text if len(text) <= 40 else text[:37] + "..."


def bracket_of(subscript: ast.Subscript) -> int:
    return source_of(subscript).text.index("[", end(subscript.value))


def index_text(subscript: ast.Subscript) -> str:
    return source_of(subscript).text[bracket_of(subscript) + 1 : end(subscript) - 1].replace("$", "$$")


def lookup_as_call(subscript: ast.Subscript, function: str, helper: str) -> list[Change]:
    """Turns group[name] into function(group, name)."""
    assert not isinstance(index_of(subscript), (ast.Tuple, ast.Slice))
    opening, bracket = wrapped(subscript, function, helper)[0], bracket_of(subscript)
    inside = Change(opening.node, opening.first, opening.last, opening.text, helper, opening.order + 1)
    return [inside, Change(subscript, bracket, bracket + 1, ", "), Change(subscript, end(subscript) - 1, end(subscript), ")")]


def with_keyword(call: ast.Call, name: str, value: str, helper: str = "") -> list[Change]:
    for keyword in call.keywords:
        if keyword.arg == name:
            return replaced(keyword.value, value, helper) if text_of(keyword.value) != value else []
    source = source_of(call)
    last = max([*call.args, *(keyword.value for keyword in call.keywords)], key=end)
    # The last argument may stand in brackets of its own.
    tail = re.sub(r"#[^\r\n]*", lambda comment: " " * len(comment.group()), source.text[end(last) : end(call) - 1])
    at = end(last) + tail.rfind(")") + 1
    separator = " "
    if "\n" in tail and last.lineno > call.lineno and "#" not in source.lines[(last.end_lineno or 0) - 1]:
        separator = source.newline + source.indentation(last.lineno)
    return [Change(call, at, at, f",{separator}{name}={value}", helper)]


def without_keyword(call: ast.Call, name: str) -> list[Change]:
    text = source_of(call).text
    for keyword in call.keywords:
        if keyword.arg == name:
            found = re.compile(rf",\s*{name}\s*=\s*\Z").search(text, start(call), start(keyword.value))
            return [Change(call, found.start(), end(keyword.value), "")] if found else replaced(keyword.value, "None")
    return []
