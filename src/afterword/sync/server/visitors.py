"""A request that comes without a credential."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, Request, Response

from afterword.sync.server import bodies
from afterword.sync.server.database import PostgresConnection, ServerDatabase

Form = Annotated[dict[str, str], Depends(bodies.form)]


def address(request: Request) -> str:
    return request.client.host if request.client else ""


def site(request: Request) -> str:
    """Our own address, as the visitor knows it."""
    return str(request.base_url).rstrip("/")


def answer(request: Request, work: Callable[[PostgresConnection], Response]) -> Response:
    database: ServerDatabase = request.app.state.database
    return database.run(work)
