"""Keeps the values of PyTables' arrays and tables."""

from __future__ import annotations

import weakref
from typing import Any

import tables

_in_memory: dict[int, Any] = {}


class InMemory:
    """The values of a node. As in a read, each index gives an array of its own."""

    def __init__(self, values: Any) -> None:
        self.values = values

    def __getitem__(self, index: Any) -> Any:
        values = self.values[index]
        return values if values.base is None else values.copy()


def in_memory(node: Any, limit: int = 256 * 2**20) -> Any:
    """Reads a node once, if it cannot change and fits beside the others that are open."""
    if id(node) not in _in_memory and isinstance(node, (tables.Array, tables.Table)):
        used = sum(kept.values.nbytes for kept in list(_in_memory.values()) if kept)
        fits = (
            node._v_file.mode == "r" and node.flavor == "numpy" and node.shape and used + node.size_in_memory <= limit
        )
        _in_memory[id(node)] = InMemory(node.read()) if fits else None
        weakref.finalize(node, _in_memory.pop, id(node), None)
    return _in_memory.get(id(node)) or node
