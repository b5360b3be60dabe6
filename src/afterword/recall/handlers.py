"""Requests about recall: what it did, what it would do, and the latest work."""

import time
from collections.abc import Sequence

from afterword import limits
from afterword.errors import AfterwordError
from afterword.memory import Event, Place
from afterword.privacy.gate import Gate
from afterword.protocol.handoff import GetHandoff, Handoff
from afterword.protocol.recall import ListRecalls, Recall, TryPrompt
from afterword.recall import handoff, log, pipeline
from afterword.repo.git_answers import GitAnswers
from afterword.search.index import Index
from afterword.settings import Settings
from afterword.vault.sessions import Session
from afterword.vault.store import Vault


def list_recalls(request: ListRecalls, vault: Vault, projects: Sequence[str]) -> list[Recall]:
    recalls = log.latest(vault.local)
    if request.session:
        recalls = [recall for recall in recalls if recall.session.startswith(request.session)]
    else:
        recalls = [recall for recall in recalls if recall.project in projects]
    return recalls[request.offset :][: request.limit]


def try_prompt(
    request: TryPrompt,
    vault: Vault,
    index: Index,
    git: GitAnswers,
    gate: Gate,
    place: Place,
    settings: Settings,
) -> Recall:
    limits.require("prompt", request.prompt, limits.QUERY_CHARS)
    prompt = gate.clean(request.prompt)
    event = Event(kind="prompt", host="", session="", time=time.time(), cwd="", place=place)
    session, budget = Session(host="", id="trial"), settings.prompt_budget
    choice = pipeline.recall(vault, index, git, prompt, place, session, budget)
    return log.entry(event, prompt, choice)


def get_handoff(request: GetHandoff, vault: Vault, place: Place) -> Handoff:
    if found := handoff.latest(vault, place, session=request.session):
        return found
    where = "recent session with that id" if request.session else "work"
    raise AfterwordError(f"This project has no {where} to hand off; see `afterword list`.")
