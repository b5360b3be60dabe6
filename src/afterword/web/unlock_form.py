"""The one-time form for the master password, which so stays out of any chat."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import parse_qs

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from afterword.errors import AfterwordError
from afterword.protocol.client import Connection
from afterword.protocol.health import GetStatus
from afterword.protocol.password import Unlock
from afterword.system import locks
from afterword.web import loopback, pages

_MINUTES = 5
_LINGER_SECONDS = 1.0  # For the last page to fetch its style sheet.


class _Form:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._closes = time.monotonic() + _MINUTES * 60
        self.unlocked = False

    async def respond(self, request: Request) -> Response:
        page = partial(pages.page, token=request.query_params["token"])
        if self.unlocked:
            return page("unlocked", 410)
        if request.method != "POST":
            return page("unlock", problem="")
        fields = parse_qs((await request.body()).decode(errors="replace"))
        try:
            await run_in_threadpool(self._connection.call, Unlock(fields.get("password", [""])[0]))
        except AfterwordError as error:
            return page("unlock", 400, problem=str(error))
        self._close()
        return page("unlocked")

    def over(self) -> bool:
        """The vault may also be unlocked some other way."""
        with suppress(AfterwordError):
            waiting = not self.unlocked and locks.holder(self._connection.paths)
            if waiting and not self._connection.call(GetStatus(cwd="/")).locked:
                self._close()
        return time.monotonic() > self._closes

    def _close(self) -> None:
        self.unlocked, self._closes = True, time.monotonic() + _LINGER_SECONDS


def ask(connection: Connection, show: Callable[[str], None]) -> None:
    """Returns once the vault is unlocked. `show` is given the form's address."""

    def announce(address: str) -> None:
        show(address)
        loopback.open_browser(address)

    form = _Form(connection)
    loopback.serve([Route("/", form.respond, methods=["GET", "POST"])], announce, form.over)
    if not form.unlocked:
        raise AfterwordError(
            f"The form closed after {_MINUTES} minutes, and the vault is still locked; try again."
        )
