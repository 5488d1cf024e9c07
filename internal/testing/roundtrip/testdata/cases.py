"""The frame of a Python program of cases. Its one argument names the case to run."""

import sys
from collections.abc import Callable

import numpy as np

Case = Callable[[], None]
CASES: dict[str, Case] = {}


def case(traits: str = "") -> Callable[[Case], Case]:
    """Declares a case. The tests read the traits from the source."""

    def declare(function: Case) -> Case:
        CASES[function.__name__] = function
        return function

    return declare


def main() -> None:
    CASES[sys.argv[1]]()


def noise(*shape: int) -> np.ndarray:
    """Data that does not compress."""
    return np.random.default_rng(1).random(shape)


def steps(*shape: int) -> np.ndarray:
    """Data that compresses to about a tenth."""
    return np.floor(noise(*shape) * 16)
