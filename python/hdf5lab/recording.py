"""Records the HDF5 calls of this process, and of those that it starts, for a while."""

from __future__ import annotations

import ctypes
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path


class Unavailable(Exception):
    """hdf5lab cannot do what was asked. The text says why."""


def program() -> str:
    """The one that was installed with this package. A kernel's PATH need not have its environment."""
    beside = (parent / "bin" / "hdf5lab" for parent in Path(__file__).resolve().parents)
    found = next((str(path) for path in beside if path.is_file()), None)
    found = os.environ.get("HDF5LAB_PROGRAM") or found or shutil.which("hdf5lab")
    if not found:
        raise Unavailable("the program hdf5lab is neither beside its Python package nor on PATH")
    return found


def run(*arguments: str, given: object = None, good: tuple[int, ...] = (0,)) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([program(), *arguments], input=json.dumps(given), capture_output=True, encoding="utf-8")
    if done.returncode not in good:
        raise Unavailable(done.stderr.strip())
    return done


@functools.lru_cache(maxsize=None)
def attached() -> tuple[ctypes.CDLL, dict[str, str]]:
    """The library, and what goes in front of the loader's variables for other processes."""
    attachment = json.loads(run("attached").stdout)
    return ctypes.CDLL(attachment["library"]), attachment["loading"]


class Recording:
    """It begins when it is made. Its trace is in directory until remove() is called."""

    def __init__(self, own_packages: Iterable[str] = ()) -> None:
        if "libhdf5lab" in os.environ.get("LD_PRELOAD", ""):
            raise Unavailable("hdf5lab is already watching this process")
        self._library, loading = attached()
        self.directory = tempfile.mkdtemp(prefix="hdf5lab-")
        self._variables = {
            **{name: ":".join(filter(None, (front, os.environ.get(name)))) for name, front in loading.items()},
            "HDF5LAB_OBSERVE": self.directory,
            "HDF5LAB_KNOBS": "no-sample=true",
            "HDF5LAB_PASSING_TRACE": "1",
            "HDF5LAB_OWN_PACKAGES": ",".join([os.environ.get("HDF5LAB_OWN_PACKAGES", ""), *own_packages]),
        }
        self._earlier = {name: os.environ.get(name) for name in self._variables}
        self._facts: dict[str, object] = {"command": [sys.executable], "directory": os.getcwd()}
        os.environ.update(self._variables)
        self._library.hdf5lab_begin_trace(os.fsencode(self.directory))
        self._facts["started"], self._began = time.time(), time.monotonic()

    def stop(self) -> None:
        self._facts["seconds"] = time.monotonic() - self._began
        self._library.hdf5lab_end_trace()
        for name, earlier in self._earlier.items():
            if os.environ.get(name) != self._variables[name]:
                continue  # the user's code has set it
            if earlier is None:
                del os.environ[name]
            else:
                os.environ[name] = earlier

    def finish(self, kind: str, cells: list[dict[str, object]]) -> dict[str, object]:
        """kind is "cell" or "test"."""
        answer: dict[str, object] = json.loads(run("attached", kind, self.directory, given={**self._facts, "cells": cells}).stdout)
        return answer

    def remove(self) -> None:
        shutil.rmtree(self.directory, ignore_errors=True)  # a worker that lives on may still add a file
