"""Finding the files and symbols that a memory is about, with their state now."""

import os
import time
from collections.abc import Callable, Sequence

from afterword.memory import Anchor, Place
from afterword.repo import contents, definitions, git_history, mentions, packages, repository
from afterword.repo.git import git

_MOST_ANCHORS = 50
_MOST_SOUGHT = 8
_LARGE_INDEX = 2**19  # About 5,000 files. A search through more does not fit in a hook.
_PATIENT_SECONDS = 1.0


def find(
    place: Place,
    text: str,
    changed: Sequence[str] = (),
    *,
    hides: Callable[[str], bool],
    seconds: float = 0.0,
) -> tuple[Anchor, ...]:
    """`seconds` is how long git may search for what the text names without saying where it is."""
    if not os.path.isabs(root := place.root):
        return ()
    deadline = time.monotonic() + seconds
    changed = [path for path in changed if contents.is_inside(path)]
    named = {mention: _nearby(place, mention, changed) for mention in mentions.paths(text)}
    lost = [name for name, path in named.items() if not path and mentions.has_suffix(name)]
    found = repository.find(root) if seconds else None
    if found and lost:
        named |= _tracked(place, lost, seconds)

    def shown(path: str) -> bool:
        return bool(path) and not path.startswith(".git/") and not hides(f"{root}/{path}")

    paths = [*filter(shown, dict.fromkeys([*named.values(), *changed]))][:_MOST_ANCHORS]
    symbols = mentions.symbols(text)
    anchors = [
        Anchor(path, contents.blob(root, path), tuple(definitions.of(root, path, symbols)))
        for path in paths
    ]
    if found and not anchors:
        sought = [*filter(mentions.is_compound, symbols)] or symbols
        homes = _homes(place, found, sought[:_MOST_SOUGHT], deadline - time.monotonic())
        anchors = [_of_symbols(root, path, homes[path]) for path in filter(shown, homes)]
    return tuple(anchors)


def _nearby(place: Place, mention: str, changed: Sequence[str]) -> str:
    if own := next((path for path in changed if mentions.means(mention, path)), ""):
        return own
    for folder in dict.fromkeys([place.folder, ""]):
        path = os.path.normpath(os.path.join(place.root, folder, mention))
        path = path.removeprefix(os.path.join(place.root, ""))
        if contents.exists(place.root, path):
            return path
    return ""


def _tracked(place: Place, names: list[str], seconds: float) -> dict[str, str]:
    """For each end of a path, the one tracked file that has it: in this package, or else at all."""
    names = [name for name in names if contents.is_inside(name)]
    patterns = [f"--exclude=**/{name}" for name in names]
    options = "-z", "--cached", "--ignored"
    listed = git_history.names(
        git(place.root, "ls-files", *options, *patterns, seconds=seconds) if names else ""
    )
    package, found = packages.of(place.root, place.folder), {}
    for name in names:
        fitting = [path for path in listed if mentions.means(name, path)]
        fitting = [path for path in fitting if path.startswith(f"{package}/")] or fitting
        if len(fitting) == 1 and contents.exists(place.root, fitting[0]):
            found[name] = fitting[0]
    return found


def _homes(
    place: Place, found: repository.Repository, symbols: list[str], seconds: float
) -> dict[str, list[str]]:
    if not symbols or seconds <= 0:
        return {}
    index, folder = repository.stamp(f"{found.git_dir}/index"), ""
    large = index and index[1] > _LARGE_INDEX and seconds < _PATIENT_SECONDS
    if large and not (folder := packages.of(place.root, place.folder)):
        return {}
    return definitions.homes(place.root, folder, symbols, seconds)


def _of_symbols(root: str, path: str, symbols: list[str]) -> Anchor:
    defined = definitions.of(root, path, symbols)
    return Anchor(path, contents.blob(root, path), tuple(defined), definitions.digest(defined))
