"""What a person sees in a browser, and the two requests of the device flow.

There is no session: each form carries the password or the invitation, so none can be forged.
"""

from collections.abc import Callable
from typing import Annotated

import jinja2
import pyotp
import segno
from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from afterword.server import bodies, grants, signing_in
from afterword.server.database import Connection, Database
from afterword.server.refusals import Refusal
from afterword.wire.accounts import APPROVAL_PATH, DEVICE_GRANT, DEVICE_PATH, TOKEN_PATH

Form = Annotated[dict[str, str], Depends(bodies.form)]

router = APIRouter(default_response_class=HTMLResponse)

_CHANGE_MINUTES = 15
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("afterword.server"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; "
        "frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@router.post(DEVICE_PATH, response_class=Response)
def ask(request: Request, form: Form) -> Response:
    """Start the device flow (RFC 8628). The optional field `name` labels the device."""
    site, name = str(request.base_url).rstrip("/"), form.get("name", "")
    return _run(request, lambda db: bodies.json(grants.start(db, _address(request), name, site)))


@router.post(TOKEN_PATH, response_class=Response)
def collect(request: Request, form: Form) -> Response:
    """Exchange an approved `device_code` for a bearer token (RFC 8628)."""
    if form.get("grant_type") != DEVICE_GRANT:
        raise Refusal(400, "unsupported_grant_type", f"The only grant is {DEVICE_GRANT}.")
    return _run(request, lambda db: bodies.json(grants.collect(db, form.get("device_code", ""))))


@router.get(APPROVAL_PATH)
def device_form(user_code: str = "") -> Response:
    return _page("device", user_code=user_code)


@router.post(APPROVAL_PATH)
def approve(request: Request, form: Form) -> Response:
    user_code = form.get("user_code", "")

    def work(db: Connection) -> Response:
        account = _signed_in(db, request, form)
        device = grants.approve(db, _address(request), account, user_code)
        text = f"{device} is signed in as {account}. Go back to its terminal."
        return _page("message", title="Device approved", text=text)

    try:
        return _run(request, work)
    except Refusal as refusal:
        return _page("device", refusal, user_code=user_code)


@router.get("/account")
def account_form() -> Response:
    return _page("account")


@router.post("/account")
def change(request: Request, form: Form) -> Response:
    def work(db: Connection) -> Response:
        path = signing_in.invite(db, _signed_in(db, request, form), _CHANGE_MINUTES)
        return RedirectResponse(f".{path}", 303, _HEADERS)

    try:
        return _run(request, work)
    except Refusal as refusal:
        return _page("account", refusal)


@router.get("/setup")
def setup_form(request: Request, token: str = "") -> Response:
    return _invited(request, token, lambda _, invited: _setup_page(invited))


@router.post("/setup")
def set_up(request: Request, form: Form, token: str = "") -> Response:
    def work(db: Connection, invited: signing_in.Invitation) -> Response:
        password, code = form.get("password", ""), form.get("code", "")
        try:
            signing_in.set_up(db, invited, password, code, keep="keep" in form)
        except Refusal as refusal:
            return _setup_page(invited, refusal)
        text = f"To sign a device in, run: afterword login {str(request.base_url).rstrip('/')}"
        return _page("message", title="Your account is ready", text=text)

    return _invited(request, token, work)


def _invited(
    request: Request, token: str, work: Callable[[Connection, signing_in.Invitation], Response]
) -> Response:
    try:
        return _run(request, lambda db: work(db, signing_in.invitation(db, token)))
    except Refusal as refusal:
        return _page("message", refusal, title="That did not work", text="")


def _setup_page(invited: signing_in.Invitation, refusal: Refusal | None = None) -> Response:
    address = pyotp.TOTP(invited.totp).provisioning_uri(invited.account, issuer_name="Afterword")
    picture = segno.make(address).svg_data_uri(scale=4, light="white")
    return _page("setup", refusal, invited=invited, picture=picture, shortest=signing_in.SHORTEST)


def _signed_in(db: Connection, request: Request, form: dict[str, str]) -> str:
    given = (form.get(field, "") for field in ("name", "password", "code"))
    return signing_in.check(db, _address(request), *given)


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _run(request: Request, work: Callable[[Connection], Response]) -> Response:
    database: Database = request.app.state.database
    return database.run(work)


def _page(name: str, refusal: Refusal | None = None, **values: object) -> Response:
    problem, status = (refusal.message, refusal.status) if refusal else ("", 200)
    html = _TEMPLATES.get_template(f"{name}.html").render(problem=problem, **values)
    return HTMLResponse(html, status, _HEADERS)
