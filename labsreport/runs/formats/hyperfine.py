"""What `hyperfine --export-json` writes: a solver for each command, and a run for each time."""

import re
from typing import Any

import pandas as pd

from labsreport.runs.tables.options import Columns
from labsreport.runs.tables.roles import named_columns, role_of


def is_hyperfine(document: object) -> bool:
    results = document.get("results") if isinstance(document, dict) else None
    return isinstance(results, list) and any(isinstance(each, dict) and "command" in each for each in results)


def hyperfine_table(document: dict[str, Any], columns: Columns) -> pd.DataFrame:
    """Parameters become columns. Commands that differ only in their size or instance are one solver."""
    parts = []
    for result in document["results"]:
        command, parameters = str(result["command"]), result.get("parameters") or {}
        roles = {name: role_of(name) for name in parameters}
        roles |= {name: role for role, named in named_columns(parameters, columns).items() for name in named}
        for name, value in parameters.items():
            if roles[name] in ("size", "instance"):
                command = f"{{{name}}}".join(re.split(rf"(?<!\d){re.escape(str(value))}(?!\d)", command))
        cells = {**parameters, "solver": command, "seconds": result["times"]}
        parts.append(pd.DataFrame(cells | {"exit_code": result.get("exit_codes", 0)}))
    return pd.concat(parts, ignore_index=True)
