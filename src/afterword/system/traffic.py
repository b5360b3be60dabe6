"""Whether somebody is waiting for the daemon, so that background work can stand aside."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_PAUSE_SECONDS = 0.05  # Constant traffic must not stop background work altogether.
_LOOK_SECONDS = 0.002


class Traffic:
    def __init__(self) -> None:
        self.last = time.monotonic()
        # One token for each that is being served. Adding to a set needs no lock.
        self._clients: set[object] = set()
        self._hooks: set[object] = set()

    @property
    def busy(self) -> bool:
        return bool(self._clients or self._hooks)

    @contextmanager
    def serving(self, *, hook: bool = False) -> Iterator[None]:
        served = self._hooks if hook else self._clients
        served.add(token := object())
        try:
            yield
        finally:
            self.last = time.monotonic()
            served.remove(token)

    def give_way(self) -> None:
        deadline = time.monotonic() + _LONGEST_PAUSE_SECONDS
        while self._hooks and time.monotonic() < deadline:
            time.sleep(_LOOK_SECONDS)
