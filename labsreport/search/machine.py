"""What this process searches with."""

import os

from labsreport import _core


def usable_cores() -> int:
    """The cores that this process may use, which a scheduler may have cut to fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def build_info() -> dict[str, str]:
    return {"kernel": _core.kernel_name(), "compiler": _core.compiler()}
