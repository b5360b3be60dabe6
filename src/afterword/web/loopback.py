"""Serving pages on loopback, behind the guard, for as long as they are wanted."""

import os
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence

import uvicorn
from starlette.applications import Starlette
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from afterword.system import ports, processes
from afterword.web.guard import Guard

_LOOK_SECONDS = 0.5
_CLOSE_SECONDS = 5


def serve(
    routes: Sequence[BaseRoute],
    announce: Callable[[str], None],
    until: Callable[[], bool] | None = None,
    *,
    cookie: bool = False,
) -> None:
    """`announce` is given the address. Its token is made for this one run, and ends with it."""
    app = Starlette(
        routes=[*routes, Mount("/static", StaticFiles(packages=[("afterword.web", "static")]))]
    )
    with ports.listen("127.0.0.1", 0) as listener:
        host, token = f"127.0.0.1:{listener.getsockname()[1]}", secrets.token_urlsafe(32)
        config = uvicorn.Config(
            Guard(app, host, token, cookie=cookie),
            ws="none",
            lifespan="off",
            log_level="critical",  # A log would hold the token.
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_CLOSE_SECONDS,
        )
        server = uvicorn.Server(config)
        announce(f"http://{host}/?token={token}")
        if until:
            threading.Thread(target=_watch, args=(server, until), daemon=True).start()
        server.run([listener])


def open_browser(address: str) -> None:
    """In a process of its own: a browser must neither hold us up nor write to our output."""
    environment = {k: v for k, v in os.environ.items() if k != "TERM"}  # No text browser.
    subprocess.Popen(
        [sys.executable, "-P", "-m", "webbrowser", "-t", address],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        **processes.DETACHED,
    )


def _watch(server: uvicorn.Server, until: Callable[[], bool]) -> None:
    try:
        while not until():
            time.sleep(_LOOK_SECONDS)
    finally:
        server.should_exit = True
