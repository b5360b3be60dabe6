"""What commits say of files and of each other. Nothing here reads the working tree's files."""

import re
from functools import lru_cache

from afterword.repo.git import ask

_PLAIN = "--no-ext-diff", "--no-textconv", "--no-color"
_PATCH = *_PLAIN, "-p", "-U0", "--no-renames", "--no-prefix"
_RENAMES = *_PLAIN, "-z", "-M", "--name-status", "--diff-filter=R"
_SAME_WORK = 0.9  # A squash may carry a reviewer's small fixes, or resolve a conflict.
_MOST_ANCESTORS = 20_000
_MOST_PATHS = 200
_OBJECT = re.compile(r"[0-9a-f]{7,64}")


def known(root: str, commit: str) -> bool:
    """A commit may come from an import or a teammate, so it is no argument until it looks right."""
    return bool(_OBJECT.fullmatch(commit)) and ask(root, "cat-file", "-t", commit) == "commit"


@lru_cache(maxsize=4)
def ancestors(root: str, head: str) -> frozenset[str]:
    """The latest of them, which settles most questions about most memories at once."""
    return frozenset((ask(root, "rev-list", f"-{_MOST_ANCESTORS}", head) or "").split())


@lru_cache(maxsize=4_096)
def contains(root: str, head: str, commit: str) -> bool:
    """Whether a commit's work is in `head`: merged, or else squashed, rebased or picked."""
    if commit in ancestors(root, head):
        return True
    if not (base := ask(root, "merge-base", commit, head)):
        return False
    if base.startswith(commit):
        return True
    paths = names(ask(root, "diff-tree", "-r", "-z", "--name-only", base, commit))[:_MOST_PATHS]
    if not paths:
        return False
    work = _lines(ask(root, "diff-tree", *_PATCH, base, commit, "--", *paths))
    landed = _lines(ask(root, "log", *_PATCH, "--format=", f"{base}..{head}", "--", *paths))
    return len(work & landed) >= _SAME_WORK * len(work)


def has_had(root: str, head: str, path: str, blob: str = "") -> bool:
    """Whether a file, or this content of it, was ever committed here."""
    options = *_PLAIN, "--raw", "--no-abbrev", "--format=", "-200"
    versions = ask(root, "log", *options, head, "--", path)
    return bool(versions and blob in versions)


def removal(root: str, head: str, path: str) -> str | None:
    """The name that a commit gave a file, empty if it deleted it, or None if none did either."""
    options = *_PLAIN, "-1", "--no-renames", "--no-follow", "--name-status", "--format=%H"
    commit, _, change = (ask(root, "log", *options, head, "--", path) or "").partition("\n")
    if not change.lstrip().startswith("D"):
        return None
    return _pairs(ask(root, "diff-tree", "-r", *_RENAMES, f"{commit}^", commit)).get(path, "")


def staged_renames(root: str) -> dict[str, str]:
    return _pairs(ask(root, "diff-index", "--cached", *_RENAMES, "HEAD"))


def former_names(root: str, head: str, path: str) -> list[str]:
    return [*_pairs(ask(root, "log", "--follow", "--format=", *_RENAMES, head, "--", path))]


def names(listing: str | None) -> list[str]:
    return [name for name in (listing or "").split("\0") if name]


def _pairs(listing: str | None) -> dict[str, str]:
    fields = names(listing)
    return dict(zip(fields[1::3], fields[2::3], strict=False))


def _lines(patch: str | None) -> set[tuple[str, str]]:
    """Each added and removed line, with its file. A file without lines counts by its name."""
    found, file = set(), ""
    for line in (patch or "").split("\n"):
        if line.startswith("diff --git "):
            found.add((file := line, ""))
        elif line[:1] in "+-" and line[1:].strip() and not line.startswith(("+++ ", "--- ")):
            found.add((file, line.rstrip()))
    return found
