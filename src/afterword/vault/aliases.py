"""Aliases, which join the identities that one project has had."""

from afterword.errors import AfterwordError
from afterword.memory import Plain, make_id
from afterword.vault.records import Kind, Record, Records


class Alias(Plain, frozen=True):
    project: str
    joined_to: str  # Empty once they were separated again.


ALIAS = Kind("alias", Alias)


class Projects:
    def __init__(self, records: Records) -> None:
        self._records = records

    def group(self, project: str) -> tuple[str, ...]:
        """Every identity of a project, the one that it goes by first."""
        links = {
            a.project: a.joined_to for a in self._records.latest(ALIAS).values() if a.joined_to
        }
        main = _follow(links, project)
        return main, *sorted(p for p in links if p != main and _follow(links, p) == main)

    def has_alias(self, project: str) -> bool:
        """Whether it was ever joined to another, even if they are separate now."""
        return make_id("alias", project) in self._records.latest(ALIAS)

    def joining(self, project: str, to: str) -> list[Record]:
        if to in self.group(project):
            raise AfterwordError("Those are one project already; nothing was changed.")
        main = self.group(project)[0]
        return [self._records.new(ALIAS, make_id("alias", main), Alias(main, to))]

    def separating(self, project: str) -> list[Record]:
        aliases = self._records.latest(ALIAS)
        links = {
            id: a
            for id, a in aliases.items()
            if a.joined_to and project in (a.project, a.joined_to)
        }
        if not links:
            raise AfterwordError(
                f"{project} is not joined to another project; nothing was changed."
            )
        return [self._records.new(ALIAS, id, Alias(a.project, "")) for id, a in links.items()]


def _follow(links: dict[str, str], project: str) -> str:
    seen = [project]
    while project := links.get(project, ""):
        if project in seen:  # Two devices joined them in opposite directions.
            return min(seen[seen.index(project) :])
        seen.append(project)
    return seen[-1]
