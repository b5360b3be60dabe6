"""What a prompt is given: the latest work if it asks for that, or else a few memories."""

import time

from afterword.capture import gaps
from afterword.capture.backlog import Backlog
from afterword.memory import SHORT_ID, Reply
from afterword.privacy.gate import Gate
from afterword.privacy.printable import one_line
from afterword.privacy.wishes import wish
from afterword.recall import frame, handoff, log, moment, pipeline
from afterword.recall.pipeline import Choice
from afterword.recall.reply import PendingReply
from afterword.search.index import Index
from afterword.search.model_loader import ModelLoader

# Counted from the hook's start, which waits two seconds.
_PREPARE_SECONDS = 1.6
_RECALL_SECONDS = 1.8
_WARM_PREPARE_SECONDS = 0.25
_HOOK_SECONDS = 2.0

_HANDOFF_PREPARE_SECONDS = 0.5
_HANDOFF_BUDGETS = 2  # It was asked for, so it may take twice what a recall would.
_HANDOFF_CHARS = 2_400  # Under every host's limit in any writing system.

_ACKNOWLEDGED = {
    "skip_turn": "Afterword will not remember this turn.",
    "off_record": 'Afterword is off the record in this session until you say "back on the record".',
    "on_record": "Afterword is back on the record.",
}


def respond(
    reply: PendingReply, gate: Gate, index: Index, backlog: Backlog, models: ModelLoader
) -> None:
    event = reply.event
    if reply.settings.recall != "off" and handoff.is_asked_for(event.text):
        _give_handoff(reply, backlog)
    if wished := wish(event.text):
        reply.say(Reply(message=_ACKNOWLEDGED[wished]))
    prompt = gate.clean(event.text)
    choice = _choose(reply, prompt, index, backlog)
    reply.inject(list(choice.excerpts))
    reply.update_session(lambda s: moment.after(s, prompt, looked_up=not choice.skipped))
    if not choice.skipped and not index.encoder and models.problem:
        message = f"Afterword recalls by words alone. {models.problem}"
        reply.say(Reply(message=message), once="words alone")
    if wished != "skip_turn" and not gaps.off_the_record(reply.vault, event.session):
        reply.recall = log.entry(event, prompt, choice)


def _choose(reply: PendingReply, prompt: str, index: Index, backlog: Backlog) -> Choice:
    session, setting = reply.session, reply.settings.recall
    if setting == "off" or (setting == "first" and session.recalls):
        return Choice(skipped=f'The setting recall is "{setting}".')
    if handoff.is_asked_for(prompt):
        return Choice(skipped="The prompt gets a handoff instead, as `afterword handoff` shows it.")
    if reply.budget <= frame.FRAME_CHARS:
        return Choice(skipped="The session's budget is spent.")
    waited = min(max(time.time() - reply.event.time, 0), _HOOK_SECONDS)
    deadline = time.monotonic() + _RECALL_SECONDS - waited
    left = _PREPARE_SECONDS - waited
    backlog.catch_up(min(left, _WARM_PREPARE_SECONDS) if index.encoder else left)
    choice = pipeline.recall(
        reply.vault, index, reply.git, prompt, reply.place, session, reply.budget, deadline
    )
    is_pointer = choice.excerpts and not choice.excerpts[0].sentences
    if is_pointer and not reply.has_tools:  # The agent could not follow it.
        return Choice(passed_over=(*choice.taken, *choice.passed_over))
    return choice


def _give_handoff(reply: PendingReply, backlog: Backlog) -> None:
    backlog.catch_up(_HANDOFF_PREPARE_SECONDS, everything=True)
    budget = min(_HANDOFF_BUDGETS * reply.settings.prompt_budget, _HANDOFF_CHARS, reply.room)
    found = handoff.latest(reply.vault, reply.place, without=reply.event.session)
    if found and budget > frame.FRAME_CHARS:
        glimpse = f"{found.id[:SHORT_ID]}  {one_line(found.goal, 70)}"
        context = frame.frame(handoff.lines(found, budget - frame.FRAME_CHARS))
        message = f"Afterword recalled the latest work\n  {glimpse}"
        reply.say(Reply(context, message), once=f"handoff {found.id}")
