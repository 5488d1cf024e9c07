"""Rewords a program in the working directory, without its comments and the cure that it has under --fixed.

    python3 reword.py PROGRAM FORM

FORM is plain, renamed, function, method, comprehension, closed or module.
"""

from __future__ import annotations

import ast
import builtins
import sys
from pathlib import Path


class WithoutCure(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(False) if node.id == "fixed" else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        return ast.Constant(False) if getattr(node.left, "value", None) == "--fixed" else self.generic_visit(node)

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        return node.orelse if isinstance(node.test, ast.Constant) else node

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        self.generic_visit(node)
        return node.orelse if isinstance(node.test, ast.Constant) else [node]

    def visit_Module(self, node: ast.Module) -> ast.AST:
        node.body = node.body[bool(ast.get_docstring(node)) :]
        return self.generic_visit(node)


def functions(tree: ast.AST) -> list[ast.FunctionDef]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]


def stored(nodes: list[ast.stmt] | list[ast.expr]) -> set[str]:
    inner = [each for node in nodes for each in ast.walk(node)]
    return {node.id for node in inner if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def rename(tree: ast.Module) -> None:
    own = stored(tree.body) | {function.name for function in functions(tree)}
    own |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    names = {name: f"item_{i}" for i, name in enumerate(sorted(own - set(dir(builtins))))}
    for node in ast.walk(tree):
        field = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name"}.get(type(node))
        if field:
            setattr(node, field, names.get(getattr(node, field), getattr(node, field)))


def blocks(tree: ast.AST) -> list[list[ast.stmt]]:
    return [
        block
        for node in ast.walk(tree)
        for block in (getattr(node, "body", None), getattr(node, "orelse", None))
        if isinstance(block, list)
    ]


def extract_bodies(tree: ast.Module, form: str) -> None:
    """Moves the body of each loop into a function or a method, which gets and returns the variables that it uses."""
    for function in functions(tree):
        known = (
            stored(function.body)
            | {node.arg for node in function.args.args}
            | {inner.name for inner in functions(function)[1:]}
        )
        loops = [node for node in ast.walk(function) if isinstance(node, ast.For) and function.name != "make"]
        for loop in [
            each for each in loops if not any(each is not other and each in ast.walk(other) for other in loops)
        ]:
            outside = stored(
                [node for node in ast.walk(function) if isinstance(node, ast.Assign) and node not in ast.walk(loop)]
            )
            changed = sorted(stored(loop.body) & outside)
            used = {node.id for statement in loop.body for node in ast.walk(statement) if isinstance(node, ast.Name)}
            given = ", ".join(sorted(used & known - (stored(loop.body) - set(changed))))
            name = f"step_{loop.lineno}"
            head = (
                f"class Worker_{loop.lineno}:\n def {name}(self, {given}): pass"
                if form == "method"
                else f"def {name}({given}): pass"
            )
            definition = ast.parse(head).body[0]
            functions(definition)[0].body = loop.body + ast.parse(f"return [{', '.join(changed)}]").body * bool(changed)
            tree.body.insert(
                next(i for i, node in enumerate(tree.body) if isinstance(node, ast.FunctionDef)), definition
            )
            call = f"Worker_{loop.lineno}()." * (form == "method") + f"{name}({given})"
            loop.body = ast.parse(f"[{', '.join(changed)}] = " * bool(changed) + call).body
            if form == "comprehension" and not changed:
                block = next(block for block in blocks(function) if loop in block)
                block[block.index(loop)] = ast.parse(
                    f"[{call} for {ast.unparse(loop.target)} in {ast.unparse(loop.iter)}]"
                ).body[0]


def close_by_hand(tree: ast.Module) -> None:
    for block in reversed(blocks(tree)):
        for node in [node for node in block if isinstance(node, ast.With) and "Pool" not in ast.unparse(node.items[0])]:
            names = [ast.unparse(item.optional_vars or item) for item in node.items]
            opens = [
                ast.parse(f"{names[i]} = {ast.unparse(item.context_expr)}").body[0] for i, item in enumerate(node.items)
            ]
            closes = [ast.parse(f"{name}.close()").body[0] for name in names]
            if isinstance(node.body[-1], ast.Return) and node.body[-1].value:
                node.body[-1] = ast.parse(f"result = {ast.unparse(node.body[-1].value)}").body[0]
                closes += ast.parse("return result").body
            block[block.index(node) : block.index(node) + 1] = opens + node.body + closes


def move_to_module(tree: ast.Module) -> None:
    """The bodies of the loops go to another file, or else all functions."""
    extract_bodies(tree, "function")
    definitions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    steps = [node for node in definitions if node.name.startswith("step_")]
    moved = [node for node in definitions if not steps or node.name not in ("main", "make")]
    shared = [node for node in tree.body if isinstance(node, (ast.Import, ast.ImportFrom, ast.Assign))]
    if moved:
        Path("storage.py").write_text(ast.unparse(ast.Module(shared + moved, [])) + "\n")
        rest = [node for node in tree.body if node not in shared + moved]
        tree.body = shared + ast.parse(f"from storage import {', '.join(node.name for node in moved)}").body + rest


def reword(path: Path, form: str) -> None:
    tree = ast.parse(ast.unparse(WithoutCure().visit(ast.parse(path.read_text()))))
    if form in ("function", "method", "comprehension"):
        extract_bodies(tree, form)
    elif form != "plain":
        {"renamed": rename, "closed": close_by_hand, "module": move_to_module}[form](tree)
    path.write_text(ast.unparse(ast.fix_missing_locations(tree)) + "\n")


if __name__ == "__main__":
    reword(Path(sys.argv[1]), sys.argv[2])
