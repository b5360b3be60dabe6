"""What kind of moment a prompt is. Most only steer work that the agent has in view."""

from datetime import datetime
from typing import Literal

from msgspec.structs import replace

from afterword.memory import Plain
from afterword.search.query import Query
from afterword.text import dates, english, words
from afterword.vault.sessions import Session

MomentKind = Literal["opening", "question", "error", "later", "steering"]

_LAST_PROMPT_CHARS = 300


class Moment(Plain, frozen=True):
    kind: MomentKind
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
            return english.subject(self.query.text)
        return words.terms(self.query.text)

    @property
    def is_receptive(self) -> bool:
        """The agent knows nothing yet, or the person asks about the past."""
        return self.kind in ("opening", "question")


def read_moment(prompt: str, session: Session) -> Moment:
    prompt, before = prompt.strip(), session.last_prompt
    asks = english.is_question(prompt)
    if reason := _nothing_to_look_up(prompt, before, asks):
        return Moment("steering", reason=reason)
    kind: MomentKind = "later"
    if asks and english.recollects(prompt):
        kind = "question"
    elif not session.recalls:
        kind = "opening"
    elif english.shows_error(prompt):
        kind = "error"
    return Moment(kind, prompt, Query.of(prompt, after=before))


def _nothing_to_look_up(prompt: str, before: str, asks: bool) -> str:
    if asks and before and english.leans_on_context(prompt):
        return "" if english.particulars(before) else "The prompt follows up on an everyday order."
    if english.is_assent(prompt):
        return "The prompt has nothing to look up."
    if english.is_chore(prompt):
        return "The prompt is an everyday order that names nothing particular."
    if len(prompt) <= _LAST_PROMPT_CHARS:
        _, undated = dates.find(prompt, datetime.now())
        if not english.subject(undated):
            return "The prompt names no subject."
    return ""


def after(session: Session, prompt: str, *, looked_up: bool) -> Session:
    """With the latest prompt that can stand alone, for a follow-up to be read with."""
    if looked_up:
        session = replace(session, recalls=session.recalls + 1)
    follows_up = session.last_prompt and english.leans_on_context(prompt)
    if follows_up or english.is_assent(prompt):
        return session
    return replace(session, last_prompt=prompt[:_LAST_PROMPT_CHARS])
