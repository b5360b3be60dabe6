"""Slowing down wrong passwords. The count is on disk, so a restart does not clear it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from afterword.errors import AfterwordError
from afterword.system import files
from afterword.system.paths import Paths
from afterword.vault import password
from afterword.vault.keys import Keys

_FREE = 3
_LONGEST_WAIT_SECONDS = 16
_QUEUE_SECONDS = 5  # Guesses that queued for ever would take all of the daemon's threads.


class Guesses:
    def __init__(self, paths: Paths) -> None:
        self._paths, self._file = paths, paths.guesses
        self._wrong = 0  # For a disk that takes nothing.
        self._lock = threading.Lock()

    def open_with(self, secret: str) -> Keys:
        """The keys, for the password or the recovery key."""
        with self.one():
            return password.open_with(self._paths, secret)

    @contextmanager
    def one(self) -> Iterator[None]:
        """Wait this guess's turn. It counts as wrong unless the block ends well."""
        if not self._lock.acquire(timeout=_QUEUE_SECONDS):
            raise AfterwordError("Another password is being checked; try again in a moment.")
        try:
            with suppress(OSError, ValueError):
                self._wrong = max(self._wrong, int(self._file.read_text()))
            time.sleep(wait_after(self._wrong))  # No clock is read, so none can be set ahead.
            self._wrong += 1
            with suppress(OSError):
                files.write(self._file, str(self._wrong).encode())
            yield
            self._wrong = 0
            with suppress(OSError):
                self._file.unlink()
        finally:
            self._lock.release()


def wait_after(wrong: int) -> int:
    return 0 if wrong < _FREE else min(1 << min(wrong - _FREE, 30), _LONGEST_WAIT_SECONDS)
