"""Following a file to its other names."""

import posixpath

from afterword.memory import Anchor
from afterword.repo import contents, git_history
from afterword.repo.git import ask
from afterword.repo.git_answers import GitAnswers
from afterword.repo.repository import Repository, stamp

_MOST_HOPS = 6
_MOST_CANDIDATES = 300
_SHARED_LINES = 0.5  # As git has it.
_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"


def current(found: Repository, head: str, anchor: Anchor, since: str, git: GitAnswers) -> str:
    """Where a file that is missing has gone, if it still exists. `since` is the commit then."""
    path = anchor.path
    for _ in range(_MOST_HOPS):
        moved = git.get(git_history.removal, found.root, head, path)
        if moved is None:
            state = head, stamp(f"{found.git_dir}/index"), _folder_stamp(found.root, path)
            moved = git.get(_uncommitted, found.root, path, anchor.blob, since, state=state)
        if not moved or contents.exists(found.root, moved):
            return moved
        path = moved
    return ""


def every_name(found: Repository, head: str, path: str, git: GitAnswers) -> set[str]:
    """All that a file has been called, whichever of its names is given."""
    root, names = found.root, {path}
    if not contents.exists(root, path):
        names.add(path := current(found, head, Anchor(path), "", git) or path)
    staged = git.get(git_history.staged_renames, root, state=stamp(f"{found.git_dir}/index"))
    path = next((old for old, new in staged.items() if new == path), path)
    return {*names, path, *git.get(git_history.former_names, root, head, path)}


def _uncommitted(root: str, path: str, blob: str, since: str) -> str:
    """Git pairs no names if the old one was never committed, or the new one is not added yet."""
    if staged := git_history.staged_renames(root).get(path):
        return staged
    base = since if git_history.known(root, since) else "HEAD"
    added = ask(root, "diff-index", "--cached", "-z", "--name-only", "--diff-filter=A", base)
    untracked = ask(root, "ls-files", "-z", "--others", "--exclude-standard")
    suffix = posixpath.splitext(path)[1]
    new = [*git_history.names(added), *git_history.names(untracked)]
    new = sorted(new, key=lambda name: not name.endswith(suffix))[:_MOST_CANDIDATES]
    if blob not in ("", _EMPTY_BLOB):
        for name in new:
            if contents.blob(root, name) == blob:
                return name
    old = _lines(ask(root, "cat-file", "blob", f"HEAD:{path}") or "")
    likeness = {name: _likeness(old, _lines(contents.text(root, name))) for name in new if old}
    best = max(likeness, key=likeness.__getitem__, default="")
    return best if best and likeness[best] > _SHARED_LINES else ""


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines()} - {""}


def _likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one), len(other))


def _folder_stamp(root: str, path: str) -> object:
    while path and not stamp(f"{root}/{path}"):
        path = posixpath.dirname(path)
    return stamp(f"{root}/{path}")
