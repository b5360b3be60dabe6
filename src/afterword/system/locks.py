"""Locks between processes. The system releases each one if its holder dies."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from afterword.system.paths import Paths


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600)) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def claim(paths: Paths) -> int | None:
    """Take the daemon's lock, unless a daemon runs or is starting."""
    paths.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = os.open(paths.daemon_lock, os.O_RDWR | os.O_CREAT, 0o600)
    for _ in range(200):
        if _took(lock, fcntl.LOCK_EX):
            os.ftruncate(lock, 0)
            return lock
        if not _took(lock, fcntl.LOCK_SH):
            break
        fcntl.flock(lock, fcntl.LOCK_UN)  # It is only shared, so somebody is just looking.
        time.sleep(0.002)
    os.close(lock)
    return None


def sign(lock: int) -> None:
    """Keep the daemon's lock from its children, and put its process id there for `holder`."""
    os.set_inheritable(lock, False)
    with suppress(OSError):  # A full disk does not stop recall.
        os.pwrite(lock, str(os.getpid()).encode(), 0)


def holder(paths: Paths) -> int | None:
    """The daemon's process id, or 0 while it starts. Trusted only while its lock is held."""
    try:
        with open(paths.daemon_lock, "rb") as lock:
            return None if _took(lock.fileno(), fcntl.LOCK_SH) else int(lock.read() or 0)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _took(lock: int, kind: int) -> bool:
    try:
        fcntl.flock(lock, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def spooling(paths: Paths) -> Iterator[None]:
    """Mark that an event is on its way to the spool, which may outlast its hook."""
    paths.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = os.open(paths.home, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_SH)
        yield
    finally:
        os.close(folder)


def wait_for_spooling(paths: Paths, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    with suppress(OSError):
        folder = os.open(paths.home, os.O_RDONLY)
        try:
            while not _took(folder, fcntl.LOCK_EX) and time.monotonic() < deadline:
                time.sleep(0.02)
        finally:
            os.close(folder)
