"""The routes of sync, apart from the rest so that a vault without a server never loads them."""

from collections.abc import Callable

from afterword.daemon.call import Call, Q, Route, by_name
from afterword.protocol.sync import (
    AddKey,
    Attach,
    Choose,
    CreateTeam,
    Detach,
    Invite,
    JoinTeam,
    ListDevices,
    ListTeams,
    LogIn,
    LogOut,
    RevokeDevice,
    SetRole,
    SyncNow,
)
from afterword.sync.device.memberships import Memberships
from afterword.sync.device.remote import Remote
from afterword.sync.handlers import accounts, projects, teams


def _route(kind: type[Q], handle: Callable[[Q, Call], object]) -> Route[Q]:
    return Route(kind, handle, closed_as="Sync and teams")


def _remote(c: Call) -> Remote:
    account = c.services.sync.running().account
    return c.enter_context(Remote(account.server, account.token))


def _teams(c: Call) -> Memberships:
    return teams.fetch(c.vault, c.services.sync.running().account, _remote(c))


def _sync_now(c: Call) -> object:
    s = c.services
    return projects.sync_now(s.sync.running(), s.unspooler, s.index, s.indexer, s.traffic, s.work)


ROUTES = by_name(
    _route(LogIn, lambda r, c: accounts.log_in(r, c.daemon, lambda: c.services.sync)),
    _route(LogOut, lambda r, c: accounts.log_out(c.services.sync)),
    _route(ListDevices, lambda r, c: accounts.list_devices(_remote(c))),
    _route(AddKey, lambda r, c: accounts.add_key(r, _remote(c), c.gate)),
    _route(RevokeDevice, lambda r, c: accounts.revoke_device(r, _remote(c))),
    _route(SyncNow, lambda r, c: _sync_now(c)),
    _route(Choose, lambda r, c: projects.choose(r, c.viewer, c.services.sync)),
    _route(ListTeams, lambda r, c: teams.list_teams(_teams(c), c.vault)),
    _route(CreateTeam, lambda r, c: teams.create_team(r, _teams(c), c.vault, c.gate)),
    _route(Invite, lambda r, c: teams.invite(r, _teams(c))),
    _route(JoinTeam, lambda r, c: teams.join_team(r, _teams(c), c.vault)),
    _route(SetRole, lambda r, c: teams.set_role(r, _teams(c), c.vault)),
    _route(Attach, lambda r, c: teams.attach(r, _teams(c), c.viewer.projects, c.services.sync)),
    _route(Detach, lambda r, c: teams.detach(c.viewer.projects, c.services.sync)),
)
