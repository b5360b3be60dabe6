"""The daemon's life: accepting connections until it is idle, stopped or outdated."""

import gc
import os
import selectors
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec

from afterword import transport, trouble
from afterword.daemon import builds, hooks, requests
from afterword.daemon.state import Daemon
from afterword.paths import Paths
from afterword.protocol import Response

_THREADS = 48
_TICK_SECONDS = 1.0
_PATIENCE_SECONDS = 5.0


def serve(paths: Paths, listener: socket.socket, lock: int, secret: bytes) -> None:
    address = transport.address(paths)
    inode = address.stat().st_ino
    daemon = Daemon(paths, secret)
    with suppress(OSError):
        paths.failed.unlink()
    gc.freeze()  # Spares each later collection the libraries' objects.
    gc.enable()
    signal.signal(signal.SIGTERM, lambda *_: daemon.stop())
    with ThreadPoolExecutor(_THREADS) as threads, selectors.DefaultSelector() as selector:
        selector.register(listener, selectors.EVENT_READ)
        selector.register(daemon.stopping, selectors.EVENT_READ)
        while True:
            ready = [key.fileobj for key, _ in selector.select(_TICK_SECONDS)]
            if daemon.stopping in ready:
                break
            if ready:
                threads.submit(_answer, daemon, listener.accept()[0])
            elif not (paths.home.exists() and _is_ours(address, inode) and daemon.stays()):
                break
        with suppress(OSError):
            if _is_ours(address, inode):
                address.unlink()
        listener.setblocking(False)
        with suppress(BlockingIOError):
            while True:  # Those that had connected already.
                threads.submit(_answer, daemon, listener.accept()[0])
        listener.close()
    secret = daemon.close()
    if daemon.successor:
        os.ftruncate(lock, 0)
        transport.spawn(paths, lock, daemon.successor, secret)


def _is_ours(address: Path, inode: int) -> bool:
    """False once the folder was deleted, even if another daemon has made it again."""
    try:
        return address.stat().st_ino == inode
    except OSError:
        return False


def _answer(daemon: Daemon, connection: socket.socket) -> None:
    with connection:
        try:
            connection.settimeout(_PATIENCE_SECONDS)
            header = transport.Header.decode(transport.receive(connection))
            body = transport.receive(connection)
            outdated = builds.of(header.package) > daemon.build
            if header.host:
                hooks.answer(daemon, connection, header, body)
            else:
                response = Response(retry=True) if outdated else requests.answer(daemon, body)
                transport.send(connection, msgspec.json.encode(response))
            if outdated:
                daemon.stop(successor=header.python)
        except (ConnectionError, TimeoutError):
            pass  # The client gave up. A hook has spooled its event.
        except Exception as error:
            trouble.record(daemon.paths, "answering a request", error)
