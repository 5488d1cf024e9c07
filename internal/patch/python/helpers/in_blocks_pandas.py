"""Appends the frames of pandas in blocks."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import pandas as pd

_appenders: Any = None


class Appender:
    """Collects the frames for one table. The first decides its columns, so that one is written at once."""

    def __init__(self, target: Any, key: str, options: Any) -> None:
        self.target, self.key, self.options, self.nbytes = target, key, options, 0
        self.frames: list[Any] = []

    def write(self) -> None:
        frames, self.frames, self.nbytes = self.frames, [], 0
        if frames:
            pd.concat(frames).to_hdf(self.target, key=self.key, append=True, **self.options)


def append_later(target: Any, key: str, frame: Any, **options: Any) -> None:
    """Appends a frame to a table in a store or a file. Inside appending_in_blocks(), that may happen later."""
    appenders = {} if _appenders is None else _appenders
    appender = appenders.get((target, key))
    if appender is None or appender.options != options or not isinstance(frame, pd.DataFrame):
        if appender:
            appender.write()
        appenders[target, key] = Appender(target, key, options)
        frame.to_hdf(target, key=key, append=True, **options)
        return
    is_alike = not appender.frames or frame.dtypes.equals(appender.frames[0].dtypes)
    if not is_alike or sum(other.nbytes for other in appenders.values()) > 2**26:
        for other in appenders.values():
            other.write()
    appender.frames.append(frame.copy())
    appender.nbytes += frame.size * 16 + 4096


@contextlib.contextmanager
def appending_in_blocks() -> Iterator[None]:
    """Writes the last blocks at its end, however that comes."""
    global _appenders
    outer, _appenders = _appenders, {} if _appenders is None else _appenders
    try:
        yield
    finally:
        appenders, _appenders = _appenders, outer
        for appender in appenders.values():
            appender.write()
