"""Each run's seed, from the campaign's seed and the run's identity alone."""

from hashlib import blake2b

import numpy as np

from labsreport.runs.store.plan import Key, Numbers

BUILT_IN_BITS = 48  # at most 15 digits, which a spreadsheet keeps
EXTERNAL_BITS = 31  # fits a C int, and numpy.random.seed


def derive_seeds(campaign_seed: int, key: Key, numbers: Numbers, bits: int) -> list[int]:
    """The seeds of the runs `numbers`. Stores rest on these values: they must never change.

    Each step is one-to-one on `bits` bits, so no two runs of a series share a seed.
    """
    digest = blake2b(b"%d %s" % (campaign_seed, key.encode()), digest_size=16).digest()
    mask = np.uint64(2**bits - 1)
    seeds = numbers.astype(np.uint64)
    for offset in np.frombuffer(digest, "<u8"):
        seeds = (seeds + offset) * np.uint64(0x9E3779B97F4A7C15) & mask
        seeds ^= seeds >> np.uint64(bits // 2)
    return seeds.tolist()  # type: ignore[no-any-return]
