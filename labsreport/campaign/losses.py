"""What becomes of a batch whose workers died.

On pre-emptible nodes that is ordinary, so its runs go out again, one by one and as often as it takes.
A run that kills its worker does so at the same point each time, where pre-emption strikes at any.
Such a run is put on trial: alone on the cluster, and after a pause that shows the worker to be sound.
Only if it then dies in the same way again is it recorded as an error.
"""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from uuid import uuid4

from labsreport.campaign.seeds import derive_seeds
from labsreport.campaign.worker import NEWS_SECONDS, Batch, News
from labsreport.runs.store.schema import Row

DEATHS = 4  # alike, before a trial; and as many again in it
TRIAL_PAUSE = 1.0  # seconds
_RETRY_PAUSE = 0.05  # for the news that the run has started to get out
_ALIKE = 1.25  # the longest life over the shortest, apart from the age of the news


@dataclass
class Flight:
    """A batch that has been handed out, with the last news of each attempt at it."""

    batch: Batch
    finished: int = 0
    attempts: dict[str, News] = field(default_factory=dict)
    is_trial: bool = False


class Losses:
    def __init__(self) -> None:
        self._retries: deque[Flight] = deque()
        self._trials: deque[Flight] = deque()

    def goes_first(self, flying: Collection[Flight]) -> bool:
        """Whether new batches must wait."""
        return bool(self._retries or self._trials) or any(flight.is_trial for flight in flying)

    def take(self, flying: Collection[Flight]) -> Flight | None:
        if self._trials:
            return None if flying else self._trials.popleft()
        return None if any(flight.is_trial for flight in flying) else self._retries.popleft()

    def judge(self, flight: Flight) -> News | None:
        """Send a lost batch's runs out again, or return the news that its one run is an error."""
        batch = flight.batch
        if not batch.pause or flight.finished:
            for index in range(flight.finished, len(batch.numbers)):
                self._retries.append(Flight(_again(batch, index, _RETRY_PAUSE)))
            return None
        lives = [news.seconds for news in flight.attempts.values()][-DEATHS:]
        if len(lives) < DEATHS:
            (self._trials if flight.is_trial else self._retries).append(flight)
        elif max(lives) > _ALIKE * max(min(lives), 0) + 2 * NEWS_SECONDS or min(lives) < -2 * NEWS_SECONDS:
            self._retries.append(Flight(_again(batch, 0, _RETRY_PAUSE)))
        elif not flight.is_trial:
            self._trials.append(Flight(_again(batch, 0, TRIAL_PAUSE), is_trial=True))
        else:
            return _verdict(flight)
        return None


def _again(batch: Batch, index: int, pause: float) -> Batch:
    return replace(batch, numbers=batch.numbers[index : index + 1], pause=pause, name=uuid4().hex)


def _verdict(flight: Flight) -> News:
    batch, last = flight.batch, list(flight.attempts.values())[-1]
    (seed,) = derive_seeds(batch.campaign_seed, batch.key, batch.numbers, batch.runner.seed_bits)
    row = last.under_way or Row.under_way(int(batch.numbers[0]), seed, None, 0.0, 0.0, 0.0)
    error = row._replace(status="error", reason="killed its worker each time, also when it ran alone")
    return replace(last, rows=[error], under_way=None)
