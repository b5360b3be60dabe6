"""The project that imported things belong to, from the little that their files say."""

import os
import re
from pathlib import PurePosixPath

from msgspec.structs import replace

from afterword.capture import gaps
from afterword.capture.clones import CLONE
from afterword.memory import PERSONAL, Place
from afterword.repo import identity, repository
from afterword.repo.git import git
from afterword.vault.memories import Selection
from afterword.vault.records import Kind
from afterword.vault.store import Vault

GONE = Kind("gone folder", str)  # By folder: the project that its sessions were filed under.


def of_folder(vault: Vault, said: Place, cwd: str) -> Place:
    """The branch and commit are those of the time, never today's."""
    here = identity.locate(cwd)
    if not cwd:
        place = here
    elif os.path.isabs(cwd) and os.path.isdir(cwd):
        place = replace(here, **_named(said.project)) if _reused(said, here) else here
    else:
        place = _gone(vault, said, here, cwd)
    return replace(place, branch=said.branch, commit=said.commit)


def of_name(vault: Vault, said: Place, here: Place) -> Place:
    """The one known project with the name that another tool gives, else a new one or `here`."""
    if said.name and said.name != here.name and said.name != os.path.basename(here.root):
        called = {
            vault.projects.group(place.project)[0]: place
            for place in _known_places(vault)
            if said.name in (place.name, os.path.basename(place.root))
        }
        if len(called) == 1:
            return replace(called.popitem()[1], folder="", branch="", commit="")
    elif said.name:
        return here
    if not said.project:
        return here
    known = (place for place in (here, *_known_places(vault)) if place.project == said.project)
    name = said.project.removeprefix("name:")
    new = Place(said.project, name if said.name else name.rpartition("/")[2])
    return replace(next(known, new), folder="", branch="", commit="")


def _is_remote(project: str) -> bool:
    return bool(project) and not project.startswith(("commit:", "path:"))


def _named(project: str) -> dict[str, str]:
    return {"project": project, "name": project.rpartition("/")[2]}


def _reused(said: Place, here: Place) -> bool:
    """Whether the folder has come to hold something else. A renamed remote keeps its commits."""
    if not _is_remote(said.project) or said.project == here.project:
        return False
    if not _is_remote(here.project):
        return here.project.startswith("path:")
    commit = said.commit if re.fullmatch(r"[0-9a-f]{7,64}", said.commit) else ""
    return not commit or git(here.root, "cat-file", "-e", commit) is None


def _gone(vault: Vault, said: Place, here: Place, cwd: str) -> Place:
    """A folder that was deleted or moved, or is on another machine."""
    real = os.path.normpath(os.path.join(here.root, here.folder)) if os.path.isabs(cwd) else cwd
    around = repository.find(real)
    if around and not _reused(said, here) and said.project in ("", here.project):
        known = _known_above(vault, real)
        return known if known and len(known.root) > len(here.root) else here
    start = identity.locate(said.root or cwd)
    if around or repository.find(start.root) or not f"{real}/".startswith(f"{start.root}/"):
        start = replace(identity.locate(""), root=real, **_named(f"path:{real}"))
    place = replace(start, folder=real[len(start.root) + 1 :])
    if _is_remote(said.project):
        return replace(place, **_named(said.project))
    if known := _known_above(vault, real):
        return known
    # Templates and forks share a root commit, so one counts only if it names a project already.
    if said.project and said.project in (known.project for known in _known_places(vault)):
        return replace(place, project=said.project)
    return place


def _known_above(vault: Vault, path: str) -> Place | None:
    for folder in map(str, (PurePosixPath(path), *PurePosixPath(path).parents)):
        below = path[len(folder) + 1 :]
        if (clone := vault.local.get(CLONE, folder)) and (clone.birthmark or not below):
            return Place(clone.project, clone.name, folder, below)
        if _is_remote(project := vault.local.get(GONE, folder) or ""):
            return Place(root=folder, folder=below, **_named(project))
    return None


def learn(vault: Vault, place: Place) -> None:
    """Some of a folder's transcripts name its remote and some do not. All are one project."""
    project, before = place.project, vault.local.get(GONE, place.root)
    if before == project or not place.root or os.path.isdir(place.root):
        return
    joinable = before == f"path:{place.root}" and not vault.projects.has_alias(before)
    if before and joinable and project not in vault.projects.group(before):
        vault.records.add(vault.projects.joining(before, project))
        gaps.publish(vault)
    with vault.db.transaction(durable=False):
        vault.local.put(GONE, place.root, project)


def _known_places(vault: Vault) -> list[Place]:
    clones = [Place(c.project, c.name, root) for root, c in vault.local.all(CLONE).items()]
    projects = (p for p in vault.memories.projects() if p != PERSONAL)
    latest = (vault.memories.newest(Selection(projects=[p]), 1) for p in projects)
    return [*(memory.place for found in latest for memory in found), *clones]
