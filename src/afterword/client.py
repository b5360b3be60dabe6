"""Talking to the daemon: `Connection` for our own doors, `Client` for everybody's programs."""

import os
import signal
import time
from contextlib import suppress
from typing import TypeVar, cast

import msgspec

from afterword import limits, transport, trouble
from afterword.errors import AfterwordError, LockedError
from afterword.paths import Paths
from afterword.protocol import Request, Response
from afterword.protocol.forgetting import Forget
from afterword.protocol.health import GetStatus
from afterword.protocol.memories import Filter, Read, Search, Summary
from afterword.protocol.notes import Remember

R = TypeVar("R")

_START_SECONDS = 20.0
_ANSWER_SECONDS = 120.0
_STOP_SECONDS = 10.0
_MOST_STARTS = 3


class Connection:
    def __init__(self, paths: Paths | None = None) -> None:
        self.paths = paths or Paths.find()

    def call(self, request: Request[R], seconds: float = _ANSWER_SECONDS) -> R:
        """Starts the daemon if none runs."""
        try:
            body = msgspec.json.encode(request)
        except UnicodeEncodeError:
            raise AfterwordError("That text is not valid UTF-8; convert it first.") from None
        if len(body) > limits.REQUEST_BYTES:
            raise AfterwordError(
                f"The limit is {limits.REQUEST_BYTES >> 20} MB; send less at once."
            )
        deadline, starts = time.monotonic() + _START_SECONDS, 0
        while (response := self._send(body, seconds)) is None or response.retry:
            try:
                starts += transport.ensure_daemon(self.paths)
            except OSError as error:
                raise AfterwordError(
                    f"Cannot use {self.paths.home} ({error.strerror}); check its permissions."
                ) from error
            if starts > _MOST_STARTS or time.monotonic() > deadline:
                cause = next((f" ({text})" for _, text in trouble.recent(self.paths, 60)[::-1]), "")
                raise AfterwordError(f"The daemon does not start{cause}; see {self.paths.errors}.")
            time.sleep(0.02)
        if response.error:
            raise (LockedError if response.locked else AfterwordError)(response.error)
        return cast(R, msgspec.json.decode(response.result, type=request.reply_type()))

    def stop(self) -> bool:
        """End the daemon, if one runs, and return once it has gone."""
        transport.wait_for_spooling(self.paths, _STOP_SECONDS)
        if not (pid := self._pid()):
            return False
        for ending in (signal.SIGTERM, signal.SIGKILL):  # The vault is safe against either.
            with suppress(ProcessLookupError):
                os.kill(pid, ending)
                os.kill(pid, signal.SIGCONT)
            if transport.wait_for_exit(pid, _STOP_SECONDS / 2):
                break
        return True

    def _pid(self) -> int | None:
        deadline = time.monotonic() + _STOP_SECONDS
        while (pid := transport.holder(self.paths)) == 0 and time.monotonic() < deadline:
            if connection := transport.connect(self.paths, _STOP_SECONDS):
                connection.close()
                # It listens only after writing its id, so the disk must be full.
                return transport.holder(self.paths) or self.call(GetStatus(cwd="/")).pid
            time.sleep(0.02)
        return pid

    def _send(self, body: bytes, seconds: float) -> Response | None:
        if not (connection := transport.connect(self.paths, seconds)):
            return None
        try:
            with connection:
                transport.send(connection, transport.Header().encode(), body)
                return msgspec.json.decode(transport.receive(connection), type=Response)
        except TimeoutError:
            raise AfterwordError("The daemon does not answer; run `afterword stop`.") from None
        except (BrokenPipeError, ConnectionResetError):
            return None  # It ended without reading the request, which is safe to send again.
        except OSError:
            raise AfterwordError("The daemon ended before it answered; try again.") from None


class Client:
    """The memories of the project that `folder` is in. Failures raise `AfterwordError`."""

    def __init__(self, folder: str | os.PathLike[str] = ".") -> None:
        self._cwd = os.path.abspath(folder)
        self._connection = Connection()

    def remember(self, text: str, *, personal: bool = False, replaces: str = "") -> Summary:
        """Save a note. A near-copy of an existing one returns that."""
        request = Remember(text, personal=personal or None, replaces=replaces, cwd=self._cwd)
        return self._connection.call(request).note

    def search(self, query: str, *, limit: int = 10, all_projects: bool = False) -> list[Summary]:
        """The best first, each with its matching text."""
        request = Search(query, Filter(all_projects=all_projects), limit, cwd=self._cwd)
        return self._connection.call(request)

    def read(self, id: str) -> Summary:
        """One memory with its whole text."""
        return self._connection.call(Read(id, cwd=self._cwd)).summary

    def forget(self, id: str) -> None:
        """Delete a memory for good, a note with all its versions."""
        self._connection.call(Forget(ids=(id,), confirm=True, cwd=self._cwd))
