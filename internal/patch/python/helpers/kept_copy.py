"""Keeps what xarray has opened, or pandas has read."""

from __future__ import annotations

import os
from typing import Any

_kept_last: dict[str, Any] = {}


def kept_copy(read: Any) -> Any:
    """Gives a copy of the last result of read, as long as it is called in the same way."""

    def read_once(*args: Any, **options: Any) -> Any:
        call = (os.getpid(), os.getcwd(), read, args, options)
        if _kept_last.get("call") != call:
            _kept_last.update(result=read(*args, **options), call=call, path=os.path.realpath(str(args[0])))
        return _kept_last["result"].copy(deep=True)

    return read_once


def released(path: Any) -> Any:
    """Forgets the result if it is from the file of that name."""
    if _kept_last.get("path") == os.path.realpath(str(path)):
        if hasattr(type(_kept_last["result"]), "close"):
            _kept_last["result"].close()
        _kept_last.clear()
    return path
