"""How any thread tells the daemon's worker that there is something to do."""

import threading
from collections import deque
from collections.abc import Callable


class WorkQueue:
    def __init__(self) -> None:
        self.jobs: deque[Callable[[], object]] = deque()
        self.upkeep_wanted = False
        self._woken, self._pressed = threading.Event(), threading.Event()

    def wake(self, *, now: bool = False, upkeep: bool = False) -> None:
        if upkeep:
            self.upkeep_wanted = True
        if now:
            self._pressed.set()
        self._woken.set()

    def soon(self, job: Callable[[], object]) -> None:
        self.jobs.append(job)
        self.wake(now=True)

    def wait(self, seconds: float, gather_seconds: float) -> None:
        """Once woken, it waits `gather_seconds` for more, unless the work is wanted now."""
        if self._woken.wait(seconds):
            self._pressed.wait(gather_seconds)
        self._woken.clear()
        self._pressed.clear()
