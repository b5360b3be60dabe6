"""What kind of moment a prompt is. Most only steer work that the agent has in view."""

from datetime import datetime
from typing import Literal

from afterword.memory import Plain
from afterword.recall.session import Session
from afterword.search import dates, phrasing, words
from afterword.search.query import Query

Kind = Literal["opening", "question", "error", "later", "steering"]

_LAST_PROMPT_CHARS = 300


class Moment(Plain, frozen=True):
    kind: Kind
    prompt: str = ""
    query: Query = Query("")
    reason: str = ""  # Why nothing is looked up.

    @property
    def wants_memory(self) -> bool:
        return self.kind != "steering"

    @property
    def terms(self) -> set[str]:
        """In "what did we decide about taxes?", only the taxes are to be looked for."""
        if self.kind == "question":
            return phrasing.subject(self.query.text)
        return words.terms(self.query.text)

    @property
    def is_receptive(self) -> bool:
        """The agent knows nothing yet, or the person asks about the past."""
        return self.kind in ("opening", "question")


def read_moment(prompt: str, session: Session) -> Moment:
    prompt, before = prompt.strip(), session.last_prompt
    asks = phrasing.is_question(prompt)
    if reason := _nothing_to_look_up(prompt, before, asks):
        return Moment("steering", reason=reason)
    kind: Kind = "later"
    if asks and phrasing.recollects(prompt):
        kind = "question"
    elif not session.recalls:
        kind = "opening"
    elif phrasing.shows_error(prompt):
        kind = "error"
    return Moment(kind, prompt, Query.of(prompt, after=before))


def _nothing_to_look_up(prompt: str, before: str, asks: bool) -> str:
    if asks and before and phrasing.leans_on_context(prompt):
        return "" if phrasing.particulars(before) else "The prompt follows up on an everyday order."
    if phrasing.is_assent(prompt):
        return "The prompt has nothing to look up."
    if phrasing.is_chore(prompt):
        return "The prompt is an everyday order that names nothing particular."
    if len(prompt) <= _LAST_PROMPT_CHARS:
        _, undated = dates.find(prompt, datetime.now())
        if not phrasing.subject(undated):
            return "The prompt names no subject."
    return ""


def remember(session: Session, prompt: str, *, looked_up: bool) -> None:
    """Keep the latest prompt that can stand alone, for a follow-up to be read with."""
    if looked_up:
        session.recalls += 1
    follows_up = session.last_prompt and phrasing.leans_on_context(prompt)
    if not follows_up and not phrasing.is_assent(prompt):
        session.last_prompt = prompt[:_LAST_PROMPT_CHARS]
