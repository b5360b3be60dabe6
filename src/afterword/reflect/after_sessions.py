"""Starting `afterword reflect` when a session ends, if the setting auto_reflect asks for that."""

import subprocess
import threading
from collections import deque
from collections.abc import Callable

from afterword.errors import AfterwordError
from afterword.memory import Event
from afterword.reflect import ledger
from afterword.settings import Settings
from afterword.system import processes
from afterword.system.error_log import ErrorLog
from afterword.system.traffic import Traffic
from afterword.vault.store import Vault

_END_SECONDS = 3.0


class AfterSessions:
    """One run at a time. Its client has our hooks off, so no run can start another."""

    def __init__(
        self, vault: Vault, settings: Callable[[], Settings], traffic: Traffic, errors: ErrorLog
    ) -> None:
        self._vault, self._settings, self._traffic, self._errors = vault, settings, traffic, errors
        self._folders: deque[str] = deque()
        self._thread: threading.Thread | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def notice(self, event: Event) -> None:
        if event.kind != "end" or not self._settings().auto_reflect:
            return
        with self._lock:
            if event.cwd not in self._folders:
                self._folders.append(event.cwd)
            if not self._thread:
                self._thread = threading.Thread(target=self._work, daemon=True)
                self._thread.start()

    def close(self) -> None:
        with self._lock:
            self._folders.clear()
            process, self._process = self._process, None
        if process:
            processes.end(process.pid, _END_SECONDS)

    def _work(self) -> None:
        with self._traffic.serving():  # Or the daemon might end as idle while a model reads.
            while process := self._start_next():
                said = process.communicate()[1].decode(errors="replace").strip()
                if process.returncode and self._process:
                    cause = said.rpartition("afterword: ")[2]
                    self._errors.record("reflecting after a session", AfterwordError(cause))

    def _start_next(self) -> subprocess.Popen[bytes] | None:
        with self._lock:
            self._process = None
            while self._folders and not self._process:
                try:
                    self._process = self._start(self._folders.popleft())
                except OSError as error:  # Such as a worktree that went with its session.
                    self._errors.record("reflecting after a session", error)
            if not self._process:
                self._thread = None
            return self._process

    def _start(self, folder: str) -> subprocess.Popen[bytes] | None:
        settings = self._settings()
        left = settings.auto_reflect_tokens - ledger.spent_today(self._vault)
        if left <= 0 or not settings.auto_reflect:
            return None
        reader = f"--with={settings.auto_reflect}", f"--model={settings.auto_reflect_model}"
        return subprocess.Popen(
            [*processes.OWN_COMMAND, "reflect", *reader, f"--max-tokens={left}", "--yes", "--json"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
