"""The two routes with which a device gets its token."""

from fastapi import APIRouter, Request, Response

from afterword.sync.messages.accounts import DEVICE_GRANT, DEVICE_PATH, TOKEN_PATH
from afterword.sync.server import bodies, grants, visitors
from afterword.sync.server.denials import Denial
from afterword.sync.server.visitors import Form

router = APIRouter(default_response_class=Response)


@router.post(DEVICE_PATH)
def ask(request: Request, form: Form) -> Response:
    """Start the device flow (RFC 8628). The optional field `name` labels the device."""
    address, name, site = visitors.address(request), form.get("name", ""), visitors.site(request)
    return visitors.answer(request, lambda db: bodies.json(grants.start(db, address, name, site)))


@router.post(TOKEN_PATH)
def collect(request: Request, form: Form) -> Response:
    """Exchange an approved `device_code` for a bearer token (RFC 8628)."""
    if form.get("grant_type") != DEVICE_GRANT:
        raise Denial(400, "unsupported_grant_type", f"The only grant is {DEVICE_GRANT}.")
    device_code = form.get("device_code", "")
    return visitors.answer(request, lambda db: bodies.json(grants.collect(db, device_code)))
