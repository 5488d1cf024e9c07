"""%%hdf5lab. IPython itself runs the cell, without that line, so values, errors and interrupts are as they always are."""

from __future__ import annotations

import linecache
import sys
import warnings
from typing import TYPE_CHECKING

from .recording import Recording, Unavailable

if TYPE_CHECKING:
    from IPython.core.interactiveshell import ExecutionInfo, InteractiveShell

MAGIC = "%%hdf5lab"


def asks_for_it(cell: str) -> bool:
    return cell.lstrip().partition("\n")[0].rstrip() == MAGIC


def without_magic(lines: list[str]) -> list[str]:
    """An empty line keeps the numbers of the others, but another cell magic has to come first."""
    if not asks_for_it("".join(lines[:1])):
        return lines
    return lines[1:] if "".join(lines[1:2]).startswith("%%") else ["\n", *lines[1:]]


def cells_of(shell: InteractiveShell) -> list[dict[str, object]]:
    """Those that have run, in their order."""
    numbers: dict[str, int] = getattr(shell.compile, "_filename_map", {})
    cells: list[dict[str, object]] = []
    for file, number in sorted(numbers.items(), key=lambda item: item[1]):
        text = "".join(linecache.getlines(file))
        cells.append({"file": file, "name": f"cell [{number}]", "text": text, "is_module": is_module(text)})
    return cells


def is_module(text: str) -> bool:
    """Whether a cell could be part of a file. One with a mistake, or with await outside a function, cannot."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # IPython has shown them
        try:
            compile("pass\n" + text, "<cell>", "exec", dont_inherit=True)
        except (SyntaxError, ValueError):
            return False
    return True


class Watcher:
    def __init__(self, shell: InteractiveShell) -> None:
        self.shell = shell
        self.recording: Recording | None = None
        # A cell may run others, as %%capture does.
        self.depth = 0

    def before(self, info: ExecutionInfo) -> None:
        if self.recording:
            self.depth += 1
        elif asks_for_it(info.raw_cell):
            try:
                self.recording, self.depth = Recording(), 0
            except (Unavailable, OSError) as why:
                print(f"hdf5lab: this cell runs without being recorded: {why}", file=sys.stderr)

    def after(self, _: object) -> None:
        if self.depth or not self.recording:
            self.depth = max(0, self.depth - 1)
            return
        recording, self.recording = self.recording, None
        try:
            recording.stop()
            self.shell.display_pub.publish(recording.finish("cell", cells_of(self.shell)))
        except Unavailable as why:
            print(f"hdf5lab: the cell has run, but cannot be explained: {why}", file=sys.stderr)
        finally:
            recording.remove()

    def hdf5lab(self, line: str, cell: str) -> None:
        """Runs the cell once, and shows the lines that are slow in HDF5, with their cure."""
        if line.strip():
            print(f"hdf5lab: {MAGIC} takes nothing else on its line, so {line.strip()} is passed over", file=sys.stderr)
        self.shell.run_cell(f"{MAGIC}\n{cell}").raise_error()


watchers: dict[InteractiveShell, Watcher] = {}


def load_ipython_extension(shell: InteractiveShell) -> None:
    watcher = watchers[shell] = Watcher(shell)
    shell.input_transformers_cleanup.append(without_magic)
    shell.events.register("pre_run_cell", watcher.before)
    shell.events.register("post_run_cell", watcher.after)
    shell.register_magic_function(watcher.hdf5lab, "cell")


def unload_ipython_extension(shell: InteractiveShell) -> None:
    watcher = watchers.pop(shell)
    shell.input_transformers_cleanup.remove(without_magic)
    shell.events.unregister("pre_run_cell", watcher.before)
    shell.events.unregister("post_run_cell", watcher.after)
    del shell.magics_manager.magics["cell"]["hdf5lab"]
