"""Filling in templates. Whatever goes into one is escaped."""

import jinja2
from starlette.requests import Request
from starlette.responses import HTMLResponse

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("afterword.web"), autoescape=True, undefined=jinja2.StrictUndefined
)


def page(request: Request, name: str, status: int = 200, **values: object) -> HTMLResponse:
    template = _TEMPLATES.get_template(f"{name}.html")
    return HTMLResponse(template.render(token=request.query_params["token"], **values), status)
