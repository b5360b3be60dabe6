"""Holding a memory against the code that is checked out now."""

import time
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from afterword.code import branches, contents, definitions, renames
from afterword.git import history, repository
from afterword.git.patience import within
from afterword.git.repository import Repository
from afterword.git.run import NoAnswer
from afterword.memory import ABSENT, Anchor, Memory, Place, Turn

TRIED = "tried on"
_MOST_REMARKS = 3
_EDITED = 2  # The rank of a file that is still there, with all that the memory names.


class Drift(NamedTuple):
    remarks: tuple[str, ...] = ()
    gone: float = 0.0  # The share of what it is about that no longer exists.
    fate: branches.Fate = "merged"


class _Change(NamedTuple):
    rank: int  # The lowest matters most.
    remarks: tuple[str, ...]
    gone: bool = False


class Checkout:
    """For one prompt or request. `seconds` is how long it may wait for git in all."""

    def __init__(self, place: Place, seconds: float) -> None:
        self.place, self._deadline = place, time.monotonic() + seconds

    @cached_property
    def _repository(self) -> Repository | None:
        """None wherever a mark could mislead."""
        place = self.place
        found = repository.find(place.root) if place.branch and place.commit else None
        return found if found and found.ordinary else None

    def drift(self, memory: Memory) -> Drift:
        branch = memory.place.branch
        elsewhere = branch not in ("", self.place.branch)
        if not (memory.anchors or elsewhere) or not self._repository:
            return Drift()
        try:
            fate = self._fate(memory) if elsewhere else "merged"
        except NoAnswer:
            return Drift((f"from branch `{branch}`",))
        if fate == "abandoned":
            return Drift((f"{TRIED} branch `{branch}`, which was abandoned unmerged",), fate=fate)
        if fate == "unmerged":  # Its files differ here for that reason, which says it all.
            return Drift((f"from branch `{branch}`, not merged here",), fate=fate)
        changes = sorted(filter(None, (self._change(memory, a) for a in memory.anchors)))
        # In real work most files change again, so only the first of those is named.
        named = min(sum(change.rank < _EDITED for change in changes) + 1, _MOST_REMARKS)
        remarks = [remark for change in changes[:named] for remark in change.remarks]
        if more := len(changes[named:]):
            remarks.append(f"{more} more of its files changed")
        gone = sum(change.gone for change in changes) / max(len(memory.anchors), 1)
        return Drift(tuple(remarks), gone)

    def name_now(self, memory: Memory, anchor: Anchor) -> str:
        """Empty if the file is gone."""
        if contents.exists(self.place.root, anchor.path):
            return anchor.path
        if (found := self._repository) and contents.is_inside(anchor.path):
            with suppress(NoAnswer):
                since = memory.place.commit
                return renames.current(found, self.place.commit, anchor, since, self._deadline)
        return ""

    def names_of(self, path: str) -> set[str]:
        if self.place.commit and (found := repository.find(self.place.root)):
            with suppress(NoAnswer):
                return renames.every_name(found, self.place.commit, path, self._deadline)
        return {path}

    def _fate(self, memory: Memory) -> branches.Fate:
        assert self._repository
        then, changed = memory.place, memory.files if isinstance(memory, Turn) else ()
        edits = tuple(anchor for anchor in memory.anchors if anchor.path in changed and anchor.blob)
        # Memories of one commit and day share an answer, unless they have edits of their own.
        asked = then.branch, then.commit, edits, memory.time // 86_400 * 86_400
        fate = within(
            self._deadline,
            branches.fate,
            *(self._repository, self.place.commit, *asked),
            state=self._repository.branch_stamp(then.branch),
        )
        if fate == "merged" or not edits:
            return fate
        # Edits that are not committed come along when the branch is switched.
        here = all(contents.blob(self.place.root, edit.path) == edit.blob for edit in edits)
        return "merged" if here else fate

    def _change(self, memory: Memory, anchor: Anchor) -> _Change | None:
        root, path, remarks = self.place.root, anchor.path, list[str]()
        if (blob := contents.blob(root, path)) == ABSENT:
            if not (path := self.name_now(memory, anchor)):
                missed = self._belongs_here(memory, anchor.path)
                return _Change(0, (f"`{anchor.path}` no longer exists",), True) if missed else None
            blob = contents.blob(root, path)
            remarks.append(f"`{anchor.path}` is now `{path}`")
        lost = []
        if anchor.blob and blob != anchor.blob:
            defined = definitions.of(root, path, anchor.symbols)
            lost = [symbol for symbol in anchor.symbols if symbol not in defined]
            if not anchor.definitions:
                remarks.append(f"`{path}` has changed since")
            elif not lost and definitions.digest(defined) != anchor.definitions:
                named = " or ".join(f"`{symbol}`" for symbol in anchor.symbols[:_MOST_REMARKS])
                remarks.append(f"{named} in `{path}` has changed since")
            remarks += [f"`{s}` no longer exists in `{path}`" for s in lost[:_MOST_REMARKS]]
        gone = bool(lost) and len(lost) == len(anchor.symbols)
        rank = 1 if lost or path != anchor.path else _EDITED
        return _Change(rank, tuple(remarks), gone) if remarks else None

    def _belongs_here(self, memory: Memory, path: str) -> bool:
        """A file that git ignores is missing from every other clone, and is not gone for that."""
        root = self.place.root
        if not contents.is_inside(path):
            return False
        with suppress(NoAnswer):
            return memory.place.root == root or within(
                self._deadline, history.has_had, root, self.place.commit, path
            )
        return False
