"""The marker hdf5lab, which fails a test whose HDF5 calls do more work than they did in its baseline."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Generator
from pathlib import Path

import pytest

from .recording import Recording, Unavailable, run

UPDATE = "--hdf5lab-update"
FAULT = pytest.StashKey[str]()
UNUSED = pytest.StashKey["list[Path]"]()
BASELINES = "hdf5lab-baselines"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(UPDATE, action="store_true", help="write the baselines of the tests that are marked hdf5lab")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "hdf5lab(fail_over='10%'): fail if a count of HDF5's work has grown by more than this since the baseline"
    )


def baseline_of(item: pytest.Item) -> Path:
    name = item.nodeid.partition("::")[2].replace("::", ".")
    plain = re.sub(r"[^\w.-]+", "-", name).strip("-")[:120]
    # Parameters may differ only in what a file's name cannot have.
    ending = "" if plain == name else "-" + hashlib.sha256(name.encode()).hexdigest()[:8]
    return item.path.parent / BASELINES / item.path.stem / f"{plain}{ending}.json"


def unused_baselines(items: list[pytest.Item]) -> list[Path]:
    """Those of a file that is gone, and those of a collected file that none of its tests has."""
    files = {item.path for item in items}
    used = {baseline_of(item) for item in items if item.get_closest_marker("hdf5lab")}
    unused = []
    for folder in {file.parent for file in files}:
        for baseline in set((folder / BASELINES).glob("*/*.json")) - used:
            file = folder / f"{baseline.parent.name}.py"
            if file in files or not file.exists():
                unused.append(baseline)
    return sorted(unused)


@pytest.hookimpl(tryfirst=True)  # before -k and -m leave tests out
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    collects_whole_files = not any("::" in argument for argument in config.args) and not config.getoption("lf", False)
    if config.getoption(UPDATE) and collects_whole_files:
        config.stash[UNUSED] = unused_baselines(items)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    """They are not deleted, since a test may exist on some machines only."""
    for baseline in config.stash.get(UNUSED, []):
        terminalreporter.write_line(f"hdf5lab: no test has this baseline; if its test is gone, delete {baseline}")


def limit_of(fail_over: str = "10%") -> str:
    return fail_over


def own_packages(root: Path) -> list[str]:
    """Those whose source is in the project. Their lines are named even where the tests import an installed copy."""
    return [marker.parent.name for folder in (".", "src", "lib", "python") for marker in (root / folder).glob("*/__init__.py")]


def counts_in(diagnosis: str) -> object:
    """None for a damaged baseline."""
    try:
        return json.loads(diagnosis)["counts"]["total"]
    except (ValueError, KeyError, TypeError):
        return None


def fault_of(item: pytest.Item, recording: Recording, limit: str) -> str:
    """Returns "" for a test that passes."""
    baseline = baseline_of(item)
    if not recording.finish("test", [])["has_calls"]:
        return "the test made no HDF5 call; the calls of its fixtures do not count"
    if item.config.getoption(UPDATE):
        diagnosis = run("diagnose", "--json", recording.directory).stdout
        baseline.parent.mkdir(parents=True, exist_ok=True)
        # Its times differ in each run, and would bury the real changes in a commit.
        if not baseline.exists() or counts_in(baseline.read_text(encoding="utf-8-sig")) != counts_in(diagnosis):
            baseline.write_text(diagnosis, encoding="utf-8")
        return ""
    if not baseline.exists():
        return f"the test has no baseline; pytest {UPDATE} writes {baseline}"
    compared = run("compare", f"--fail-over={limit}", str(baseline), recording.directory, good=(0, 1))
    if compared.returncode == 0:
        return ""
    return f"A is the baseline, and B this run.\n{compared.stdout}{compared.stderr}\nIf that is meant, run pytest {UPDATE}."


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, object, None]:
    marker = item.get_closest_marker("hdf5lab")
    recording = None
    try:
        if marker:
            limit, recording = limit_of(*marker.args, **marker.kwargs), Recording(own_packages(item.config.rootpath))
    except (Unavailable, OSError, TypeError) as why:
        item.stash[FAULT] = f"the test cannot be recorded: {why}"
    outcome = yield
    if not recording:
        return
    try:
        recording.stop()
        if getattr(outcome, "excinfo", None) is None:
            item.stash[FAULT] = fault_of(item, recording, limit)
    except (Unavailable, OSError) as why:
        item.stash[FAULT] = str(why)
    finally:
        recording.remove()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> None:
    """The fault becomes the test's own failure, before any report is made of it."""
    if call.when == "call" and call.excinfo is None and item.stash.get(FAULT, ""):
        try:
            pytest.fail("hdf5lab: " + item.stash[FAULT], pytrace=False)
        except pytest.fail.Exception:
            call.excinfo = pytest.ExceptionInfo.from_current()
