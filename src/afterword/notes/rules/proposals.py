"""What may be a rule. A proposal is no note, so no agent gets it before the person accepts it."""

from msgspec.structs import replace

from afterword.browse.viewer import Viewer
from afterword.memory import PERSONAL, Note, Plain
from afterword.notes import dismissals
from afterword.notes.rules import standing, wording
from afterword.notes.rules.repeats import Repeat, Repeats
from afterword.notes.rules.standing import Saying
from afterword.repo.instruction_files import InstructionFiles
from afterword.text import claims
from afterword.vault import marks
from afterword.vault.records import Kind
from afterword.vault.store import Vault


class Proposal(Plain, frozen=True, kw_only=True):
    id: str  # Also its key as a dismissal, so a rejected one stays rejected.
    project: str
    text: str
    sayings: tuple[Saying, ...] = ()  # Oldest first.
    replaces: str = ""  # A rule that the person has changed their mind about.
    turn: str = ""  # If word lists found it: the turn that has the text.

    @property
    def last_said(self) -> float:
        return self.sayings[-1].time


PROPOSAL = Kind("proposal", Proposal)  # Those of `reflect`, by id.


def stored(vault: Vault, projects: tuple[str, ...]) -> list[Proposal]:
    """With the rejected ones."""
    return [each for each in vault.local.all(PROPOSAL).values() if each.project in projects]


def from_reflect(vault: Vault, projects: tuple[str, ...]) -> list[Proposal]:
    """Without those that the person rejected, took back in a later prompt, or has saved since."""
    rejected = dismissals.keys(vault)
    found = [each for each in stored(vault, projects) if each.id not in rejected]
    rules = standing.current(vault, [*projects, PERSONAL]) if found else []
    taken_back = {each.replaces: each.last_said for each in found}
    return [
        _against(each, rules)
        for each in found
        if each.last_said > taken_back.get(each.id, 0)
        if not any(wording.restates(each.text, rule.text) for rule in rules)
    ]


def _against(proposal: Proposal, rules: list[Note]) -> Proposal:
    """It would replace a rule that it reverses, but none that is newer than the person's words."""
    for rule in (rule for rule in rules if not rule.personal):
        if wording.reverses(proposal.text, rule.text):
            return replace(proposal, replaces=rule.id)
        if rule.id == proposal.replaces and rule.time > proposal.last_said and not rule.reflected:
            proposal = replace(proposal, replaces="")
    return proposal


def from_repeats(viewer: Viewer, repeats: Repeats) -> list[Proposal]:
    """Those that no rule, be it retired, no other proposal and no instruction file has."""
    vault, instructions = viewer.vault, InstructionFiles(viewer.place)
    others, rejected = stored(vault, viewer.projects), dismissals.keys(vault)
    texts = [note.text for note in marks.notes_of(vault, viewer.scopes) if note.is_rule]
    texts += [other.text for other in others]
    sayings = [each for each in vault.records.latest(standing.SAYING).values() if each.rule]
    heard = {each.turn for each in sayings} | {s.turn for other in others for s in other.sayings}

    def is_known(repeat: Repeat) -> bool:
        if dismissals.key(*repeat.claim) in rejected:
            return True
        if sum(turn.id in heard for turn, _ in repeat.sayings) >= len(repeat.sayings) / 2:
            return True
        said = {sentence for _, sentence in repeat.sayings}
        return any(map(instructions.says, said)) or any(
            wording.restates(sentence, text) for sentence in said for text in texts
        )

    return [_proposal(each) for each in repeats.find(viewer.projects) if not is_known(each)]


def _proposal(repeat: Repeat) -> Proposal:
    turn, text = max(reversed(repeat.sayings), key=lambda said: len(claims.claim(said[1])))
    by_session = {turn.session: standing.quoting(turn, said) for turn, said in repeat.sayings}
    return Proposal(
        id=dismissals.key(*repeat.claim),
        project=turn.project,
        text=text,
        sayings=tuple(sorted(filter(None, by_session.values()), key=lambda each: each.time)),
        turn=turn.id,
    )
