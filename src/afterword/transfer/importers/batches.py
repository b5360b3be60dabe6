"""Grouping a stream into batches that are small, and split a turn only if it is huge."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from afterword.memory import Event
from afterword.transfer.sources import Item

T = TypeVar("T", bound=Item)

_OVERHEAD_CHARS = 1_000  # What an item costs whatever its length.
_HUGE = 4


def batches(items: Iterable[T], most: int) -> Iterator[list[T]]:
    """Of about `most` short items, or fewer long ones."""
    batch: list[T] = []
    chars, turn = 0, None
    for item in items:
        goes_on = isinstance(item, Event) and item.turn == turn
        if chars >= most * _OVERHEAD_CHARS * (_HUGE if goes_on else 1):
            yield batch
            batch, chars = [], 0
        batch.append(item)
        chars += _OVERHEAD_CHARS + len(item.text) + len(getattr(item, "output", ""))
        turn = getattr(item, "turn", None)
    if batch:
        yield batch
