"""Telling the person, once a session, that something is wrong."""

from afterword import trouble
from afterword.memory import Event, Reply, make_id
from afterword.paths import Paths


def warning(paths: Paths, event: Event, problem: str, *, lasting: bool = False) -> Reply:
    """`lasting`: this process sees the session's later events too, and remembers what it said."""
    if event.kind not in ("start", "prompt") or event.agent:
        return Reply()  # Nobody is looking.
    key = make_id(event.host, event.session, problem)
    if not trouble.first_mention(paths, key, if_unknown=lasting or event.kind == "start"):
        return Reply()
    remedy = "" if ";" in problem else " Run `afterword doctor`."
    return Reply(message=f"Afterword: {problem}{remedy}")
