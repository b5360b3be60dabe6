import msgspec
from starlette.responses import Response

from afterword.protocol.health import Finding, GetStatus
from afterword.web import program
from afterword.web.visit import Visit


def state(visit: Visit) -> Response:
    """The checks read the whole vault and start the hosts, so the page asks for them afterwards."""
    findings = None
    if visit.posted:
        findings = msgspec.json.decode(program.output(visit.cwd, "doctor"), type=list[Finding])
    status = visit.ask(GetStatus())
    # A vault that does not open is when this page is needed most, so it has one without the menu.
    shut = bool(status.problem) and not (status.locked and status.key == "password")
    return visit.page("health", status=status, findings=findings, shut=shut)
