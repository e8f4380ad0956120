"""Makes the runs of the user's solver. Whatever it does, the outcome is a row."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from labsreport.campaign.own.answers import Answers
from labsreport.campaign.own.command import Command
from labsreport.campaign.own.function import Function
from labsreport.campaign.own.process import Fault, Overdue, Stopped
from labsreport.campaign.seeds import OWN_BITS
from labsreport.errors import InputError
from labsreport.runs.store.plan import Campaign, Series
from labsreport.runs.store.schema import Row

DEFAULT_MAX_SECONDS = 3600.0  # without a limit, one hang would hold a worker for ever
TASK_NAMES = (
    *("size", "length", "seed", "run", "instance", "objective", "target"),
    *("max_evaluations", "max_seconds", "skew", "prefix", "start"),
)


@dataclass(frozen=True)
class Own:
    program: Command | Function
    campaign: Campaign
    series: Series
    fingerprint: str | None  # None where the user vouches for the version
    seed_bits = OWN_BITS

    @classmethod
    def of(
        cls, program: Command | Function, campaign: Campaign, series: Series, fingerprint: str | None
    ) -> "Own":
        runner = cls(program, campaign, series, fingerprint)
        if isinstance(program, Command):
            program.check_task(runner.task(0, 0), series.settings)
        return runner

    def task(self, number: int, seed: int) -> dict[str, Any]:
        """What the solver may ask for, by name."""
        facts = (
            vars(self.campaign)
            | vars(self.series)
            | {"length": self.series.size, "run": number, "seed": seed}
        )
        if facts["target"] is not None and facts["target"] == int(facts["target"]):
            facts["target"] = int(facts["target"])
        return {name: facts[name] for name in TASK_NAMES} | dict(self.series.settings)

    def rows(self, numbers: Sequence[int], seeds: Sequence[int], stop: threading.Event) -> Iterator[Row]:
        if self.fingerprint not in (None, self.program.fingerprint()):
            raise InputError(
                f"a worker has version {self.program.fingerprint()} of {self.series.solver}, not this "
                f"campaign's {self.fingerprint}; give all the same file, or set the solver's version"
            )
        for number, seed in zip(numbers, seeds, strict=True):
            if stop.is_set():
                return
            answers = Answers(self.campaign, self.series)
            try:
                row = answers.ended(number, seed, self.program.run(self.task(number, seed), answers, stop))
            except Stopped:
                return
            except Overdue:
                row = answers.cut(number, seed)
            except Fault as fault:
                row = answers.failed(number, seed, str(fault))
            yield row


def check_programs(runners: Iterable[object]) -> None:
    """Load each function once, so that a typing error is refused, not recorded as a thousand failures."""
    firsts = {id(runner.program): runner for runner in runners if isinstance(runner, Own)}
    for runner in firsts.values():
        if isinstance(runner.program, Function):
            runner.program.check_loads(list(runner.task(0, 0)), list(runner.series.settings))
