"""What the notes of `reflect --deep` say is outdated, which is surer than any resemblance."""

from collections.abc import Callable

from msgspec.structs import replace

from afterword.memory import SHORT_ID, Memory, Note
from afterword.recall.matches import Match
from afterword.vault import marks
from afterword.vault.store import Vault


class Outdated:
    def __init__(self, vault: Vault, is_eligible: Callable[[Memory], bool]) -> None:
        notes = [note for note in vault.records.latest(marks.NOTE).values() if note.sources]
        self._read = {id for note in notes for id in (note.id, *note.sources)}
        self._later: dict[str, Note] = {}
        for note in sorted(notes, key=lambda note: note.time):
            if note.outdates and not marks.replaced_by(vault, note) and is_eligible(note):
                self._later |= dict.fromkeys(note.outdates, note)
        for note in notes:  # What outdates a note outdates the turn that it sums up.
            if note.id in self._later:
                self._later.setdefault(note.turn, self._later[note.id])

    def was_compared(self, earlier: Memory, later: Memory) -> bool:
        """Whether the model that wrote a note has read the later memory too."""
        return isinstance(earlier, Note) and earlier.id in self._read and later.id in self._read

    def bring_in(self, found: dict[str, Match]) -> None:
        """Have each outdated match need the latest note on its subject."""
        for id, match in list(found.items()):
            latest = match.memory
            while (later := self._later.get(latest.id)) and later.time > latest.time:
                latest = later
            if latest is match.memory:
                continue
            new = found.get(latest.id) or Match(latest, signals=match.signals, asked=match.asked)
            reason = new.reason or f"it outdates {id[:SHORT_ID]}"
            found[latest.id] = replace(new, score=max(new.score, match.score), reason=reason)
            remark = f"earlier, see {latest.id[:SHORT_ID]}"
            found[id] = replace(found[id], needs=latest.id, remark=remark)
