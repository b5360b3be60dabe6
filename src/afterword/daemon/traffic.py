"""Whether somebody is waiting for the daemon, so that background work can stand aside."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_PAUSE_SECONDS = 0.05  # Constant traffic must not stop background work altogether.


class Traffic:
    def __init__(self) -> None:
        self.last = time.monotonic()
        self.busy = 0
        self._hooks = 0
        self._changed = threading.Condition()

    @contextmanager
    def serving(self, *, hook: bool = False) -> Iterator[None]:
        self._count(1, hook)
        try:
            yield
        finally:
            self._count(-1, hook)

    def give_way(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._hooks, _LONGEST_PAUSE_SECONDS)

    def _count(self, step: int, hook: bool) -> None:
        with self._changed:
            self.last = time.monotonic()
            self.busy += step
            self._hooks += step * hook
            self._changed.notify_all()
