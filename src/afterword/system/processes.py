"""Starting, watching and ending processes, the daemon above all.

A hook's slow path and every command load this, so `subprocess` and `signal` are imported where
they are used. benchmarks/startup.py
"""

import fcntl
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from afterword.system import locks
from afterword.system.paths import Paths

# For `subprocess.Popen`: the child outlives its parent's terminal, and leads a group of its own.
DETACHED: dict[str, Any] = {"start_new_session": True}

OWN_COMMAND = sys.executable, "-P", "-m", "afterword"

_RESTART_SECONDS = 10.0
# All that the daemon inherits. A host's environment also holds its API keys.
_INHERITED = (
    *("HOME", "USER", "PATH", "LANG", "TZ", "TMPDIR", "DISPLAY", "WAYLAND_DISPLAY", "XDG_"),
    *("DBUS_SESSION_BUS_ADDRESS", "PYTHON_KEYRING_BACKEND", "KF_RULE_CACHE_DIR"),
    *("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
)


def just_failed(paths: Paths) -> bool:
    """Whether a daemon could not start a moment ago, so that another would fare no better."""
    try:
        return abs(time.time() - paths.failed.stat().st_mtime) < _RESTART_SECONDS
    except OSError:
        return False


def ensure_daemon(paths: Paths) -> bool:
    """Start a daemon unless there is one, and say whether this call did."""
    if (lock := locks.claim(paths)) is None:
        return False
    spawn(paths, lock)
    return True


def spawn(paths: Paths, lock: int, python: str = sys.executable, secret: bytes = b"") -> None:
    """Start a daemon that takes over `lock`, and reads `secret` from a pipe."""
    import subprocess

    environment = {k: v for k, v in os.environ.items() if k.upper().startswith(_INHERITED)}
    if os.path.exists(bus := f"/run/user/{os.getuid()}/bus"):
        # Hosts hide this from MCP servers, and the keychain is behind it.
        environment.setdefault("DBUS_SESSION_BUS_ADDRESS", f"unix:path={bus}")
    with suppress(OSError):
        os.ftruncate(lock, 0)  # It may name the daemon that this one replaces.
    pipe, writer = os.pipe()
    os.write(writer, secret)
    os.close(writer)
    lock, pipe = _past_standard_streams(lock), _past_standard_streams(pipe)
    daemon = [python, "-P", "-X", "utf8", "-m", "afterword.daemon", str(lock), str(pipe)]
    try:
        # The shell ends at once, so that the daemon is no child of a long-lived client.
        subprocess.run(
            ["/bin/sh", "-c", '"$@" &', "afterword", *daemon],
            cwd="/",
            # Else glibc keeps a heap for each thread, and none of them shrinks.
            env=environment | paths.environment() | {"MALLOC_ARENA_MAX": "2"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=(lock, pipe),
            start_new_session=True,
        )
    finally:
        os.close(pipe)
        os.close(lock)


def _past_standard_streams(file: int) -> int:
    """In a program that has closed one of those, a file takes its number, which no child keeps."""
    moved = fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, 3)
    os.close(file)
    return moved


def become_daemon() -> None:
    os.umask(0o077)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Our matrices are small, and its threads spin.
    sys.setswitchinterval(0.0005)  # A hook must not wait 5 ms at a time for background work.


def on_request_to_end(action: Callable[[], None]) -> None:
    import signal

    signal.signal(signal.SIGTERM, lambda *_: action())


def lower_thread_priority() -> None:
    if sys.platform == "linux":  # Elsewhere a priority belongs to the whole process.
        os.nice(10)


def replace_with(program: str, *arguments: str) -> NoReturn:
    os.execv(program, [program, *arguments])


def kill_group(pid: int) -> None:
    """End a process that was started `DETACHED`, with its children."""
    import signal

    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def end(pid: int, seconds: float) -> None:
    """Ask a process to end, and after `seconds` make it."""
    import signal

    for ending in (signal.SIGTERM, signal.SIGKILL):  # The vault is safe against either.
        with suppress(ProcessLookupError):
            os.kill(pid, ending)
            os.kill(pid, signal.SIGCONT)
        if wait_for_exit(pid, seconds):
            return


def wait_for_exit(pid: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while is_running(pid):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
        if sys.platform != "linux" or b") Z " not in Path(f"/proc/{pid}/stat").read_bytes():
            return True
        # In a container, nobody may ever collect a process that has ended. Its lock goes only with
        # its last thread.
        return len(os.listdir(f"/proc/{pid}/task")) > 1
    except OSError:
        return False
