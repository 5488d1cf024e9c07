"""One file of the user's: its text, its syntax tree, and the places of the tree's nodes in the text."""

from __future__ import annotations

import ast
import io
import re
import tokenize
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LOOPS = (ast.For, ast.AsyncFor, ast.While)


class Source:
    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.content = path, content
        self.encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0]
        self.text = content.decode(self.encoding)
        self.tree = ast.parse(content, path)
        # A form feed ends no line for Python's parser, as it does for str.splitlines.
        self.lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", self.text)
        self.starts = [0]
        for line in self.lines:
            self.starts.append(self.starts[-1] + len(line))
        ending = re.search(r"\r\n|\r|\n", self.text)
        self.newline = ending.group() if ending else "\n"
        self.nodes = list(ast.walk(self.tree))
        for node in self.nodes:
            vars(node)["source"] = self
            for child in ast.iter_child_nodes(node):
                vars(child)["parent"] = node

    def offset(self, line: int, column: int) -> int:
        """The tree counts columns in bytes of UTF-8."""
        return self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())

    def indentation(self, line: int) -> str:
        text: str = self.lines[line - 1]
        return text[: len(text) - len(text.lstrip(" \t"))]

    @property
    def indent_step(self) -> str:
        bodies: list[list[ast.stmt]] = [getattr(statement, "body", []) for statement in self.tree.body]
        steps = [self.indentation(body[0].lineno) for body in bodies if body]
        return next((step for step in steps if step), "    ")

    @property
    def quote(self) -> str:
        return "'" if self.text.count("'") > self.text.count('"') else '"'


def source_of(node: ast.AST) -> Source:
    source: Source = vars(node)["source"]
    return source


def parent(node: ast.AST) -> ast.AST:
    """A module is its own parent."""
    above: ast.AST = vars(node).get("parent", node)
    return above


def ancestors(node: ast.AST) -> Iterator[ast.AST]:
    while not isinstance(node, ast.Module):
        node = parent(node)
        yield node


def function_of(node: ast.AST) -> ast.AST:
    """The function that a node runs in, or else its module."""
    return next((above for above in ancestors(node) if isinstance(above, FUNCTIONS)), source_of(node).tree)


def statement_of(node: ast.AST) -> ast.stmt:
    return next(above for above in (node, *ancestors(node)) if isinstance(above, ast.stmt))


def start(node: ast.AST) -> int:
    return source_of(node).offset(vars(node)["lineno"], vars(node)["col_offset"])


def end(node: ast.AST) -> int:
    return source_of(node).offset(vars(node)["end_lineno"], vars(node)["end_col_offset"])


def text_of(node: ast.AST) -> str:
    return source_of(node).text[start(node) : end(node)]


def identifier(node: ast.AST) -> str:
    """The last word of a name such as self.table; "" for any other expression."""
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def index_of(subscript: ast.Subscript) -> ast.AST:
    """Python 3.8 has a node of its own around an index."""
    index: ast.AST = subscript.slice
    return vars(index)["value"] if type(index).__name__ == "Index" else index


def index_parts(subscript: ast.Subscript) -> list[ast.AST]:
    index = index_of(subscript)
    parts = index.elts if isinstance(index, ast.Tuple) else vars(index).get("dims", [index])
    return [vars(part)["value"] if type(part).__name__ == "Index" else part for part in parts]


def is_range(part: ast.AST) -> bool:
    return isinstance(part, ast.Slice) or isinstance(part, ast.Constant) and part.value is Ellipsis


def is_whole_axis(part: ast.AST) -> bool:
    return is_range(part) and not list(ast.iter_child_nodes(part))


def is_text(node: ast.AST | None) -> bool:
    return isinstance(node, ast.JoinedStr) or isinstance(node, ast.Constant) and isinstance(node.value, str)


def constant(node: ast.AST | None) -> object:
    return node.value if isinstance(node, ast.Constant) else None


def is_pure(node: ast.AST) -> bool:
    """Whether an expression can be evaluated twice."""
    calls = [inner for inner in ast.walk(node) if isinstance(inner, (ast.Call, ast.NamedExpr, ast.Await, ast.Yield))]
    return all(isinstance(call, ast.Call) and identifier(call.func) in ("len", "tuple", "int") for call in calls)


def argument(call: ast.Call, name: str, position: int | None = None) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), None)


def hides_arguments(call: ast.Call) -> bool:
    return any(keyword.arg is None for keyword in call.keywords) or any(isinstance(arg, ast.Starred) for arg in call.args)


def method_call(node: ast.AST, *names: str) -> ast.expr | None:
    """The object whose method with one of the names a node calls."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in names:
        return node.func.value
    return None
