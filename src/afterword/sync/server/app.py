"""The HTTP service, put together and run."""

import socket

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from afterword import __version__
from afterword.sync.messages import ErrorBody
from afterword.sync.server import api, bodies, metrics, oauth, pages
from afterword.sync.server.database import ServerDatabase, value
from afterword.sync.server.denials import Denial

_KEEP_ALIVE_SECONDS = 75  # Longer than a proxy keeps an idle connection to us.


def create(database: ServerDatabase, quota: int) -> FastAPI:
    # The framework's own documentation pages load scripts from other sites.
    app = FastAPI(title="Afterword", version=__version__, docs_url=None, redoc_url=None)
    app.state.database = database

    @app.get("/health", response_class=Response)
    def health() -> Response:
        """Check that this copy can reach the database."""
        database.run(lambda db: value(db, "SELECT 1"))
        return bodies.json({"status": "ok"})

    @app.exception_handler(Denial)
    async def refuse(_: Request, refusal: Denial) -> Response:
        return bodies.json(ErrorBody(refusal.error, refusal.message), refusal.status)

    @app.exception_handler(ClientDisconnect)
    async def let_go(_: Request, __: ClientDisconnect) -> Response:
        return Response(status_code=400)

    api.install(app, database, quota)
    app.include_router(oauth.router)
    app.include_router(pages.router)
    metrics.install(app)
    app.mount("/static", StaticFiles(packages=[("afterword.sync.server", "static")]))
    described = app.openapi()
    for section, entries in api.components().items():
        described.setdefault("components", {}).setdefault(section, {}).update(entries)
    return app


def serve(url: str, listener: socket.socket, quota: int) -> None:
    database = ServerDatabase(url)
    with database.pool:
        config = uvicorn.Config(
            create(database, quota),
            access_log=False,  # It would hold invitations.
            log_level="warning",
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=10,
        )
        uvicorn.Server(config).run([listener])
