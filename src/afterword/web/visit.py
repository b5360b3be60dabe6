"""One request from the browser: what it says, which project it is about, and ways to answer."""

import re
from functools import cached_property
from typing import TypeVar
from urllib.parse import urlencode, urlsplit

from msgspec.structs import replace
from starlette.datastructures import QueryParams
from starlette.requests import Request as HTTPRequest
from starlette.responses import RedirectResponse, Response

from afterword.errors import AfterwordError
from afterword.protocol import Request
from afterword.protocol.browse import GetOverview, Heading, Overview
from afterword.protocol.client import Connection
from afterword.web import pages

R = TypeVar("R")

_LOCAL_ADDRESS = re.compile(r"/(?!/)[\w/%.~+=&?#:-]*", re.ASCII)


class Visit:
    def __init__(self, request: HTTPRequest, body: bytes, connection: Connection, cwd: str) -> None:
        self.connection, self.cwd = connection, cwd
        self.path, self.posted = request.url.path, request.method == "POST"
        self.query, self.form = request.query_params, QueryParams(body.decode(errors="replace"))
        self.id: str = request.path_params.get("id", "")
        self.project = self.query.get("project", "")  # Empty for that of the working directory.

    def __getitem__(self, name: str) -> str:
        return self.form.get(name, self.query.get(name, ""))

    @property
    def number(self) -> int:
        """Of the page, in a list that has several."""
        if not re.fullmatch(r"[1-9][0-9]{0,5}", number := self["page"] or "1"):
            raise AfterwordError("There is no such page; start from the first.")
        return int(number)

    def offset(self, per_page: int) -> int:
        return (self.number - 1) * per_page

    def ask(self, request: Request[R]) -> R:
        return self.connection.call(replace(request, cwd=self.cwd, project=self.project))

    @cached_property
    def overview(self) -> Overview:
        return self.connection.call(GetOverview(cwd=self.cwd))

    @property
    def heading(self) -> Heading:
        others = (each for each in self.overview.others if each.project == self.project)
        return next(others, self.overview.here)

    def enter(self, project: str) -> None:
        """Move to a project. One that has no memories any more gives way to the first."""
        listed = any(each.project == project for each in self.overview.others)
        self.project = project if listed else ""

    def url(self, path: str, /, **query: object) -> str:
        given = {k: v for k, v in ({"project": self.project} | query).items() if v}
        return f"{path}?{urlencode(given)}" if given else path

    def again(self, **changes: object) -> str:
        """This page's address, with some of its query changed."""
        kept = {name: value for name, value in self.query.items() if name != "done"}
        return self.url(self.path, **kept | changes)

    def page(self, name: str, status: int = 200, /, **values: object) -> Response:
        return pages.page(name, status, visit=self, url=self.url, **values)

    def go(self, path: str, **query: object) -> Response:
        return RedirectResponse(self.url(path, **query), 303)

    @property
    def origin(self) -> str:
        """The page that a form was sent from. It is never another site."""
        return self["back"] if _LOCAL_ADDRESS.fullmatch(self["back"]) else self.url("/")

    def back(self, done: str = "") -> Response:
        """`done` is a key of the notices in shell.html, so that no address can put words there."""
        address = urlsplit(self.origin)
        query = "&".join(filter(None, [address.query, done and f"done={done}"]))
        return RedirectResponse(address._replace(query=query).geturl(), 303)
