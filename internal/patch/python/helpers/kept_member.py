"""Keeps the members of h5py's groups open."""

from __future__ import annotations

from typing import Any

import h5py


def kept_member(group: Any, name: Any, limit: int = 100) -> Any:
    """Gives group[name], which stays open with its chunk cache for as long as the group does."""
    if not isinstance(group, h5py.Group):
        return group[name]
    members = vars(group).setdefault("kept_members", {})
    if name not in members and len(members) < limit:
        members[name] = group[name]
    return members[name] if name in members else group[name]
