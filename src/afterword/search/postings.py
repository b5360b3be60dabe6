"""Which rows hold a term: sorted arrays of `term << 32 | row`, merged as they grow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_LARGEST_MERGE = 2**21  # Keeps the pause for a merge near ten milliseconds.


class Postings:
    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []

    def add(self, first_row: int, terms: list[bytes]) -> None:
        """`terms` holds, for each of some consecutive rows, its 32-bit term numbers."""
        rows = np.arange(first_row, first_row + len(terms), dtype=np.uint64)
        keys = np.frombuffer(b"".join(terms), "<u4").astype(np.uint64) << np.uint64(32)
        keys |= np.repeat(rows, [len(packed) // 4 for packed in terms])
        while self._runs and len(self._runs[-1]) <= min(2 * len(keys), _LARGEST_MERGE - len(keys)):
            keys = np.concatenate([self._runs.pop(), keys])
        keys.sort()
        self._runs.append(keys)

    def rows(self, terms: list[int]) -> list[NDArray[np.int64]]:
        """For each term, its rows in ascending order."""
        lows = np.array(terms, np.uint64) << np.uint64(32)
        highs = lows | np.uint64(2**32 - 1)
        found: list[list[NDArray[np.uint64]]] = [[np.empty(0, np.uint64)] for _ in terms]
        for run in self._runs:
            starts, ends = run.searchsorted(lows).tolist(), run.searchsorted(highs).tolist()
            for pieces, start, end in zip(found, starts, ends, strict=True):
                if end > start:
                    pieces.append(run[start:end])
        return [np.concatenate(pieces).view(np.int64) & (2**32 - 1) for pieces in found]

    def count(
        self, terms: list[int], starts: NDArray[Any], ends: NDArray[Any]
    ) -> NDArray[np.int64]:
        """For each term and each range of rows, how many of those rows hold it."""
        prefixes = np.array(terms, np.uint64)[:, None] << np.uint64(32)
        lows, highs = prefixes | starts.astype(np.uint64), prefixes | ends.astype(np.uint64)
        counts = np.zeros(lows.shape, np.int64)
        for run in self._runs:
            counts += run.searchsorted(highs) - run.searchsorted(lows)
        return counts
