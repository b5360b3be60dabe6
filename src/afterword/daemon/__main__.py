"""`python -m afterword.daemon LOCK PIPE`, as `transport.spawn` starts it."""

import gc
import os
import sys
import threading
from contextlib import suppress

from afterword import transport, trouble
from afterword.paths import Paths


def main(lock: int, pipe: int) -> None:
    os.umask(0o077)
    os.set_inheritable(lock, False)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Our matrices are small, and its threads spin.
    sys.setswitchinterval(0.0005)  # A hook must not wait 5 ms at a time for background work.
    paths = Paths.find()
    with suppress(OSError):  # A full disk does not stop recall.
        os.pwrite(lock, str(os.getpid()).encode(), 0)
    with open(pipe, "rb") as file:
        secret = file.read()
    try:
        listener = transport.listen(paths)  # Before the slow imports, so that clients can queue.
        gc.disable()  # What loads now is no garbage. `serve` turns it on again.
        from afterword.privacy.catalog import Catalog

        threading.Thread(target=Catalog, daemon=True).start()  # The slowest part, on another core.
        from afterword.daemon.server import serve

        serve(paths, listener, lock, secret)
    except Exception as error:
        trouble.record(paths, "running the daemon", error)
        with suppress(OSError):
            paths.failed.touch()


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
    os._exit(0)  # Without waiting for a model download.
