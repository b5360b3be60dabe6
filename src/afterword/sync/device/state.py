"""What a device keeps about its server. It is inside the vault, and is never synced or exported."""

from collections.abc import Iterable
from datetime import UTC, datetime

from afterword.memory import Plain
from afterword.protocol.health import SetAside
from afterword.sync.messages.records import Position
from afterword.sync.messages.rosters import Signed
from afterword.vault.local import SYNC
from afterword.vault.records import Kind
from afterword.vault.store import Vault

_MOST_SET_ASIDE, _SET_ASIDE_DAYS = 100, 30


class Account(Plain, frozen=True):
    server: str
    token: str
    name: str
    space: str
    seed: bytes  # The sync key.
    keyring: bytes  # The same, wrapped, as the server should have it.


class SyncedProjects(Plain, frozen=True):
    """Some projects, or all but some."""

    everything: bool = False
    named: frozenset[str] = frozenset()  # With `everything`, those left out.

    def has(self, project: str) -> bool:
        return (project in self.named) != self.everything

    def covers(self, other: "SyncedProjects") -> bool:
        if other.everything:
            return self.everything and self.named <= other.named
        return all(map(self.has, other.named))


class Progress(Plain, frozen=True):
    """How far one space has got."""

    scope: SyncedProjects
    seen: Position = Position()  # The latest commit that the server has shown us.
    pulled: int = 0  # In the server's order,
    pushed: int = 0  # and in the vault's.


class Membership(Plain, frozen=True):
    rosters: tuple[Signed, ...]
    removed: bool = False


class Attachment(Plain, frozen=True):
    team: str
    since: float  # Older notes stay private,
    turns_since: float | None = None  # as do older turns, or all of them.


class Shared(Plain, frozen=True):
    """An id that a team knows. Teammates can touch no other."""

    author: str  # Of its first record. Empty for our own.
    sent: bool = False  # The server holds a record of ours under it.


ACCOUNT = Kind(f"{SYNC}account", Account)
CHOICE = Kind(f"{SYNC}choice", SyncedProjects)
PROGRESS = Kind(f"{SYNC}progress", Progress)  # By space.
MEMBERSHIP = Kind(f"{SYNC}membership", Membership)  # By team.
ATTACHMENT = Kind(f"{SYNC}attachment", Attachment)  # By project.
SHARED = Kind(f"{SYNC}shared", Shared)  # By team and id,
AWAITED = Kind(f"{SYNC}awaited", bool)  # as are ids that a record named before they were shared.
SET_ASIDE = Kind(f"{SYNC}set aside", SetAside)


def set_aside(vault: Vault, faults: Iterable[tuple[str, str]]) -> None:
    now = datetime.now(UTC).replace(microsecond=0)
    with vault.db.transaction():
        for record, reason in faults:
            vault.local.put(SET_ASIDE, record, SetAside(record, reason, now))
        vault.local.trim(SET_ASIDE, keep=_MOST_SET_ASIDE, days=_SET_ASIDE_DAYS)


def start_over(vault: Vault) -> None:
    with vault.db.transaction():
        vault.local.clear(PROGRESS)
        vault.local.clear(SET_ASIDE)


def leave(vault: Vault) -> None:
    """What is shared stays noted, so that a forget in the meantime reaches the team later."""
    with vault.db.transaction():
        start_over(vault)
        vault.local.clear(ACCOUNT)
        vault.local.clear(CHOICE)
        vault.local.clear(MEMBERSHIP)
        vault.local.clear(ATTACHMENT)
        vault.local.clear(AWAITED)
