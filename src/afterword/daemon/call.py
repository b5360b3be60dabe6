"""One request on its way through the daemon: what a route can give to its handler."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from afterword.browse.viewer import Viewer
from afterword.daemon.life_cycle import Daemon
from afterword.daemon.services import Services
from afterword.notes.writer import Writer
from afterword.privacy.gate import Gate
from afterword.protocol import Request
from afterword.protocol.notes import Writing
from afterword.search.index import Index
from afterword.vault.store import Vault

Q = TypeVar("Q", bound=Request[Any])

_CATCH_UP_SECONDS = 2.0


class Call(ExitStack):
    """The vault opens when a route first asks for something in it, and stays so until the end."""

    def __init__(self, daemon: Daemon, request: Request[Any]) -> None:
        super().__init__()
        self.daemon, self._request = daemon, request

    @cached_property
    def unsettled(self) -> Services:
        """The services without waiting for the index, which would slow work in many steps."""
        return self.enter_context(self.daemon.open())

    @cached_property
    def services(self) -> Services:
        """The services, once recent writes are indexed or two seconds have passed."""
        self.unsettled.backlog.catch_up(_CATCH_UP_SECONDS, everything=True)
        self.callback(self.unsettled.work.wake)
        return self.unsettled

    @property
    def vault(self) -> Vault:
        return self.services.vault

    @property
    def index(self) -> Index:
        return self.services.index

    @property
    def gate(self) -> Gate:
        return self.services.gate

    @cached_property
    def viewer(self) -> Viewer:
        return Viewer(self._request, self.vault, self.services.settings, self.services.git)

    @cached_property
    def writer(self) -> Writer:
        assert isinstance(self._request, Writing)
        return Writer(self._request, self.viewer, self.services.backlog)


@dataclass(frozen=True)
class Route(Generic[Q]):
    kind: type[Q]
    handle: Callable[[Q, Call], object]
    closed_as: str = ""  # If set, agents are refused, and this names the feature to them.


def by_name(*routes: Route[Any]) -> dict[str, Route[Any]]:
    return {route.kind.__name__: route for route in routes}
