"""Opening, locking and closing the vault, and deciding when the daemon has been idle for long."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import msgspec

from afterword import settings
from afterword.daemon import builds
from afterword.daemon.services import Services
from afterword.errors import AfterwordError
from afterword.privacy.gate import Gate
from afterword.search.model_loader import ModelLoader
from afterword.settings import Settings
from afterword.system.error_log import ErrorLog
from afterword.system.paths import PACKAGE, Paths
from afterword.system.traffic import Traffic
from afterword.vault import database, keys, salvage
from afterword.vault.guesses import Guesses
from afterword.vault.keys import Keys

_CLOSE_SECONDS = 30.0


class Daemon:
    def __init__(self, paths: Paths, secret: bytes, gate: Callable[[], Gate]) -> None:
        """`secret` has the keys, if another daemon hands over. `gate` waits until that is built."""
        self.paths, self.gate = paths, gate
        self.build = builds.of(PACKAGE)
        self.successor = ""  # The Python of a newer build.
        self.errors = ErrorLog(paths)
        self.traffic = Traffic()
        self.models = ModelLoader(paths.model_cache, self.errors)
        self.guesses = Guesses(paths)
        self.threads = ThreadPoolExecutor()
        self._settings: tuple[object, Settings] = None, Settings()
        self._keys = msgspec.json.decode(secret, type=Keys) if secret else None
        self._services: Services | None = None
        self._users = 0
        self._closing = False
        self._state = threading.Condition()
        self.threads.submit(self._try_to_open)

    @property
    def settings(self) -> Settings:
        """As the file stands now."""
        try:
            file = os.stat(self.paths.settings)
            stamp: object = file.st_ino, file.st_ctime_ns, file.st_size
        except OSError:
            stamp = None
        if stamp != self._settings[0]:
            self._settings = stamp, settings.load(self.paths.settings)
        return self._settings[1]

    @contextmanager
    def open(self) -> Iterator[Services]:
        """The open vault, or the reason that there is none. Each call tries afresh."""
        with database.explaining(self.paths.vault):
            current = self.settings
            with self._state:
                self._state.wait_for(lambda: not self._closing)
                self.models.want(current.model)
                services = self._services = self._services or self._open(current)
                self._users += 1
            try:
                services.apply(current)
                yield services
            finally:
                with self._state:
                    self._users -= 1
                    self._state.notify_all()

    def _open(self, current: Settings) -> Services:
        keys.ensure(self.paths)
        secrets = self._keys or keys.load(self.paths)
        return Services(
            self.paths, secrets, current, self.gate, self.models, self.traffic, self.errors
        )

    def _try_to_open(self) -> None:
        with suppress(AfterwordError), self.open():
            pass

    def unlock(self, secrets: Keys) -> None:
        with self._state:
            self._keys = secrets
        with self.open():
            pass

    def close(self) -> bytes:
        """Close the vault once nobody uses it. Returns what a successor needs to open it."""
        with self._closed() as secrets:
            self._keys = None
            return msgspec.json.encode(secrets) if secrets else b""

    def rebuild(self) -> salvage.Salvaged:
        """Move to a new file that holds nothing derived. Meanwhile hooks spool their events."""
        self._try_to_open()  # On the very first run there is no file yet.
        with database.explaining(self.paths.vault), self._closed() as secrets:
            self._keys = secrets = secrets or keys.load(self.paths)
            return salvage.rebuild(self.paths.vault, secrets.database)

    @contextmanager
    def _closed(self) -> Iterator[Keys | None]:
        with self._state:
            self._state.wait_for(lambda: not self._closing)
            self._closing = True  # Or steady traffic would keep it open.
            try:
                self._state.wait_for(lambda: not self._users, _CLOSE_SECONDS)
                services, self._services = self._services, None
                if services:
                    services.close()
                yield services.vault.keys if services else self._keys
            finally:
                self._closing = False
                self._state.notify_all()

    def stays(self) -> bool:
        """Do what is due after a time without requests, and say whether to keep running."""
        current, services = self._settings[1], self._services
        idle = (time.monotonic() - self.traffic.last) / 60
        soonest = min(current.idle_minutes, current.lock_after_minutes or current.idle_minutes)
        if self.traffic.busy or idle < soonest:
            return True
        by_password = False
        with suppress(AfterwordError):
            by_password = services is not None and keys.read(self.paths).wrap == "password"
        if by_password and 0 < current.lock_after_minutes <= idle:
            self.close()
            return True
        if idle < current.idle_minutes or (services and services.indexer.working):
            return True
        if services and by_password:  # Exiting would lock the vault.
            with self._state:
                self.models.unload()
            services.index.unload()
        return by_password
