"""Faults that were swallowed so that a turn could go on, kept where `doctor` finds them."""

import os
import time
from collections import deque
from pathlib import Path

from afterword.errors import AfterwordError
from afterword.system import files
from afterword.system.paths import Paths

_LOG_BYTES = 64 * 1024
_TOLD_SECONDS = 7 * 86_400


def describe(error: BaseException) -> str:
    """Name a fault without quoting it: an arbitrary message may hold a user's text."""
    if isinstance(error, AfterwordError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    where, trace = "", error.__traceback__
    while trace:
        where = f" at {Path(trace.tb_frame.f_code.co_filename).name}:{trace.tb_lineno}"
        trace = trace.tb_next
    return f"{type(error).__name__}{where}"


class ErrorLog:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        # What a full or read-only disk would not take. A daemon can still report it.
        self._unwritten: deque[str] = deque(maxlen=50)
        self._unmarked: deque[str] = deque(maxlen=500)

    def record(self, doing: str, error: BaseException) -> None:
        line = " ".join(f"{time.time():.0f} {doing}: {describe(error)}".split())
        try:
            with files.open_log(self._paths.errors) as file:
                if file.tell() > _LOG_BYTES:
                    file.seek(0)
                    lines = file.readlines()
                    file.truncate(0)
                    file.writelines(lines[len(lines) // 2 :])
                file.write(line.encode(errors="replace") + b"\n")
        except OSError:
            self._unwritten.append(line)

    def recent(self, seconds: float) -> list[tuple[float, str]]:
        lines = list(self._unwritten)
        if os.path.isfile(self._paths.errors):
            lines += self._paths.errors.read_text(errors="replace").splitlines()
        rows = (line.partition(" ") for line in lines)
        faults = [(float(when), text) for when, _, text in rows if when.isdecimal()]
        faults.sort(key=lambda fault: fault[0])
        return [(when, text) for when, text in faults if when > time.time() - seconds]

    def first_mention(self, key: str, *, if_unknown: bool) -> bool:
        """True once for each key, across processes.

        If the disk takes nothing, other processes cannot know, and the answer is `if_unknown`.
        """
        if key in self._unmarked:
            return False
        try:
            files.make_folder(self._paths.told)
            files.touch(self._paths.told / key, exist_ok=False)
        except FileExistsError:
            return False
        except OSError:
            self._unmarked.append(key)
            return if_unknown
        return True

    def expire_mentions(self) -> None:
        for marker in self._paths.told.glob("*"):
            if marker.stat().st_mtime < time.time() - _TOLD_SECONDS:
                marker.unlink(missing_ok=True)
