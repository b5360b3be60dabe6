"""The daemon's socket, and the messages that pass over it.

A message is a four-byte length and that many bytes. A connection carries a header, a body and an
answer. `hook/fast.py` speaks the same format without importing this module.
"""

import _socket  # `socket` only adds enums here, which every command would wait for.
import os
import sys
from pathlib import Path
from typing import NamedTuple

from afterword import limits
from afterword.errors import AfterwordError
from afterword.system.paths import PACKAGE, Paths

PROTOCOL = "1"
_LONGEST_ADDRESS = 100


class Header(NamedTuple):
    protocol: str = PROTOCOL
    python: str = sys.executable  # With `package`, lets a newer build replace the daemon.
    package: str = PACKAGE
    host: str = ""  # The rest is set by hooks only.
    time: str = ""
    folder: str = ""
    hint: str = ""

    def encode(self) -> bytes:
        return os.fsencode("\0".join(self))

    @classmethod
    def decode(cls, message: bytes) -> "Header":
        return cls(*os.fsdecode(message).split("\0")[: len(cls._fields)])


def address(paths: Paths) -> Path:
    beside = paths.socket
    if len(os.fsencode(beside)) <= _LONGEST_ADDRESS:
        return beside
    from hashlib import sha256

    # Not TMPDIR: hooks, MCP servers and commands must agree, whatever their environments.
    return Path(f"/tmp/afterword-{os.getuid()}") / sha256(os.fsencode(beside)).hexdigest()[:32]


def connect(paths: Paths, timeout: float) -> _socket.socket | None:
    """A connection to the daemon, or None if none is listening."""
    path = address(paths)
    connection = _socket.socket(_socket.AF_UNIX)
    connection.settimeout(timeout)
    try:
        require_own(path)
        connection.connect(str(path))
    except OSError:
        connection.close()
        return None
    return connection


def require_own(path: Path) -> None:
    if path.lstat().st_uid != os.getuid():
        raise AfterwordError(f"{path} belongs to another user; have it removed.")


def send(connection: _socket.socket, *messages: bytes) -> None:
    connection.sendall(b"".join(len(message).to_bytes(4) + message for message in messages))


def receive(connection: _socket.socket) -> bytes:
    size = int.from_bytes(_exactly(connection, 4))
    if size > limits.REQUEST_BYTES:
        raise ConnectionError("message too large")
    return _exactly(connection, size)


def _exactly(connection: _socket.socket, size: int) -> bytes:
    chunks = []
    while size:
        if not (chunk := connection.recv(min(size, 2**20))):
            raise ConnectionError("connection closed")
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)
