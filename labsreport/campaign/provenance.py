"""The reproducibility record of the machine that this process runs on."""

import os
import platform
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from labsreport.search import build_info


def describe_machine() -> dict[str, str]:
    return {**_fixed_facts(), **build_info()}


@cache
def _fixed_facts() -> dict[str, str]:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return {
        "host": platform.node(),
        "processor": _processor(),
        "cores": str(os.cpu_count()),
        "memory": f"{memory / 2**30:.0f} GiB",
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "labsreport": version("labsreport"),
        "python": platform.python_version(),
        "numpy": np.__version__,
    }


def _processor() -> str:
    if sys.platform == "darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    table = Path("/proc/cpuinfo")
    first_core = table.read_text().partition("\n\n")[0] if table.exists() else ""
    pairs = (line.partition(":") for line in first_core.splitlines())
    facts = {name.strip(): " ".join(value.split()) for name, _, value in pairs}
    # Virtual machines often give a bare name, such as "AMD EPYC", and ARM gives none.
    codes = [f"{name} {facts[name]}" for name in ("cpu family", "model", "CPU part") if name in facts]
    return facts.get("model name", platform.machine()) + (f" ({', '.join(codes)})" if codes else "")
