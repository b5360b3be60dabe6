import time

from afterword import limits
from afterword.daemon.requests.call import Call, handler
from afterword.memory import Event
from afterword.protocol.recall import ListRecalls, Recall, TryPrompt
from afterword.recall import log, pipeline
from afterword.recall.session import Session


@handler
def list_recalls(call: Call, request: ListRecalls) -> list[Recall]:
    recalls, projects = log.latest(call.vault.local), call.projects
    if request.session:
        recalls = [recall for recall in recalls if recall.session.startswith(request.session)]
    else:
        recalls = [recall for recall in recalls if recall.project in projects]
    return recalls[request.offset :][: request.limit]


@handler
def try_prompt(call: Call, request: TryPrompt) -> Recall:
    limits.require("prompt", request.prompt, limits.QUERY_CHARS)
    core, prompt = call.core, call.core.gate.clean(request.prompt)
    event = Event(kind="prompt", host="", session="", time=time.time(), cwd="", place=call.place)
    session, budget = Session(host="", id="trial"), core.settings.prompt_budget
    choice = pipeline.recall(core.vault, core.index, prompt, call.place, session, budget)
    return log.entry(event, prompt, choice)
