"""What a person sees in a browser.

There is no session: each form carries the password or the invitation, so none can be forged.
"""

from collections.abc import Callable

import jinja2
import pyotp
import segno
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from afterword.sync.messages.accounts import APPROVAL_PATH
from afterword.sync.server import grants, sign_in, visitors
from afterword.sync.server.database import PostgresConnection
from afterword.sync.server.denials import Denial
from afterword.sync.server.visitors import Form

router = APIRouter(default_response_class=HTMLResponse)

_CHANGE_MINUTES = 15
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("afterword.sync.server"),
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


@router.get(APPROVAL_PATH)
def device_form(user_code: str = "") -> Response:
    return _page("device", user_code=user_code)


@router.post(APPROVAL_PATH)
def approve(request: Request, form: Form) -> Response:
    user_code = form.get("user_code", "")

    def work(db: PostgresConnection) -> Response:
        account = _signed_in(db, request, form)
        device = grants.approve(db, visitors.address(request), account, user_code)
        text = f"{device} is signed in as {account}. Go back to its terminal."
        return _page("message", title="Device approved", text=text)

    try:
        return visitors.answer(request, work)
    except Denial as refusal:
        return _page("device", refusal, user_code=user_code)


@router.get("/account")
def account_form() -> Response:
    return _page("account")


@router.post("/account")
def change(request: Request, form: Form) -> Response:
    def work(db: PostgresConnection) -> Response:
        path = sign_in.invite(db, _signed_in(db, request, form), _CHANGE_MINUTES)
        return RedirectResponse(f".{path}", 303, _HEADERS)

    try:
        return visitors.answer(request, work)
    except Denial as refusal:
        return _page("account", refusal)


@router.get("/setup")
def setup_form(request: Request, token: str = "") -> Response:
    return _invited(request, token, lambda _, invited: _setup_page(invited))


@router.post("/setup")
def set_up(request: Request, form: Form, token: str = "") -> Response:
    def work(db: PostgresConnection, invited: sign_in.Invitation) -> Response:
        password, code = form.get("password", ""), form.get("code", "")
        try:
            sign_in.set_up(db, invited, password, code, keep="keep" in form)
        except Denial as refusal:
            return _setup_page(invited, refusal)
        text = f"To sign a device in, run: afterword login {visitors.site(request)}"
        return _page("message", title="Your account is ready", text=text)

    return _invited(request, token, work)


def _invited(
    request: Request, token: str, work: Callable[[PostgresConnection, sign_in.Invitation], Response]
) -> Response:
    try:
        return visitors.answer(request, lambda db: work(db, sign_in.invitation(db, token)))
    except Denial as refusal:
        return _page("message", refusal, title="That did not work", text="")


def _setup_page(invited: sign_in.Invitation, refusal: Denial | None = None) -> Response:
    address = pyotp.TOTP(invited.totp).provisioning_uri(invited.account, issuer_name="Afterword")
    picture = segno.make(address).svg_data_uri(scale=4, light="white")
    return _page("setup", refusal, invited=invited, picture=picture, shortest=sign_in.SHORTEST)


def _signed_in(db: PostgresConnection, request: Request, form: dict[str, str]) -> str:
    given = (form.get(field, "") for field in ("name", "password", "code"))
    return sign_in.check(db, visitors.address(request), *given)


def _page(name: str, refusal: Denial | None = None, **values: object) -> Response:
    problem, status = (refusal.message, refusal.status) if refusal else ("", 200)
    html = _TEMPLATES.get_template(f"{name}.html").render(problem=problem, **values)
    return HTMLResponse(html, status, _HEADERS)
