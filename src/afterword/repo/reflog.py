"""The commits that were made on a branch in this clone, even if the branch has been deleted."""

import re
from contextlib import suppress
from pathlib import Path

from afterword.repo.repository import Repository

_ENTRY = re.compile(r"^(\w+) (\w+) [^\t\n]*\t(.*)$", re.MULTILINE)
_SWITCH = re.compile(r"checkout: moving from (\S+) to (\S+)")


def commits_on(repository: Repository, branch: str) -> list[tuple[str, str]]:
    """Each with the commit that the branch was at before it, oldest first."""
    common = Path(repository.common_dir)
    own = _entries(common / "logs/refs/heads" / branch)
    made = [(old, new) for old, new, message in own if message.startswith("commit")]
    # A branch's own log goes with it, but HEAD's tells what was done until the branch was left.
    for log in [] if made else [common / "logs/HEAD", *common.glob("worktrees/*/logs/HEAD")]:
        stretch = list[tuple[str, str]]()
        for old, new, message in _entries(log):
            if switch := _SWITCH.match(message):
                if switch[1] == branch:
                    made += stretch
                stretch = []
            elif message.startswith("commit"):
                stretch.append((old, new))
    return made


def _entries(log: Path) -> list[tuple[str, str, str]]:
    with suppress(OSError, ValueError):
        return _ENTRY.findall(log.read_text("utf-8", "replace"))
    return []
