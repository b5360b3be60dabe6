"""What has been said and cannot be found yet, for somebody who is about to look."""

import time
from collections.abc import Iterable

from afterword.capture.unspooler import Unspooler
from afterword.search.index import Index
from afterword.search.indexer import Indexer
from afterword.search.model_loader import ModelLoader
from afterword.system.traffic import Traffic


class Backlog:
    def __init__(
        self,
        unspooler: Unspooler,
        indexer: Indexer,
        index: Index,
        models: ModelLoader,
        traffic: Traffic,
    ) -> None:
        self._unspooler, self._indexer, self._index = unspooler, indexer, index
        self._models, self._traffic = models, traffic

    def catch_up(
        self, seconds: float, *, everything: bool = False, first: Iterable[str] = ()
    ) -> None:
        """Make the turns that have ended searchable, and those `first`, as far as time allows.

        With `everything`, all other records become searchable by their words too.
        """
        deadline = time.monotonic() + seconds
        self._indexer.urgent(first)
        self._unspooler.drain(deadline)
        while everything and time.monotonic() < deadline and self._indexer.derive_some():
            pass
        self._index.encoder = self._models.encoder(self._index.model, deadline - time.monotonic())
        self._indexer.hurry(deadline)

    def clear(self) -> None:
        """However long it takes, so it stands aside for hooks. Vectors are left to the worker."""
        self._unspooler.drain()
        while self._indexer.derive_some():
            self._traffic.give_way()
