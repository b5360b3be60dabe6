"""Files that only their owner may read, written so that a crash leaves the old or the new."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedRandom, BufferedWriter
from pathlib import Path

PRIVATE, SHARED, PROGRAM = 0o600, 0o644, 0o700  # Modes.


@contextmanager
def replacing(path: Path, mode: int = PRIVATE) -> Iterator[BufferedWriter]:
    """Write `path` durably. A symbolic link and the mode of an existing file survive."""
    target = path.resolve()
    for missing in [folder for folder in reversed(target.parents) if not folder.exists()]:
        make_folder(missing)  # One by one, or all but the last would be open to everybody.
    if target.exists():
        mode = target.stat().st_mode & 0o7777
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with create(draft) as file:
            yield file
            file.flush()
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def write(path: Path, content: bytes, mode: int = PRIVATE) -> None:
    with replacing(path, mode) as file:
        file.write(content)


def create(path: Path) -> BufferedWriter:
    """Raises FileExistsError if there is such a file."""
    return open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, PRIVATE), "wb")


def open_log(path: Path) -> BufferedRandom:
    """For reading, and for writing at its end."""
    return open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, PRIVATE), "a+b")


def touch(path: Path, *, exist_ok: bool = True) -> None:
    path.touch(PRIVATE, exist_ok=exist_ok)


def make_folder(path: Path, *, parents: bool = False) -> None:
    path.mkdir(mode=0o700, parents=parents, exist_ok=True)


def make_private(path: Path) -> None:
    path.chmod(PRIVATE)


def is_private(path: Path) -> bool:
    return not path.stat().st_mode & 0o077


def can_run(path: Path) -> bool:
    return os.access(path, os.X_OK)


def can_list(folder: Path) -> bool:
    return os.access(folder, os.R_OK | os.X_OK)
