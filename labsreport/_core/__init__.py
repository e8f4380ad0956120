"""The compiled core, and the only code that touches `ffi`."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labsreport._core._native import ffi, lib
from labsreport.errors import InputError

MAX_SEARCH_LENGTH: int = lib.LABS_MAX_LENGTH
MAX_EXACT_LENGTH: int = lib.LABS_MAX_EXACT_LENGTH
MAX_WALK_STEPS: int = lib.LABS_MAX_WALK_STEPS
MAX_POPULATION: int = lib.LABS_MAX_POPULATION
MAX_SCREEN_PEAK: int = lib.LABS_MAX_SCREEN_PEAK
KERNELS = ("avx512", "avx2", "portable")
TRACE_DTYPE = np.dtype([("evaluations", np.int64), ("seconds", np.float64), ("value", np.int64)])

_ELEMENTS = {
    np.dtype(np.int8): lib.LABS_INT8,
    np.dtype(np.bool_): lib.LABS_INT8,
    np.dtype(np.int64): lib.LABS_INT64,
    np.dtype(np.float64): lib.LABS_FLOAT64,
}
_STATUSES = {
    lib.LABS_RUNNING: None,
    lib.LABS_SUCCESS: "success",
    lib.LABS_LIMIT: "limit",
    lib.LABS_STUCK: "stuck",
}
_SIGNS_OR_BITS = (0, lib.LABS_SAW_MINUS_ONE, lib.LABS_SAW_ZERO)
_BYTES, _INT64S = ffi.typeof("char[]"), ffi.typeof("int64_t[]")


def use_kernel(name: str | None) -> None:
    """Select a kernel for measures and new searches; None is the fastest that this processor runs."""
    if not lib.labs_use_kernel(name.strip().lower().encode(errors="replace") if name else ffi.NULL):
        raise InputError(
            f"LABSREPORT_KERNEL={name} names no kernel that this processor runs; "
            f"unset it, or choose among {', '.join(KERNELS)}"
        )


def kernel_name() -> str:
    return str(ffi.string(lib.labs_kernel_name()).decode())


def compiler() -> str:
    return str(ffi.string(lib.labs_compiler()).decode().strip())


def measure(rows: NDArray[Any], correlations: bool) -> NDArray[np.int64] | None:
    """For each row, (PSL, energy) or the autocorrelation. None unless the elements are signs or bits."""
    rows = np.ascontiguousarray(rows, None if rows.dtype in _ELEMENTS else np.float64)
    length = rows.shape[-1]
    measures = np.empty((*rows.shape[:-1], 2), np.int64)
    wanted = np.empty(rows.shape, np.int64) if correlations else measures
    flags = lib.labs_measure(
        ffi.from_buffer(_BYTES, rows),
        _ELEMENTS[rows.dtype],
        rows.size // length,
        length,
        ffi.from_buffer(_INT64S, measures),
        ffi.from_buffer(_INT64S, wanted) if correlations else ffi.NULL,
    )
    return wanted if flags in _SIGNS_OR_BITS else None


class Searcher:
    """A resumable search in C, for one thread at a time. `options` are the fields of `labs_options`."""

    def __init__(self, solver: str, objective: str, given: NDArray[np.int8], **options: Any) -> None:
        elements = ffi.new("int8_t[]", given.tolist())
        fields = {
            "solver": getattr(lib, f"LABS_{solver.upper().replace('-', '_')}"),
            "objective": getattr(lib, f"LABS_{objective.upper()}"),
            "given": elements,
            "given_length": len(given),
        }
        search = lib.labs_create(ffi.new("labs_options *", fields | options))
        if not search:
            raise MemoryError("the search could not be set up")
        self._search = ffi.gc(search, lib.labs_destroy)
        self._length = options["length"]
        self.progress = lib.labs_progress_of(search)  # value, evaluations, seconds, classes

    def begin(self, seed: int, seconds: float) -> str | None:
        """Start the run of this seed and advance it for about `seconds`. The status is None while it runs."""
        return self._status(lib.labs_begin(self._search, seed, seconds))

    def advance(self, seconds: float) -> str | None:
        return self._status(lib.labs_advance(self._search, seconds))

    def sequence(self) -> NDArray[np.int8]:
        return np.frombuffer(bytearray(ffi.buffer(self.progress.sequence, self._length)), np.int8)

    def trace(self) -> NDArray[np.void]:
        size = self.progress.trace_length * TRACE_DTYPE.itemsize
        return np.frombuffer(bytearray(ffi.buffer(self.progress.trace, size)), TRACE_DTYPE)

    @staticmethod
    def _status(code: int) -> str | None:
        if code == lib.LABS_NO_MEMORY:
            raise MemoryError("the search ran out of memory")
        return _STATUSES[code]


use_kernel(os.environ.get("LABSREPORT_KERNEL"))
