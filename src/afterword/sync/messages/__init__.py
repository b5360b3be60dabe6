"""What a device and the server say to each other. docs/protocol.md describes it."""

from typing import Annotated, Generic, NamedTuple, TypeVar

from msgspec import Meta

from afterword.memory import Plain

Q = TypeVar("Q")
R = TypeVar("R")

BODY_BYTES = 16 * 2**20
NAME_PATTERN = r"^[a-z0-9][a-z0-9._@-]{0,63}\Z"

Id = Annotated[str, Meta(pattern=r"^[0-9a-f]{32}\Z")]
Name = Annotated[str, Meta(pattern=NAME_PATTERN)]  # Of an account.
Count = Annotated[int, Meta(ge=0, lt=2**53)]


class Endpoint(NamedTuple, Generic[Q, R]):
    method: str
    path: str
    request: type[Q]
    reply: type[R]


class Nothing(Plain, frozen=True):
    pass


class ErrorBody(Plain, frozen=True):
    error: str  # For programs: refused, invalid, stale, restored, too_large, limit or unavailable.
    message: str = ""
