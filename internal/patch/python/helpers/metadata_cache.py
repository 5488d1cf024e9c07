"""Sets the metadata cache of a file of h5py."""

from __future__ import annotations

from typing import Any


def with_metadata_cache(file: Any, size: int) -> Any:
    cache = file.id.get_mdc_config()
    cache.set_initial_size, cache.initial_size, cache.min_size, cache.max_size = True, size, size, size
    file.id.set_mdc_config(cache)
    return file
