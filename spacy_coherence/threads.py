"""Decide how many threads this process may keep busy."""

import os
from multiprocessing import parent_process

_SETTING = "OMP_NUM_THREADS"
# Each thread holds its own intermediate arrays, so this cap limits memory use.
_MAX_THREADS = 4


def count_threads() -> int:
    """Return OMP_NUM_THREADS if it is set, or else one per core, or 1 in a worker."""
    if (given := os.environ.get(_SETTING, "")).isdecimal():
        return max(1, int(given))
    return 1 if parent_process() else min(_count_cores(), _MAX_THREADS)


def share_threads(n_process: int) -> None:
    """Give this worker, which is one of `n_process`, an equal share of the cores."""
    share = max(1, min(_count_cores() // n_process, _MAX_THREADS))
    os.environ.setdefault(_SETTING, str(share))


def _count_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
