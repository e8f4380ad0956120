"""The reproducibility record of a store, and what a reader of its runs must be told."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from labsreport.runs.store.database import Store
from labsreport.runs.store.plan import Plan, name_shards
from labsreport.runs.store.schema import FORMAT


def record_of(store: Store, plan: Plan, machines: Sequence[Mapping[str, str]]) -> dict[str, Any]:
    study = {key: list(v) if isinstance(v, tuple) else v for key, v in asdict(plan.campaign).items()}
    del study["shards"], study["shard_count"]
    study["runs"] = max(series.runs for series in plan.series.values())
    study["store_format"] = FORMAT
    if sittings := store.sittings():
        study["started"], study["saved"] = min(each.started for each in sittings), sittings[-1].saved
    solvers = {label: {**vars(solver), "settings": {}} for label, solver in plan.solvers.items()}
    for solver in solvers.values():
        del solver["label"]
    for series in plan.series.values():
        common = solvers[series.solver]["settings"]
        for name, value in series.settings.items():
            common[name] = value if common.get(name, value) == value else "varies with size"
    kinds = {json.dumps({k: v for k, v in machine.items() if k != "host"}) for machine in machines}
    return {"study": study, "solvers": solvers, "machines": [json.loads(kind) for kind in sorted(kinds)]}


def notes_on(plan: Plan, machines: Sequence[Mapping[str, str]]) -> Iterator[str]:
    campaign = plan.campaign
    if campaign.missing_shards:
        yield (
            f"The store lacks {name_shards(campaign.missing_shards, campaign.shard_count)}; "
            "'labsreport merge' joins shards."
        )
    kinds = sorted({f"{machine['processor']} with the {machine['kernel']} kernel" for machine in machines})
    if len(kinds) > 1:
        yield (
            f"The runs were timed on different processors or kernels ({'; '.join(kinds)}), "
            "so their seconds are not comparable; their evaluations are."
        )
