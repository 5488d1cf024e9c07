"""Which expressions may stand for an open file or a part of it, and which call has opened that file.

An expression that may be either data or a handle counts as a handle.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator

from .program import Program
from .source import FUNCTIONS, ancestors, argument, constant, function_of, hides_arguments, identifier, index_parts, is_range, parent

# The library of each function that opens a file, and its mode by default.
OPENERS = {
    "h5py.File": ("h5py", "r"),
    "netCDF4.Dataset": ("netCDF4", "r"),
    "tables.open_file": ("tables", "r"),
    "pandas.HDFStore": ("pandas", "a"),
    "xarray.open_dataset": ("xarray", "r"),
    "xarray.open_dataarray": ("xarray", "r"),
    "xarray.open_mfdataset": ("xarray", "r"),
}
PLAIN_ATTRIBUTES = ("attrs", "shape", "dtype", "ndim", "size", "nbytes", "name", "filename", "chunks", "maxshape", "nrows")
PLAIN_FUNCTIONS = ("len", "print", "range", "isinstance", "str", "int", "float", "sum", "min", "max")
CONTAINER_METHODS = ("append", "add", "extend", "insert", "update", "setdefault")


class Handles:
    def __init__(self, program: Program, reads: set[ast.AST]) -> None:
        """reads are the expressions that the trace has shown to give data."""
        self.program, self.reads = program, reads
        self.openers = [call for call in program.calls if program.dotted(call.func) in OPENERS]
        self.held: dict[object, set[ast.Call]] = defaultdict(set)
        self.locals = {(function_of(node), bound_name(node)) for node in program.nodes if bound_name(node)}
        self.locals -= {(function_of(node), name) for node in program.nodes for name in outer_names(node)}
        flows = [flow for node in program.nodes for flow in self._flows(node)]
        is_growing = True
        while is_growing:
            is_growing = False
            for key, value in flows:
                new = self.origins(value) - self.held[key]
                self.held[key] |= new
                is_growing |= bool(new)

    def library(self, node: ast.AST) -> str:
        """The one library that may have opened an expression's file, or ""."""
        names = {OPENERS[self.program.dotted(opener.func)][0] for opener in self.origins(node)}
        return names.pop() if len(names) == 1 else ""

    def mode(self, opener: ast.Call) -> object:
        """None if the source does not tell."""
        library, usual = OPENERS[self.program.dotted(opener.func)]
        given = argument(opener, "mode", None if library == "xarray" else 1)
        return None if hides_arguments(opener) and given is None else usual if given is None else constant(given)

    def origins(self, node: ast.AST) -> set[ast.Call]:
        if node in self.reads:
            return set()
        if isinstance(node, ast.Name):
            return set(self.held[self.key(node)])
        if isinstance(node, ast.Attribute):
            return set() if node.attr in PLAIN_ATTRIBUTES else self.origins(node.value) | self.held[node.attr]
        if isinstance(node, ast.Subscript):
            origins = self.origins(node.value)
            gives_data = any(map(is_range, index_parts(node))) and not any(map(self._is_lazy, origins))
            return set() if gives_data else origins
        if isinstance(node, ast.Call):
            return self._origins_of_call(node)
        if isinstance(node, (ast.BinOp, ast.UnaryOp, ast.Compare, ast.JoinedStr)):
            return set()
        return {opener for child in ast.iter_child_nodes(node) for opener in self.origins(child)}

    def _is_lazy(self, opener: ast.Call) -> bool:
        return OPENERS[self.program.dotted(opener.func)][0] == "xarray"

    def _origins_of_call(self, call: ast.Call) -> set[ast.Call]:
        name = self.program.dotted(call.func)
        if name in OPENERS:
            return {call}
        if callees := self.program.callees(call):
            return {opener for function in callees for opener in self.held[function]}
        if name in PLAIN_FUNCTIONS or name.startswith("numpy."):
            return set()
        return {opener for child in ast.iter_child_nodes(call) for opener in self.origins(child)}

    def key(self, node: ast.AST) -> object:
        """What a name is stored under. Attributes and global names share one space, since a module's are both."""
        if isinstance(node, ast.Attribute):
            return node.attr
        name = bound_name(node) or identifier(node)
        for above in ancestors(node):
            # Programs use one name for several files, one after the other.
            if isinstance(above, ast.With) and only_binding(above, name):
                return above, name
            if isinstance(above, FUNCTIONS) and (above, name) in self.locals:
                return above, name
        return self.program.own_name(node)

    def _targets(self, target: ast.AST) -> Iterator[object]:
        if isinstance(target, (ast.Name, ast.Attribute)):
            yield self.key(target)
        elif isinstance(target, (ast.Subscript, ast.Starred)):
            yield from self._targets(target.value)
        else:
            for element in getattr(target, "elts", []):
                yield from self._targets(element)

    def _flows(self, node: ast.AST) -> Iterator[tuple[object, ast.AST]]:
        """The keys that a node stores a value under, each with that value."""
        pairs: list[tuple[ast.AST, ast.AST]] = []
        if isinstance(node, ast.Assign):
            pairs = [pair for target in node.targets for pair in paired(target, node.value)]
        elif isinstance(node, (ast.AnnAssign, ast.NamedExpr)) and node.value:
            pairs = [(node.target, node.value)]
        elif isinstance(node, (ast.For, ast.comprehension)):
            pairs = [(node.target, node.iter)]
        elif isinstance(node, ast.withitem) and node.optional_vars:
            pairs = [(node.optional_vars, node.context_expr)]
            if isinstance(node.optional_vars, ast.Name):
                yield self._outer_key(node.optional_vars), node.context_expr
        elif isinstance(node, (ast.Return, ast.Yield)) and node.value:
            function = function_of(node)
            yield from ((key, node.value) for key in (function, getattr(function, "name", function)))
        elif isinstance(node, ast.Call):
            for function in self.program.callees(node):
                yield from (((function, name), value) for name, value in passed(node, function))
            if isinstance(node.func, ast.Attribute) and node.func.attr in CONTAINER_METHODS:
                pairs = [(node.func.value, value) for value in node.args]
            for callback in (value for value in node.args if identifier(value)):
                for function in self.program.definitions.get(self.program.own_name(callback), []):
                    yield from (((function, name), value) for name in parameters(function) for value in node.args)
        for target, value in pairs:
            yield from ((key, value) for key in self._targets(target))

    def _outer_key(self, name: ast.Name) -> object:
        function = function_of(name)
        return (function, name.id) if (function, name.id) in self.locals and isinstance(function, FUNCTIONS) else name.id


def bound_name(node: ast.AST) -> str:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return node.id
    return node.arg if isinstance(node, ast.arg) else ""


def outer_names(node: ast.AST) -> list[str]:
    return node.names if isinstance(node, (ast.Global, ast.Nonlocal)) else []


def only_binding(statement: ast.With, name: str) -> bool:
    """Whether a with statement binds a name, and nothing inside it does so again."""
    is_bound = any(item.optional_vars and bound_name(item.optional_vars) == name for item in statement.items)
    return is_bound and sum(bound_name(node) == name for node in ast.walk(statement)) == 1


def paired(target: ast.AST, value: ast.AST) -> list[tuple[ast.AST, ast.AST]]:
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
        return [(target.elts[i], element) for i, element in enumerate(value.elts)]
    return [(target, value)]


def parameters(function: ast.AST) -> list[str]:
    return [node.arg for node in ast.iter_child_nodes(vars(function)["args"]) if isinstance(node, ast.arg)]


def passed(call: ast.Call, function: ast.AST) -> list[tuple[str, ast.AST]]:
    """The parameters of a function with the arguments that a call may give them."""
    names, signature = parameters(function), vars(function)["args"]
    positional = [node.arg for node in signature.posonlyargs + signature.args]
    is_static = any(identifier(decorator) == "staticmethod" for decorator in vars(function)["decorator_list"])
    if isinstance(parent(function), ast.ClassDef) and not is_static:
        positional = positional[1:]
    if hides_arguments(call) or len(call.args) > len(positional) or signature.kwarg:
        return [(name, value) for name in names for value in [*call.args, *call.keywords]]
    by_position: list[tuple[str, ast.AST]] = [(positional[i], value) for i, value in enumerate(call.args)]
    return by_position + [(keyword.arg or "", keyword.value) for keyword in call.keywords]
