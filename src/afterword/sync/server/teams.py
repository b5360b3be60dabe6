"""Keeping each team's rosters, and letting in those whom the latest one names."""

import time

from afterword.sync.messages import Nothing, rosters
from afterword.sync.messages.rosters import PAGE_ROSTERS, AddRosters, ReadRosters, Rosters, Signed
from afterword.sync.server import denials, spaces
from afterword.sync.server.credentials import Bearer
from afterword.sync.server.database import value
from afterword.sync.server.spaces import StoredSpace

_MOST_TEAMS = 20  # That one account may create.


def read(caller: Bearer, request: ReadRosters) -> Rosters:
    """Get a page of a team's rosters."""
    space = spaces.find(caller, request.team)
    if not (space and space.role and space.rosters):
        raise denials.refused()
    if space.role == "invited":
        _require_unexpired(caller, space)
    return Rosters(_stored(caller, space, request.start, PAGE_ROSTERS))


def add(caller: Bearer, request: AddRosters) -> Nothing:
    """Create a team or extend its chain. Any member may put back rosters that a restore lost."""
    space = spaces.find(caller, request.team, lock=True) or _create(caller, request.team)
    outdated = denials.stale() if space.role else denials.refused()
    if request.start > space.rosters:
        raise outdated
    overlap = _stored(caller, space, request.start, len(request.rosters))
    if any(ours != theirs for ours, theirs in zip(overlap, request.rosters, strict=False)):
        raise outdated
    if not (new := request.rosters[len(overlap) :]):
        if not (space.role and space.rosters):
            raise denials.refused()
        return Nothing()
    try:
        rosters.verify(request.team, _last(caller, space), new)
    except rosters.Forged:
        raise denials.refused() from None
    if not new[-1].roster.member(caller.account):
        raise denials.refused()
    if space.role == "invited" and request.start:
        _require_unexpired(caller, space)
    _store(caller, space, new)
    return Nothing()


def _create(caller: Bearer, team: str) -> StoredSpace:
    """A request that is refused afterwards takes this row with it."""
    db = caller.db
    if value(db, "SELECT count(*) FROM spaces WHERE creator = %s", caller.account) > _MOST_TEAMS:
        raise denials.limit(f"An account creates at most {_MOST_TEAMS} teams; use one of those.")
    sql = "INSERT INTO spaces (id, creator) VALUES (%s, %s) ON CONFLICT DO NOTHING"
    db.execute(sql, [team, caller.account])
    space = spaces.find(caller, team, lock=True)
    assert space
    return space


def _stored(caller: Bearer, space: StoredSpace, start: int, most: int) -> list[Signed]:
    rows = caller.db.execute(
        """SELECT content, signer, signature FROM rosters
           WHERE space = %s AND n >= %s ORDER BY n LIMIT %s""",
        [space.n, start, most],
    )
    return [Signed(*row) for row in rows]


def _last(caller: Bearer, space: StoredSpace) -> Signed | None:
    return _stored(caller, space, space.rosters - 1, 1)[0] if space.rosters else None


def _require_unexpired(caller: Bearer, space: StoredSpace) -> None:
    last = _last(caller, space)
    member = last.roster.member(caller.account) if last else None
    if not member or 0 < member.invited_until < time.time():
        raise denials.refused()


def _store(caller: Bearer, space: StoredSpace, new: list[Signed]) -> None:
    used = space.bytes + sum(len(signed.content) for signed in new)
    if used > 2 * caller.quota:  # A full team must still be able to remove somebody.
        raise denials.limit("The team's space is full; ask the server's operator for more.")
    latest = new[-1].roster
    db = caller.db.cursor()
    db.executemany(
        "INSERT INTO rosters VALUES (%s, %s, %s, %s, %s)",
        [(space.n, n, s.content, s.signer, s.signature) for n, s in enumerate(new, space.rosters)],
    )
    db.execute("DELETE FROM members WHERE space = %s", [space.n])
    db.executemany(
        "INSERT INTO members VALUES (%s, %s, %s)",
        [(m.account, space.n, "invited" if m.invited_until else m.role) for m in latest.members],
    )
    db.execute(
        "UPDATE spaces SET rosters = %s, epoch = %s, bytes = %s WHERE n = %s",
        [space.rosters + len(new), latest.epoch, used, space.n],
    )
