"""Running one of our own commands, where the page is to give exactly what the command gives."""

import subprocess
import sys

from afterword.errors import AfterwordError


def output(cwd: str, *arguments: str) -> str:
    command = [sys.executable, "-P", "-m", "afterword", *arguments, "--json"]
    done = subprocess.run(
        command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )
    if not done.stdout:  # The exit code cannot tell: `doctor` reports a problem with 1.
        said = done.stderr.strip().removeprefix("afterword: ")
        raise AfterwordError(said or f"`afterword {arguments[0]}` was stopped; try again.")
    return done.stdout
