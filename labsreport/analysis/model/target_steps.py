"""Where the target steps between sizes, which sizes a model may be fitted to and speak for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labsreport.analysis.groups import Groups
from labsreport.errors import InputError, InsufficientData, abridged, whole_number
from labsreport.sizes import SizeRanges
from labsreport.wording import size_ranges

SizeSet = set[int] | range | SizeRanges
FEWEST_SIZES = 3  # two for a trend, and one to measure the scatter about it


def size_set(name: str, sizes: Iterable[int]) -> SizeSet:
    if isinstance(sizes, range | SizeRanges):
        return sizes
    if isinstance(sizes, str) or not isinstance(sizes, Iterable):
        raise InputError(f"{name} must be a list or a range of sizes, such as range(29, 44), not {sizes!r}")
    return {whole_number(f"each size in {name}", size, 0) for size in sizes}


def _other_target(size: int, target: float, trained: float) -> str:
    return f"the runs at size {size} have target {target:g}, but the model is for target {trained:g}"


def _by_target(targets: Mapping[int, float]) -> dict[float, list[int]]:
    groups: dict[float, list[int]] = {}
    for size, target in targets.items():
        groups.setdefault(target, []).append(size)
    return groups


@dataclass(frozen=True, eq=False)
class Targets:
    """The target that the runs of each size had, and the best value known for each size.

    Where targets hold for a stretch of sizes and then step, as the optimal PSL does, effort jumps at the
    step, and no trend carries across it. Targets that change at every size are part of the trend.
    """

    run_to: dict[int, float]
    best_known: dict[int, float]
    conflicts: dict[int, str]  # sizes whose runs are not on one problem
    maximise: bool

    @classmethod
    def of(cls, groups: Groups) -> "Targets":
        facts, by_size = groups.runs.sizes, groups.table.groupby("size")["target"].agg(["min", "max"])
        return cls(
            run_to=by_size["min"][by_size["min"] == by_size["max"]].to_dict(),  # type: ignore[arg-type]
            best_known=facts["target"].dropna().to_dict() if "target" in facts else {},  # type: ignore[arg-type]
            conflicts=groups.target_conflicts,
            maximise=groups.runs.maximise,
        )

    @cached_property
    def stepped(self) -> bool:
        targets = self.best_known or self.run_to
        return 0 < len(set(targets.values())) <= len(targets) / 2

    @property
    def only(self) -> float | None:
        """The target of all sizes, if they share one."""
        levels = set(self.run_to.values())
        return levels.pop() if len(levels) == 1 else None

    def level(self, train: tuple[int, ...]) -> float | None:
        """The one target that a model of these sizes is tied to, if it is tied to one."""
        return self.run_to.get(train[-1]) if self.stepped else None

    def at(self, train: tuple[int, ...], size: int) -> float | None:
        """The target that a model of these sizes speaks of at `size`, if that is known."""
        if (level := self.level(train)) is not None:
            return level
        known = self.best_known if self.are_best_known(train) else {}
        return self.run_to.get(size, known.get(size, self.only))

    def alike(self, train: tuple[int, ...], size: int) -> bool:
        """Whether the runs at `size` are on the same problem as those at the training sizes."""
        level = self.level(train)
        return size not in self.conflicts and (level is None or self.run_to.get(size, level) == level)

    def require(self, size: int, level: float | None) -> None:
        """Refuse runs at `size` that have several targets, or another than `level`."""
        if size in self.conflicts:
            raise InsufficientData(self.conflicts[size])
        if level is not None and (target := self.run_to.get(size, level)) != level:
            raise InsufficientData(_other_target(size, target, level))

    def are_best_known(self, sizes: Iterable[int]) -> bool:
        return all(size in self.run_to and self.run_to[size] == self.best_known.get(size) for size in sizes)

    def training_sizes(self, present: list[int], train: Iterable[int] | None, like: int | None) -> list[int]:
        """The sizes of `train` that were run; by default those with the target of `like`, or the largest."""
        if train is not None:
            wanted = size_set("train", train)
            if not (sizes := [size for size in present if size in wanted]):
                raise InputError(
                    f"none of the sizes to train on has runs; the runs are at {size_ranges(present)}"
                )
        else:
            sizes = present
        for size in sizes:
            self.require(size, None)
        groups = _by_target({size: self.run_to[size] for size in sizes if size in self.run_to})
        if not self.stepped or len(groups) < 2:
            return sizes
        usable = {target: group for target, group in groups.items() if len(group) >= FEWEST_SIZES}
        if train is None and usable:
            preferred = self.run_to.get(like or 0, self.best_known.get(like or 0, np.nan))
            return usable.get(preferred) or max(usable.values(), key=max)
        listed = abridged([f"{target:g} at {size_ranges(group)}" for target, group in groups.items()], "; ")
        raise InsufficientData(
            f"the target changes between the training sizes ({listed}), and effort jumps with it; "
            f"train on {FEWEST_SIZES} or more sizes with one target"
        )

    def refusal(self, train: tuple[int, ...], size: int) -> str | None:
        """Why a model trained on `train` cannot speak for `size`, if it cannot."""
        if (trained := self.level(train)) is None:
            return None
        if not self.best_known and (target := self.run_to.get(size, trained)) != trained:
            return _other_target(size, target, trained)
        best = self.best_known.get(size)
        if not self.are_best_known(train):
            if best is None or (best >= trained if self.maximise else best <= trained):
                return None
            return f"the model is for target {trained:g}, but the best known at size {size} is {best:g}"
        if best is None:
            return f"no best value is known at size {size}, so its target may not be {trained:g}"
        if best == trained:
            return None
        peers = sorted(_by_target(self.best_known)[best], key=lambda peer: (peer >= size, abs(peer - size)))
        peers = [peer for peer in peers if peer != size][:15]
        mend = (
            f"train on sizes {size_ranges(peers)} instead"
            if len(peers) >= FEWEST_SIZES
            else "too few sizes share it to train on"
        )
        return (
            f"the target at size {size} is {best:g}, but the model was trained on target {trained:g}, "
            f"and effort jumps when the target changes; {mend}"
        )
