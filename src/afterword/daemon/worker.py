"""The background thread: the spool, then words, then vectors, then upkeep."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from afterword import trouble
from afterword.daemon import upkeep
from afterword.vault import database

if TYPE_CHECKING:
    from afterword.daemon.core import Core

_STEP_SECONDS = 0.2
_GATHER_SECONDS = 0.25  # Events come in bursts, and a turn need not be indexed after each.
_LOOK_SECONDS = 5.0  # For what a hook spooled while we were slow.
_CHECKPOINT_SECONDS = 2.0  # Each one slows the commits around it.
_UPKEEP_SECONDS = 3600.0


class Worker:
    def __init__(self, core: "Core") -> None:
        self._core = core
        self._woken, self._pressed = threading.Event(), threading.Event()
        self._stopping = False
        self._jobs: deque[Callable[[], object]] = deque()
        self._upkeep_due = self._checkpoint_due = 0.0
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def wake(self, *, now: bool = False, upkeep: bool = False) -> None:
        if upkeep:
            self._upkeep_due = 0.0
        if now:
            self._pressed.set()
        self._woken.set()

    def soon(self, job: Callable[[], object]) -> None:
        self._jobs.append(job)
        self.wake(now=True)

    def stop(self) -> None:
        self._stopping = True
        self.wake(now=True)
        self._thread.join()

    def _run(self) -> None:
        last_fault = ""
        while not self._stopping:
            self._woken.clear()
            self._pressed.clear()
            try:
                while not self._stopping and self._step():
                    self._core.traffic.give_way()
                last_fault = ""
            except Exception as error:
                fault = database.explain(error, self._core.vault.paths.vault) or error
                if last_fault != (last_fault := trouble.describe(fault)):
                    trouble.record(self._core.vault.paths, "indexing", fault)
            if self._woken.wait(_LOOK_SECONDS):
                self._pressed.wait(_GATHER_SECONDS)

    def _step(self) -> bool:
        core = self._core
        while self._jobs:
            self._jobs.popleft()()
        core.index.encoder = core.models.encoder(core.index.model)
        spooled = core.unspooler.drain(time.monotonic() + _STEP_SECONDS)
        core.indexer.hurry(time.monotonic() + _STEP_SECONDS)
        if spooled or core.indexer.derive_some() or core.indexer.embed_some():
            return True
        if time.monotonic() > self._upkeep_due:
            self._upkeep_due = time.monotonic() + _UPKEEP_SECONDS
            upkeep.run(core)
        if time.monotonic() > self._checkpoint_due:
            self._checkpoint_due = time.monotonic() + _CHECKPOINT_SECONDS
            core.vault.db.checkpoint()
        return core.indexer.refresh_some()
