"""The user's files together: what their names mean, and which code can run when.

Functions are matched by their names alone. That finds more calls than there are, which errs on the side of no patch.
"""

from __future__ import annotations

import ast
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator

from .source import COMPREHENSIONS, FUNCTIONS, LOOPS, Source, ancestors, function_of, identifier, parent, source_of, start

MOST_FILES, MOST_BYTES = 300, 8 << 20
# These run where the source names their class. Python can call any other special method implicitly.
NAMED_BY_CLASS = ("__init__", "__new__", "__post_init__", "__enter__", "__exit__", "__del__")


class Refused(Exception):
    """An edit cannot be shown to be right. The text says why, as a clause."""


class Program:
    def __init__(self, paths: Iterable[str], directory: str, texts: dict[str, str]) -> None:
        """texts has the sources that are not on disk."""
        self.directory, self.texts = directory, texts
        self.sources: dict[str, Source] = {}
        # By the importing file and the imported one: what stands after "from" in an import from it.
        self.module_names: dict[tuple[str, str], str] = {}
        self.aliases: dict[Source, dict[str, str]] = {}
        waiting = sorted(set(paths))
        self.roots = sorted({directory, *map(os.path.dirname, waiting)})
        while waiting:
            waiting += self._load(waiting.pop())
        self.nodes = [node for source in self.sources.values() for node in source.nodes]
        self.calls = [node for node in self.nodes if isinstance(node, ast.Call)]
        self.definitions: dict[str, list[ast.AST]] = defaultdict(list)
        self.mentions: dict[str, list[ast.AST]] = defaultdict(list)
        for node in self.nodes:
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                self.definitions[name_in_calls(node)].append(node)
            elif identifier(node):
                self.mentions[self.own_name(node)].append(node)

    def _load(self, path: str) -> list[str]:
        """Returns the user's files that this one imports."""
        if path in self.sources:
            return []
        if len(self.sources) == MOST_FILES or len(content := self._content(path)) > MOST_BYTES:
            raise Refused(f"the program has over {MOST_FILES} files, or one of over {MOST_BYTES >> 20} MiB")
        source = self.sources[path] = Source(path, content)
        aliases = self.aliases[source] = {}
        modules = []
        for node in source.nodes:
            if isinstance(node, ast.Import):
                aliases.update({alias.asname: alias.name for alias in node.names if alias.asname})
                modules += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                package = "." * node.level + (node.module or "")
                members = {alias.asname or alias.name: package + "." * bool(node.module) + alias.name for alias in node.names}
                aliases.update(members)
                modules += [package, *members.values()]
        found = {file: module for module in modules for file in self._files_of(module, path)}
        self.module_names.update({(path, file): module for file, module in found.items()})
        return list(found)

    def _content(self, path: str) -> bytes:
        if path in self.texts:
            return self.texts[path].encode()
        with open(path, "rb") as file:
            return file.read(MOST_BYTES + 1)

    def _files_of(self, module: str, importer: str) -> list[str]:
        name = module.lstrip(".")
        level = len(module) - len(name)
        roots = [os.path.join(os.path.dirname(importer), *[".."] * (level - 1))] if level else self.roots
        stems = [os.path.normpath(os.path.join(root, *name.split("."))) for root in roots]
        return [stem + ending for stem in stems for ending in (".py", "/__init__.py") if os.path.isfile(stem + ending)]

    def place(self, node: ast.AST) -> str:
        return f"{os.path.relpath(source_of(node).path, self.directory)}:{vars(node)['lineno']}"

    def dotted(self, node: ast.AST) -> str:
        """The full name of what was imported, such as h5py.File for h5.File."""
        if isinstance(node, ast.Attribute):
            return f"{self.dotted(node.value)}.{node.attr}"
        return self.aliases[source_of(node)].get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def own_name(self, node: ast.AST) -> str:
        """The last word of a name, as it was before any "import as"."""
        return self.dotted(node).rpartition(".")[2]

    def has_word(self, *words: str) -> bool:
        """Whether a name, a keyword or an import contains one of the words."""
        names = {getattr(node, field, None) for node in self.nodes for field in ("id", "attr", "arg", "name", "module")}
        return any(word in name for name in names if isinstance(name, str) for word in words)

    def callees(self, call: ast.Call) -> list[ast.AST]:
        return self.definitions.get(self.own_name(call.func), [])

    def during(self, statement: ast.AST) -> list[ast.AST]:
        """All nodes that may run while a statement does."""
        waiting = [statement, *(node for node in self.nodes if self._runs_implicitly(node))]
        seen: dict[ast.AST, None] = {}
        while waiting:
            node = waiting.pop()
            if node not in seen:
                seen[node] = None
                waiting += ast.iter_child_nodes(node)
                waiting += self.definitions.get(self.own_name(node), []) if identifier(node) else []
        return list(seen)

    def _runs_implicitly(self, node: ast.AST) -> bool:
        """Code that a loop can run without naming it: a generator that was made before, a callback, a special method."""
        if isinstance(node, (ast.Lambda, ast.GeneratorExp)):
            consumer = parent(node)
            return not isinstance(consumer, ast.Call) or identifier(consumer.func) not in ("sum", "min", "max", "list", "any", "all")
        if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            return False
        is_special = node.name.startswith("__") and node.name.endswith("__") and node.name not in NAMED_BY_CLASS
        is_passed = any(getattr(parent(mention), "func", None) is not mention for mention in self.mentions.get(node.name, []))
        return is_special or is_passed or any(yields(node)) and not is_context_manager(node)

    def _with_callers(self, node: ast.AST) -> set[ast.AST]:
        """A node, and all places from which its function can be reached."""
        found, waiting = set(), [node]
        while waiting:
            node = waiting.pop()
            if node not in found:
                found.add(node)
                waiting += self.mentions.get(name_in_calls(function_of(node)), [])
        return found

    def can_follow(self, first: ast.AST, second: ast.AST) -> bool:
        """Whether second may run after first has."""
        firsts, seconds = self._with_callers(first), self._with_callers(second)
        if any(self._runs_implicitly(function_of(node)) for node in seconds):
            return True
        for a, b in ((a, b) for a in firsts for b in seconds):
            if function_of(a) is function_of(b):
                if follows_in_function(a, b):
                    return True
            elif isinstance(function_of(a), ast.Module) and isinstance(function_of(b), ast.Module):
                return True
        # Nothing is known of when a function runs that only a library calls.
        return not any(isinstance(function_of(node), ast.Module) for node in firsts)


def name_in_calls(function: ast.AST) -> str:
    """The name by which code reaches a function: that of its class for a special method. A lambda has none."""
    name: str = getattr(function, "name", "")
    owner = parent(function)
    return owner.name if isinstance(owner, ast.ClassDef) and name.startswith("__") and name.endswith("__") else name


def yields(node: ast.AST) -> Iterator[ast.AST]:
    """The places at which a function or a statement hands control to other code."""
    own = node if isinstance(node, FUNCTIONS) else function_of(node)
    kinds = (ast.Yield, ast.YieldFrom, ast.Await)
    return (inner for inner in ast.walk(node) if isinstance(inner, kinds) and function_of(inner) is own)


def is_context_manager(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return any(identifier(decorator) == "contextmanager" for decorator in function.decorator_list)


def follows_in_function(first: ast.AST, second: ast.AST) -> bool:
    above_first, above_second = [first, *ancestors(first)], [second, *ancestors(second)]
    common = next(node for node in above_first if node in above_second)
    for node in above_first[above_first.index(common) : above_first.index(function_of(first))]:
        if isinstance(node, LOOPS + COMPREHENSIONS):
            return True
    if common in (first, second):
        return first is not second
    a, b = above_first[above_first.index(common) - 1], above_second[above_second.index(common) - 1]
    if isinstance(common, (ast.If, ast.IfExp)) and common.test not in (a, b):
        body = common.body if isinstance(common, ast.If) else [common.body]
        if (a in body) != (b in body):
            return False
    return not (isinstance(a, ast.stmt) and isinstance(b, ast.stmt) and start(b) < start(a))
