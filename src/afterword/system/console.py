"""Making this process fit to run a command, however it was started."""

import gc
import io
import os
import sys

from afterword.errors import AfterwordError


def prepare() -> None:
    gc.set_threshold(20_000)  # Imports make many objects, and no garbage.
    if sys.getfilesystemencoding() != "utf-8":
        # The daemon and the hosts' files spell paths in UTF-8, whatever the locale says.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if (stream := getattr(sys, name)) is None:  # Closed, so the next file would take its place.
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def here() -> str:
    try:
        return os.getcwd().encode(errors="replace").decode()
    except FileNotFoundError:
        raise AfterwordError("The working directory is gone; change to one that exists.") from None


def drop_output() -> None:
    """Or Python would try to write it again on its way out, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
