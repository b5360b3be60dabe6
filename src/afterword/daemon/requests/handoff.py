from afterword.daemon.requests.call import Call, handler
from afterword.errors import AfterwordError
from afterword.protocol.handoff import GetHandoff, Handoff
from afterword.recall import handoff


@handler
def get_handoff(call: Call, request: GetHandoff) -> Handoff:
    if found := handoff.latest(call.vault, call.place, session=request.session):
        return found
    where = "recent session with that id" if request.session else "work"
    raise AfterwordError(f"This project has no {where} to hand off; see `afterword list`.")
