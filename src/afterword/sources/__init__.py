"""Reading other programs' files, a piece at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from afterword.memory import Event
from afterword.protocol.importing import Draft
from afterword.sources.source import Source

Item = Event | Draft


class Format(NamedTuple):
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Iterator[Item]]
