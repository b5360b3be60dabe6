"""Events that wait for the vault, each sealed to its public key."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec
import pyrage
from pyrage import x25519

from afterword import files, limits
from afterword.errors import AfterwordError
from afterword.memory import Event, Plain
from afterword.paths import Paths
from afterword.vault import keys


class _Sealed(Plain, frozen=True):
    format: int
    events: Sequence[Event]


def put(paths: Paths, events: Sequence[Event]) -> None:
    keys.ensure(paths)
    recipient = x25519.Recipient.from_str(paths.spool_recipient.read_text())
    sealed = pyrage.encrypt(msgspec.json.encode(_Sealed(1, events)), [recipient])
    # Sizes are in the names, so that the total costs no system call for each file.
    sizes = (name.removesuffix(".age").rpartition("-")[2] for name in _names(paths))
    if sum(int(size) for size in sizes if size.isdigit()) + len(sealed) > limits.SPOOL_BYTES:
        raise AfterwordError(f"The spool has reached {limits.SPOOL_BYTES >> 20} MB.")
    name = f"{events[0].time:020.6f}-{os.urandom(4).hex()}-{len(sealed)}.age"
    files.write(paths.spool / name, sealed)


def waiting(paths: Paths) -> list[Path]:
    """Oldest first."""
    return [paths.spool / name for name in sorted(_names(paths))]


def count(paths: Paths) -> int:
    return len(_names(paths))


def read(file: Path, identity: str) -> Sequence[Event]:
    opened = pyrage.decrypt(file.read_bytes(), [x25519.Identity.from_str(identity)])
    return msgspec.json.decode(opened, type=_Sealed).events


def set_aside(file: Path) -> None:
    file.rename(file.with_name(f"{file.name}.bad"))


def unreadable(paths: Paths) -> list[Path]:
    return sorted(paths.spool.glob("*.bad"))


def _names(paths: Paths) -> list[str]:
    try:
        return [name for name in os.listdir(paths.spool) if not name.endswith((".bad", ".tmp"))]
    except (FileNotFoundError, NotADirectoryError):
        return []
