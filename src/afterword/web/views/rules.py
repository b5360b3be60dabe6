from starlette.responses import Response

from afterword.errors import AfterwordError
from afterword.notes import descriptions
from afterword.protocol.rules import AcceptRules, DropRules, ListRules
from afterword.web.visit import Visit


def listing(visit: Visit) -> Response:
    return visit.page("rules", found=visit.ask(ListRules()), describe=descriptions.rule)


def settle(visit: Visit) -> Response:
    match step := visit["step"]:
        case "accepted":
            visit.ask(AcceptRules((visit["id"],)))
        case "reworded":
            if not visit["text"]:
                raise AfterwordError("The rule is empty; give it some text, or drop it.")
            visit.ask(AcceptRules((visit["id"],), visit["text"].replace("\r\n", "\n")))
        case "dropped":
            visit.ask(DropRules((visit["id"],)))
        case _:
            raise AfterwordError("There is no such step; use the buttons beside a rule.")
    return visit.back(step)
