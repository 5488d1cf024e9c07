"""Fits a helper, which is a small module in helpers/, into a file of the user's: its names, imports and style."""

from __future__ import annotations

import ast
import os
import re

from .source import Source, end, start

DIRECTORY = os.path.join(os.path.dirname(os.path.dirname(__file__)), "helpers")


class Helper:
    def __init__(self, name: str, wanted: set[str], into: Source, before: int, taken: set[str]) -> None:
        """name is a file's, and may add ":OLD=NEW" for a word of its text. It keeps what the wanted names need. The
        names that it gets are added to taken."""
        file, _, swap = name.partition(":")
        with open(os.path.join(DIRECTORY, file + ".py"), encoding="ascii") as module:
            text = module.read()
        for old, new in (pair.split("=") for pair in swap.split(",") if pair):
            text = text.replace(old, new)
        own = Source(file, needed_part(Source(file, text.encode()), wanted).encode())
        self.into, self.imports = into, []
        self.names: dict[str, str] = {}
        has = imported_modules(into, before)
        for statement in own.tree.body:
            if isinstance(statement, ast.Import):
                module_name, alias = statement.names[0].name, statement.names[0].asname or statement.names[0].name
                self.names[alias] = has.get(module_name) or free_name(alias, taken, module_name, into)
                if module_name not in has:
                    self.imports.append(f"import {module_name}" + f" as {self.names[alias]}" * (self.names[alias] != module_name))
            elif defined := defined_name(statement):
                self.names[defined] = free_name(defined, taken)
                taken.add(self.names[defined])
        first = next((statement for statement in own.tree.body if defined_name(statement)), None)
        self.body = self._restyled(without_annotations(own, first_line(first))) if first else ""

    def _restyled(self, text: str) -> str:
        text = re.sub(r"(?<![\w.])\w+", lambda word: self.names.get(word.group(), word.group()), text)
        text = re.sub(r"(?m)^(?:    )+", lambda spaces: self.into.indent_step * (len(spaces.group()) // 4), text)
        text = re.sub(r'(?<!")"(?!")', self.into.quote, text)
        return text.replace("\n", self.into.newline)


def needed_part(module: Source, wanted: set[str]) -> str:
    """The text without the definitions and imports that the wanted names can do without."""

    def name_of(statement: ast.stmt) -> str:
        is_import = isinstance(statement, ast.Import)
        return vars(statement)["names"][0].asname or vars(statement)["names"][0].name if is_import else defined_name(statement)

    needed, left = set(wanted), [statement for statement in module.tree.body if name_of(statement)]
    while reached := [statement for statement in left if name_of(statement) in needed]:
        left = [statement for statement in left if statement not in reached]
        needed |= {node.id for statement in reached for node in ast.walk(statement) if isinstance(node, ast.Name)}
    text = module.text
    for statement in reversed(left):
        text = text[: module.starts[first_line(statement) - 1]].rstrip("\n") + text[end(statement) :]
    return text


def first_line(statement: ast.stmt) -> int:
    decorators: list[ast.expr] = getattr(statement, "decorator_list", [])
    return decorators[0].lineno if decorators else statement.lineno


def defined_name(statement: ast.stmt) -> str:
    if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name):
        return statement.target.id
    return statement.name if isinstance(statement, (ast.FunctionDef, ast.ClassDef)) else ""


def imported_modules(source: Source, before: int) -> dict[str, str]:
    """The names of the modules that a file has imported at its top level before a line."""
    statements = [node for node in source.tree.body if isinstance(node, ast.Import) and node.lineno < before]
    return {alias.name: alias.asname or alias.name for node in statements for alias in node.names}


def free_name(name: str, taken: set[str], module: str = "", source: Source | None = None) -> str:
    """A module may keep a name that the file gives it elsewhere too."""
    imports = [alias for node in (source.nodes if source else []) if isinstance(node, ast.Import) for alias in node.names]
    if any((alias.name, alias.asname or alias.name) == (module, name) for alias in imports):
        return name
    while name in taken:
        name += "_"
    return name


def without_annotations(source: Source, from_line: int) -> str:
    """Annotations would need imports, and a release of Python that can parse them."""
    cuts = []
    for node in source.nodes:
        if isinstance(node, ast.arg) and node.annotation:
            has_default = source.text.startswith(" = ", end(node))
            cuts.append((start(node) + len(node.arg), end(node) + 3 * has_default, "=" * has_default))
        elif isinstance(node, ast.AnnAssign):
            cuts.append((end(node.target), end(node.annotation), ""))
        elif isinstance(node, ast.FunctionDef) and node.returns:
            cuts.append((source.text.rindex(" -> ", 0, start(node.returns)), end(node.returns), ""))
    text = source.text
    for first, last, rest in sorted(cuts, reverse=True):
        text = text[:first] + rest + text[last:]
    return re.sub(r"  # type: .*", "", text[source.starts[from_line - 1] :])
