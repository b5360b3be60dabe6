"""A conversation with `codex app-server`, which speaks JSON-RPC, one message a line."""

import json
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Timer
from typing import Any, Self

from afterword import __version__
from afterword.errors import AfterwordError
from afterword.system import processes

RpcMessage = dict[str, Any]


class AppServer:
    """Runs for the length of a `with` block, and for `seconds` at most."""

    def __init__(
        self, program: str, folder: Path, *, seconds: float, env: Mapping[str, str] | None = None
    ) -> None:
        self.heard: list[RpcMessage] = []
        self._ids = count()
        try:
            self._process = subprocess.Popen(
                [program, "app-server"],
                cwd=folder,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                **processes.DETACHED,  # The npm package wraps the real program; both must end.
            )
        except OSError as error:
            raise AfterwordError(f"Cannot start {program} ({error.strerror}).") from error
        self._deadline = Timer(seconds, self._kill)

    def __enter__(self) -> Self:
        self._deadline.start()
        try:
            self.call("initialize", {"clientInfo": {"name": "afterword", "version": __version__}})
            self._send({"method": "initialized"})
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._deadline.cancel()
        with suppress(subprocess.TimeoutExpired):
            self._process.communicate(timeout=5)  # It ends when its input does.
        self._kill()
        self._process.wait()

    def call(self, method: str, params: RpcMessage) -> Any:
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params})
        reply = self.wait_for(lambda each: each.get("id") == number and "method" not in each)
        if "error" in reply:
            raise AfterwordError(f"Codex refused {method}: {reply['error']}.")
        return reply["result"]

    def wait_for(self, wanted: Callable[[RpcMessage], bool]) -> RpcMessage:
        assert self._process.stdout
        with suppress(ValueError):
            for line in self._process.stdout:
                self.heard.append(json.loads(line))
                if wanted(self.heard[-1]):
                    return self.heard[-1]
        raise AfterwordError("`codex app-server` gave no answer.")

    def _send(self, message: RpcMessage) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # The missing answer reports it.
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def _kill(self) -> None:
        processes.kill_group(self._process.pid)
