"""Holding a memory against the code that is checked out now."""

from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from afterword.memory import ABSENT, Anchor, Memory, Place, Turn
from afterword.repo import branches, contents, definitions, git_history, renames, repository
from afterword.repo.git import NoAnswer
from afterword.repo.git_answers import GitAnswers
from afterword.repo.repository import Repository

TRIED = "tried on"
_MOST_REMARKS = 3
_EDITED = 2  # The rank of a file that is still there, with all that the memory names.


class Drift(NamedTuple):
    remarks: tuple[str, ...] = ()
    gone: float = 0.0  # The share of what it is about that no longer exists.
    branch_state: branches.BranchState = "merged"


class _Change(NamedTuple):
    rank: int  # The lowest matters most.
    remarks: tuple[str, ...]
    gone: bool = False


class Checkout:
    """For one prompt or request."""

    def __init__(self, place: Place, git: GitAnswers) -> None:
        self.place, self._git = place, git

    @cached_property
    def _repository(self) -> Repository | None:
        """None wherever a remark could mislead."""
        place = self.place
        found = repository.find(place.root) if place.branch and place.commit else None
        return found if found and found.ordinary else None

    def drift(self, memory: Memory) -> Drift:
        branch = memory.place.branch
        elsewhere = branch not in ("", self.place.branch)
        if not (memory.anchors or elsewhere) or not self._repository:
            return Drift()
        try:
            branch_state = self._branch_state(memory) if elsewhere else "merged"
        except NoAnswer:
            return Drift((f"from branch `{branch}`",))
        if branch_state == "abandoned":
            return Drift(
                (f"{TRIED} branch `{branch}`, which was abandoned unmerged",),
                branch_state=branch_state,
            )
        if branch_state == "unmerged":  # Its files differ here for that reason, which says it all.
            return Drift((f"from branch `{branch}`, not merged here",), branch_state=branch_state)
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
                return renames.current(found, self.place.commit, anchor, since, self._git)
        return ""

    def names_of(self, path: str) -> set[str]:
        if self.place.commit and (found := repository.find(self.place.root)):
            with suppress(NoAnswer):
                return renames.every_name(found, self.place.commit, path, self._git)
        return {path}

    def _branch_state(self, memory: Memory) -> branches.BranchState:
        assert self._repository
        then, changed = memory.place, memory.files if isinstance(memory, Turn) else ()
        edits = tuple(anchor for anchor in memory.anchors if anchor.path in changed and anchor.blob)
        # Memories of one commit and day share an answer, unless they have edits of their own.
        asked = then.branch, then.commit, edits, memory.time // 86_400 * 86_400
        branch_state = self._git.get(
            branches.state,
            *(self._repository, self.place.commit, *asked),
            state=self._repository.branch_stamp(then.branch),
        )
        if branch_state == "merged" or not edits:
            return branch_state
        # Edits that are not committed come along when the branch is switched.
        here = all(contents.blob(self.place.root, edit.path) == edit.blob for edit in edits)
        return "merged" if here else branch_state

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
            return memory.place.root == root or self._git.get(
                git_history.has_had, root, self.place.commit, path
            )
        return False
