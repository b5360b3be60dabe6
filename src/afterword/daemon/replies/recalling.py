"""Memories for a prompt, and again after compaction."""

import time

from afterword.capture import gaps
from afterword.daemon.replies.exchange import Exchange
from afterword.memory import Reply
from afterword.privacy.wishes import wish
from afterword.recall import compaction, frame, handoff, log, moment, pipeline
from afterword.recall.pipeline import Choice

# Counted from the hook's start, which waits two seconds.
_PREPARE_SECONDS = 1.6
_RECALL_SECONDS = 1.8
_WARM_PREPARE_SECONDS = 0.25

_ACKNOWLEDGED = {
    "skip_turn": "Afterword will not remember this turn.",
    "off_record": 'Afterword is off the record in this session until you say "back on the record".',
    "on_record": "Afterword is back on the record.",
}


def respond(exchange: Exchange) -> None:
    match exchange.event.kind:
        case "start":
            exchange.core.warm(exchange.place.project)
        case "compact":
            _after_compaction(exchange)
        case "prompt":
            _at_prompt(exchange)


def _after_compaction(exchange: Exchange) -> None:
    core, session = exchange.core, exchange.session
    budget = core.settings.prompt_budget * (core.settings.recall != "off")
    restored = compaction.restore(core.vault, session, budget)
    session.shown, session.spent, session.compacted = {}, 0, exchange.event.time
    session.pointed, session.overruled = set(), {}
    exchange.inject(restored)


def _at_prompt(exchange: Exchange) -> None:
    core, event = exchange.core, exchange.event
    if wished := wish(event.text):
        exchange.say(Reply(message=_ACKNOWLEDGED[wished]))
    prompt = core.gate.clean(event.text)
    choice = _choose(exchange, prompt)
    exchange.inject(list(choice.excerpts))
    moment.remember(exchange.session, prompt, looked_up=not choice.skipped)
    if not choice.skipped and not core.index.encoder and core.models.problem:
        message = f"Afterword recalls by words alone. {core.models.problem}"
        exchange.say(Reply(message=message), once="words alone")
    if wished != "skip_turn" and not gaps.off_the_record(core.vault, event.session):
        exchange.recall = log.entry(event, prompt, choice)


def _choose(exchange: Exchange, prompt: str) -> Choice:
    core, session, settings = exchange.core, exchange.session, exchange.core.settings
    if settings.recall == "off" or (settings.recall == "first" and session.recalls):
        return Choice(skipped=f'The setting recall is "{settings.recall}".')
    if handoff.is_asked_for(prompt):
        return Choice(skipped="The prompt gets a handoff instead, as `afterword handoff` shows it.")
    budget = min(settings.prompt_budget, settings.session_budget - session.spent)
    if budget <= frame.FRAME_CHARS:
        return Choice(skipped="The session's budget is spent.")
    left = exchange.started + _PREPARE_SECONDS - time.monotonic()
    core.catch_up(min(left, _WARM_PREPARE_SECONDS) if core.index.encoder else left)
    deadline = exchange.started + _RECALL_SECONDS
    choice = pipeline.recall(
        core.vault, core.index, prompt, exchange.place, session, budget, deadline
    )
    if not exchange.has_tools and choice.excerpts and not choice.excerpts[0].sentences:
        return Choice(passed_over=(*choice.taken, *choice.passed_over))  # It could not look.
    return choice
