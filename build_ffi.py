"""The cffi build of the C core. setup.py runs it; `make` rebuilds when a source changes."""

import re
from pathlib import Path

from cffi import FFI

SOURCES = Path("csrc")

builder = FFI()
builder.cdef(re.sub(r"^#.*$", "", (SOURCES / "labs.h").read_text(encoding="utf-8"), flags=re.MULTILINE))
builder.set_source(
    "labsreport._core._native",
    '#include "labs.h"',
    sources=sorted(map(str, SOURCES.glob("*.c"))),
    depends=sorted(map(str, SOURCES.rglob("*.h"))),
    include_dirs=[str(SOURCES)],
    libraries=["m"],
    # Lanes wrap by design, and a fused multiply-add would make the kernels differ.
    extra_compile_args=["-std=c11", "-O3", "-g0", "-fwrapv", "-ffp-contract=off", "-Wall", "-Wextra"],
)
