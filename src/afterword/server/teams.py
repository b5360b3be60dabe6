"""Keeping each team's rosters, and letting in those whom the latest one names."""

import time

from afterword.server import refusals, spaces
from afterword.server.credentials import Caller
from afterword.server.database import value
from afterword.server.spaces import Space
from afterword.wire import Nothing, rosters
from afterword.wire.rosters import ReadRosters, Roster, Rosters, Signed

_MOST_TEAMS = 20  # That one account may create.


def read(caller: Caller, request: ReadRosters) -> Rosters:
    """Get a team's rosters, from one on."""
    space = spaces.find(caller, request.team)
    if not (space and space.role and space.rosters):
        raise refusals.refused()
    if space.role == "invited":
        _require_unexpired(caller, space)
    return Rosters(request.team, request.start, _stored(caller, space, request.start))


def add(caller: Caller, request: Rosters) -> Nothing:
    """Create a team or extend its chain. Any member may put back rosters that a restore lost."""
    space = spaces.find(caller, request.team, lock=True) or _found(caller, request.team)
    outdated = refusals.stale() if space.role else refusals.refused()
    if request.start > space.rosters:
        raise outdated
    stored = _stored(caller, space, max(request.start - 1, 0))
    overlap = stored[bool(request.start) :]
    if any(ours != theirs for ours, theirs in zip(overlap, request.rosters, strict=False)):
        raise outdated
    if not (new := request.rosters[len(overlap) :]):
        if not (space.role and space.rosters):
            raise refusals.refused()
        return Nothing()
    try:
        rosters.verify(request.team, stored[-1] if stored else None, new)
    except rosters.Forged:
        raise refusals.refused() from None
    if not new[-1].roster.member(caller.account):
        raise refusals.refused()
    if space.role == "invited" and request.start:
        _require_unexpired(caller, space)
    _store(caller, space, new)
    return Nothing()


def _found(caller: Caller, team: str) -> Space:
    """A request that is refused afterwards takes this row with it."""
    db = caller.db
    if value(db, "SELECT count(*) FROM spaces WHERE creator = %s", caller.account) > _MOST_TEAMS:
        raise refusals.limit(f"An account creates at most {_MOST_TEAMS} teams; use one of those.")
    sql = "INSERT INTO spaces (id, creator) VALUES (%s, %s) ON CONFLICT DO NOTHING"
    db.execute(sql, [team, caller.account])
    space = spaces.find(caller, team, lock=True)
    assert space
    return space


def _stored(caller: Caller, space: Space, start: int) -> list[Signed]:
    sql = "SELECT content, signer, signature FROM rosters WHERE space = %s AND n >= %s ORDER BY n"
    return [Signed(*row) for row in caller.db.execute(sql, [space.n, start])]


def _require_unexpired(caller: Caller, space: Space) -> None:
    member = _stored(caller, space, space.rosters - 1)[-1].roster.member(caller.account)
    if not member or 0 < member.invited_until < time.time():
        raise refusals.refused()


def _store(caller: Caller, space: Space, new: list[Signed]) -> None:
    used = space.bytes + sum(len(signed.content) for signed in new)
    if used > 2 * caller.quota:  # A full team must still be able to remove somebody.
        raise refusals.limit("The team's space is full; ask the server's operator for more.")
    latest: Roster = new[-1].roster
    db = caller.db.cursor()
    db.executemany(
        "INSERT INTO rosters VALUES (%s, %s, %s, %s, %s)",
        [(space.n, n, s.content, s.signer, s.signature) for n, s in enumerate(new, space.rosters)],
    )
    db.execute("DELETE FROM members WHERE space = %s", [space.n])
    db.executemany(
        "INSERT INTO members VALUES (%s, %s, %s)",
        [(m.name, space.n, "invited" if m.invited_until else m.role) for m in latest.members],
    )
    db.execute(
        "UPDATE spaces SET rosters = %s, epoch = %s, bytes = %s WHERE n = %s",
        [space.rosters + len(new), latest.epoch, used, space.n],
    )
