"""Noticing that a clone we know has a new identity: it gained a remote, or that was renamed."""

from afterword.capture import gaps
from afterword.memory import Place, Plain
from afterword.repo import repository
from afterword.repo.git import git
from afterword.vault.records import Kind
from afterword.vault.store import Vault


class Clone(Plain, frozen=True):
    project: str
    name: str
    birthmark: str = ""
    commit: str = ""


CLONE = Kind("clone", Clone)  # By the folder of its main working tree.


def notice(vault: Vault, place: Place) -> None:
    found = repository.find(place.root)
    folder = found.main_root if found else place.root
    known = vault.local.get(CLONE, folder)
    now = Clone(place.project, place.name, found.birthmark() if found else "", place.commit)
    if known and (known.project, known.birthmark) == (now.project, now.birthmark):
        return
    if known and not found:
        return  # The folder is gone, or holds no repository at the moment.
    with vault.db.transaction():
        joins = known and _same_clone(known, now, folder) and _may_join(vault, known, now)
        if known and joins:
            vault.records.add(vault.projects.joining(known.project, now.project))
        vault.local.put(CLONE, folder, now)
    if joins:
        gaps.publish(vault)


def _same_clone(known: Clone, now: Clone, folder: str) -> bool:
    if not known.birthmark:
        return True  # A plain folder in which somebody ran `git init`.
    return known.birthmark == now.birthmark and (
        not known.commit or git(folder, "cat-file", "-e", known.commit) is not None
    )


def _may_join(vault: Vault, known: Clone, now: Clone) -> bool:
    # An identity is joined once. Otherwise two copies of one template would meet through it.
    projects = vault.projects
    if projects.has_alias(known.project) or now.project in projects.group(known.project):
        return False
    # Removing a remote leaves a root commit that other remotes' clones may share. A root commit
    # may follow another, though: it was amended, or an orphan branch is checked out.
    return _strength(now.project) >= _strength(known.project)


def _strength(project: str) -> int:
    return {"path": 0, "commit": 1}.get(project.partition(":")[0], 2)
