"""What the trace says about the program. facts.go writes it, and describes the fields."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Frame:
    file: str
    line: int
    column: int
    end_line: int
    end_column: int


@dataclass
class Dataset:
    path: str
    dims: list[int]
    chunk: list[int]
    bytes: float
    has_fixed_size_type: bool
    is_compound: bool
    is_filtered: bool
    is_virtual: bool
    settings: dict[str, str]


@dataclass
class Use:
    stack: list[Frame]
    wrapper: str
    seconds: float
    calls: dict[str, int]
    files: list[str]
    datasets: list[Dataset]
    writes_file: bool
    reopened_files: int
    reopened_objects: int
    reopened_after_other: int
    reopened_after_many: int
    distinct_bytes: float
    opened_bytes: float
    is_scattered: bool
    has_list_and_number: bool
    converts: bool
    echoes: bool

    def count(self, *functions: str) -> int:
        return sum(self.calls.get(name, 0) for name in functions)

    @property
    def reads(self) -> int:
        return self.count("H5Dread")

    @property
    def writes(self) -> int:
        return self.count("H5Dwrite")


@dataclass
class Facts:
    directory: str
    started: float
    run_s: float
    least_s: float
    ranks: int
    settings: dict[str, str]
    settings_save_s: float
    uses: list[Use]
    texts: dict[str, str] = field(default_factory=dict)


def facts_from(fields: dict[str, Any]) -> Facts:
    for use in fields["uses"]:
        use["stack"] = [Frame(**frame) for frame in use["stack"]]
        use["datasets"] = [Dataset(**dataset) for dataset in use["datasets"]]
    return Facts(**{**fields, "uses": [Use(**use) for use in fields["uses"]]})
