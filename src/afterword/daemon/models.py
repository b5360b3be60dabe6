"""Having the embedding model at hand: loading it, fetching it, and doing without."""

import threading
import time
from collections.abc import Callable

from afterword import trouble
from afterword.errors import AfterwordError
from afterword.paths import Paths
from afterword.search import model
from afterword.search.encoder import Encoder

_RETRY_SECONDS = 300.0


class Models:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._name = ""
        self._encoder: Encoder | None = None
        self._settled = threading.Event()  # Loaded, or not to be had soon.
        self._failed_at: float | None = None
        self._missing = False
        self._lock = threading.Lock()
        self.problem = ""
        self.on_load: Callable[[], None] = lambda: None

    def want(self, name: str) -> None:
        """Called with every request, so a failed download is retried only while we are in use."""
        with self._lock:
            if name == self._name and not self._worth_retrying():
                return
            self._name, self._encoder, self._failed_at = name, None, None
            self._settled = threading.Event()
            threading.Thread(target=self._load, args=(name, self._settled), daemon=True).start()

    def encoder(self, name: str, seconds: float = 0) -> Encoder | None:
        self._settled.wait(max(seconds, 0))
        return self._encoder if name == self._name else None

    def unload(self) -> None:
        with self._lock:
            self._name, self._encoder = "", None

    def _worth_retrying(self) -> bool:
        if self._failed_at is None:
            return False
        arrived = self._missing and model.locate(self._name, self._paths.model_cache)
        return bool(arrived) or time.monotonic() > self._failed_at + _RETRY_SECONDS

    def _load(self, name: str, settled: threading.Event) -> None:
        encoder, problem = None, ""
        self._missing = False
        try:
            self._missing = not model.locate(name, self._paths.model_cache)
            if self._missing and not model.is_folder(name):
                self.problem = f"The model {name} is not downloaded yet."
                settled.set()
            encoder = Encoder(model.fetch(name, self._paths.model_cache))
        except AfterwordError as error:
            problem = str(error)
        except Exception as error:
            trouble.record(self._paths, "loading the model", error)
            problem = f"The model {name} does not load; delete its files, or name another."
        with self._lock:
            if name == self._name:
                self._encoder, self.problem = encoder, problem
                self._failed_at = time.monotonic() if problem else None
        settled.set()
        self.on_load()
