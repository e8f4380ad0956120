"""What counts as a sequence: an array of +1 and -1, or of bits."""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labsreport.errors import InputError

MAX_LENGTH = 2**24


def as_numbers(sequences: ArrayLike, shortest: int = 2) -> NDArray[Any]:
    """An array of the right shape and kind, whose elements are not yet checked."""
    try:
        array = np.asarray(sequences)
    except ValueError:
        raise InputError("the sequences of a batch must all have one length") from None
    if array.dtype.kind not in "biuf":
        mend = "read text with parse_sequence" if array.dtype.kind in "SU" else "give an array of +1 and -1"
        raise InputError(f"a sequence holds real numbers, not {array.dtype.name}; {mend}")
    if array.ndim not in (1, 2):
        raise InputError(f"give one sequence or a 2-D batch of them, not an array of {array.ndim} dimensions")
    if not shortest <= array.shape[-1] <= MAX_LENGTH:
        raise InputError(f"a sequence has {shortest} to {MAX_LENGTH:,} elements, not {array.shape[-1]:,}")
    return array


def refuse_elements(array: NDArray[Any]) -> NoReturn:
    """Name the first element that makes `array` neither signs nor bits."""
    wrong = ~np.isin(array, (-1, 0, 1))
    index = tuple(np.argwhere(wrong if wrong.any() else array == 0)[0].tolist())
    raise InputError(
        f"element {', '.join(map(str, index))} is {array[index]}; a sequence is all +1 and -1, or all 1 and 0"
    )


def as_sequences(sequences: ArrayLike, shortest: int = 2) -> NDArray[np.int8]:
    """One sequence or a batch as int8 of ±1. Zeros and ones, or booleans, are bits: 0 stands for -1."""
    array = as_numbers(sequences, shortest)
    plus = array == 1
    others = array.size - np.count_nonzero(plus)
    if others != np.count_nonzero(array == -1) and others != np.count_nonzero(array == 0):
        refuse_elements(array)
    signs: NDArray[np.int8] = 2 * plus.view(np.int8) - 1
    return signs
