"""Spooling events without the vault, under the same rules as far as they can be known."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from afterword import files
from afterword.capture import policy
from afterword.memory import Event, make_id
from afterword.paths import Paths
from afterword.privacy.printable import printable
from afterword.privacy.private import strip_private
from afterword.settings import Settings
from afterword.vault import spool


def _without_private(text: str) -> str:
    return strip_private(printable(text))


def hold(
    paths: Paths,
    settings: Settings,
    events: Iterable[Event],
    clean: Callable[[str], str] = _without_private,
) -> None:
    permitted = (policy.permitted(policy.placed(event), settings) for event in events)
    kept = [cleaned(event, clean) for event in permitted if event and not _paused(paths, event)]
    if kept:
        spool.put(paths, kept)


def cleaned(event: Event, clean: Callable[[str], str]) -> Event:
    """The event with every string that a person or a program wrote passed through `clean`."""
    assert event.place
    place = event.place
    return replace(
        event,
        **{name: printable(getattr(event, name)) for name in _HOSTS_OWN},
        text=clean(event.text),
        output=clean(event.output),
        files=tuple(map(clean, event.files)),
        place=replace(place, branch=clean(place.branch), name=printable(place.name)),
    )


_HOSTS_OWN = "session", "turn", "agent", "key", "cwd", "transcript"


def publish_pauses(paths: Paths, projects: Iterable[str]) -> None:
    """Let hooks see, without the vault, what is paused. An empty name means everything."""
    hashes = "\n".join(sorted(make_id(project) for project in projects))
    if hashes:
        files.write(paths.paused, hashes.encode())
    else:
        paths.paused.unlink(missing_ok=True)


def _paused(paths: Paths, event: Event) -> bool:
    assert event.place
    hashes = paths.paused.read_text().split() if paths.paused.exists() else []
    return make_id("") in hashes or make_id(event.place.project) in hashes
