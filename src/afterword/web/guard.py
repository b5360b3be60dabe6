"""Loopback is no proof of identity: other users and other web pages can reach it too."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BODY_BYTES = 64 * 1024
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; form-action 'self'; "
        "frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # With no-referrer, our own forms would have no Origin.
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    """Lets a request in only with our token, our Host and no foreign Origin.

    The token is in each address. A cookie would also go to every other port of this machine.
    """

    def __init__(self, app: ASGIApp, host: str, token: str) -> None:
        self._app, self._host, self._token = app, host, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._refusal(HTTPConnection(scope)) or self._app
        await app(scope, receive, send_guarded)

    def _refusal(self, request: HTTPConnection) -> PlainTextResponse | None:
        headers, origin = request.headers, f"http://{self._host}"
        token = request.query_params.get("token", "").encode(errors="replace")
        if (
            headers.get("host") != self._host
            or headers.get("origin", origin) != origin
            or not secrets.compare_digest(token, self._token.encode())
        ):
            return PlainTextResponse("Refused; use the address that Afterword printed.", 403)
        if "transfer-encoding" in headers:
            return PlainTextResponse("The request has no length; state one.", 411)
        if int(headers.get("content-length", 0)) > _BODY_BYTES:
            return PlainTextResponse(f"The limit is {_BODY_BYTES >> 10} KB; send less.", 413)
        return None
