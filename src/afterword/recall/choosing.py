"""From a prompt to the few excerpts that are worth injecting."""

import math
from typing import NamedTuple

from afterword.memory import PERSONAL, Place
from afterword.notes import marks
from afterword.privacy.printable import one_line
from afterword.protocol.recall import Verdict
from afterword.recall import frame
from afterword.recall.frame import Excerpt
from afterword.recall.session import Session
from afterword.search import phrasing, ranking
from afterword.search.index import Index, tag
from afterword.search.passages import Trait
from afterword.search.query import Query
from afterword.search.ranking import Mask
from afterword.search.shard import Shard
from afterword.vault.store import Vault


class Choice(NamedTuple):
    excerpts: tuple[Excerpt, ...] = ()
    taken: tuple[Verdict, ...] = ()
    passed_over: tuple[Verdict, ...] = ()
    skipped: str = ""  # Why nothing was looked up.


def choose(
    vault: Vault,
    index: Index,
    prompt: str,
    place: Place,
    session: Session,
    budget: int,
    deadline: float = math.inf,
) -> Choice:
    if phrasing.is_chore(prompt):
        return Choice(skipped="The prompt names nothing to look up.")

    def allow(shard: Shard) -> Mask:
        own = (shard.session == tag(session.id)) & (shard.time >= session.compacted)
        mask: Mask = shard.alive & ~own & (shard.traits & Trait.OPEN.value == 0)
        return mask

    shard = index.shard([*vault.projects.group(place.project), PERSONAL])
    query = Query.of(prompt, after=session.last_prompt)
    hits = ranking.rank(index, shard, query, allow, depth=30, deadline=deadline)
    muted = marks.marked(vault, "muted")
    excerpts: dict[str, Excerpt] = {}
    taken: list[Verdict] = []
    passed: list[Verdict] = []
    room = budget - frame.FRAME_CHARS
    for hit in hits[:8]:
        memory = vault.memories.get(hit.id)
        if not memory or hit.id in excerpts:
            continue
        excerpt = Excerpt(memory, (hit.passage,), (0,))
        reason = ""
        if hit.score + 0.3 * phrasing.is_question(prompt) < 1.15:
            reason = "too weak a match"
        elif hit.id in muted:
            reason = "muted"
        elif hit.id in session.shown:
            reason = "this session has it already"
        elif len(frame.line(excerpt)) > room:
            reason = "over the budget"
        verdict = Verdict(hit.id, reason or "matches", hit.score, one_line(hit.passage.text, 120))
        (passed if reason else taken).append(verdict)
        if not reason:
            excerpts[hit.id] = excerpt
            room -= len(frame.line(excerpt))
    return Choice(tuple(excerpts.values()), tuple(taken), tuple(passed))
