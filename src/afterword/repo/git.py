"""Asking git, without its locks, its network or any program that a repository names."""

import os

_SAFE = (
    *("--no-optional-locks", "--no-pager", "--literal-pathspecs"),
    *("-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "-c", "core.quotePath=false"),
    *("-c", "protocol.allow=never", "-c", "log.showSignature=false"),
)


class NoAnswer(Exception):
    """Git is missing or too slow, which must not be read as a no."""


def git(folder: str, *arguments: str, seconds: float = 2.0, stdin: str = "") -> str | None:
    """Git's output, or None if it fails, is missing or takes too long."""
    try:
        return ask(folder, *arguments, seconds=seconds, stdin=stdin)
    except NoAnswer:
        return None


def ask(folder: str, *arguments: str, seconds: float = 5.0, stdin: str = "") -> str | None:
    """Git's output, or None if git says no.

    Commands that read the working tree (`status`, `diff` without two commits) run the repository's
    filters, and patches need `--no-ext-diff --no-textconv`.
    """
    import subprocess

    environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
    try:
        done = subprocess.run(
            ["git", *_SAFE, "-C", folder, *arguments],
            env=environment | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise NoAnswer from error
    return done.stdout.removesuffix("\n") if done.returncode == 0 else None
