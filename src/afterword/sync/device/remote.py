"""Talking to the server. Nothing that it says is taken on trust."""

import ipaddress
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, Self

import httpx2
import msgspec

from afterword.errors import AfterwordError
from afterword.privacy.printable import one_line
from afterword.sync import messages
from afterword.sync.messages import Endpoint, ErrorBody, Q, R

SECONDS = 10.0  # Of silence.
_REPLY_BYTES = 4 * messages.BODY_BYTES
_MESSAGE_CHARS = 200


class Unreachable(AfterwordError):
    """It may well work in a moment."""


class Declined(AfterwordError):
    def __init__(self, error: str, message: str) -> None:
        super().__init__(message)
        self.error = error


def address(url: str) -> str:
    """A server's address in its one spelling."""
    try:
        parsed = httpx2.URL(url if "://" in url else f"https://{url}")
    except (httpx2.InvalidURL, ValueError):
        parsed = httpx2.URL()
    extras = parsed.userinfo or parsed.query or parsed.fragment or (parsed.port or 0) > 65_535
    if parsed.scheme not in ("http", "https") or not parsed.host or extras:
        raise AfterwordError("That is no server's address; write it as https://HOST.")
    if parsed.scheme == "http" and not _is_loopback(parsed.host):
        raise AfterwordError("Plain HTTP is refused except on loopback; use an https:// address.")
    return str(parsed).rstrip("/")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


class Remote:
    def __init__(
        self,
        server: str,
        token: str = "",
        waiting: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        """`waiting` surrounds each wait for the network."""
        self.server, self.waiting = address(server), waiting
        if not (token.isascii() and token.isprintable()):
            raise AfterwordError("That is no API key; copy it again.")
        url = httpx2.URL(self.server)
        self._client = httpx2.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=SECONDS,
            trust_env=url.scheme == "https",  # Plain HTTP must not leave by way of a proxy.
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def call(self, route: Endpoint[Q, R], request: Q) -> R:
        body = None if route.method == "GET" else msgspec.json.encode(request)
        headers = {"Content-Type": "application/json"}
        return self._send(route.method, route.path, route.reply, content=body, headers=headers)

    def submit(self, path: str, form: dict[str, str], reply: type[R]) -> R:
        return self._send("POST", path, reply, data=form)

    def _send(self, method: str, path: str, reply: type[R], **content: Any) -> R:
        body = bytearray()
        try:
            with self.waiting(), self._client.stream(method, path, **content) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > _REPLY_BYTES:
                        raise self.confused()
        except httpx2.TimeoutException:
            raise AfterwordError(
                f"The server {self.server} timed out after {SECONDS:.0f} seconds; try again later."
            ) from None
        except httpx2.HTTPError as error:
            cause = one_line(str(error), _MESSAGE_CHARS) or type(error).__name__
            raise Unreachable(
                f"The server {self.server} cannot be reached ({cause}); check it and the network."
            ) from None
        try:
            if response.status_code == 200:
                return msgspec.json.decode(body, type=reply)
            failure = msgspec.json.decode(body, type=ErrorBody)
        except (ValueError, RecursionError):
            failure = ErrorBody("")
        raise self._explained(response.status_code, failure)

    def confused(self) -> AfterwordError:
        return AfterwordError(
            f"{self.server} did not answer as an Afterword server does; check the address."
        )

    def _explained(self, status: int, failure: ErrorBody) -> AfterwordError:
        if status >= 500:
            return Unreachable(f"The server {self.server} is not working ({status}); try later.")
        if failure.error == "refused":
            return Declined(
                failure.error,
                "The server refused: the credential is wrong, expired or revoked, or gives no "
                "access to that; check it, or run `afterword login` again.",
            )
        if failure.error:
            return Declined(failure.error, one_line(failure.message, _MESSAGE_CHARS) or "Declined.")
        if status == 413:
            return AfterwordError(
                f"A proxy at {self.server} refuses large requests; let it take "
                f"{messages.BODY_BYTES >> 20} MB."
            )
        return self.confused()
