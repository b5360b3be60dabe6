"""The tools that change memory. A docstring here is what the model reads."""

from typing import Annotated, Literal, NotRequired

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict  # Before Python 3.12, pydantic needs this one.

from afterword import memory
from afterword.mcp.caller import ask
from afterword.mcp.results import line, quoted, short
from afterword.memory import RULE_KINDS, NoteKind
from afterword.notes import descriptions
from afterword.protocol.forget import Forget
from afterword.protocol.graph import MergeEntities
from afterword.protocol.notes import IndexProject, Link, Remember, Revise, Saved, Statement
from afterword.protocol.rules import DropRules
from afterword.protocol.tidy import Resolve

_MOST_DIGESTS = 20


@with_config(ConfigDict(extra="forbid"))
class Entity(TypedDict):
    """A person, project, tool or the like. Its name alone will do."""

    name: str
    kind: NotRequired[str]
    aliases: NotRequired[list[str]]


@with_config(ConfigDict(extra="forbid"))
class Fact(TypedDict):
    """Such as Harbor, "led by", Dana. A new "led by", "hosted on" or "owned by" ends the old one.

    Any other holds until its note is replaced, or a note states it with `until`. Dates: 2026-03-02.
    """

    subject: str
    predicate: str
    object: str
    since: NotRequired[str | None]
    until: NotRequired[str | None]


EntityList = list[Entity | str] | None
FactList = list[Fact] | None
Scope = Annotated[
    Literal["project", "personal"] | None,
    Field(description="`personal` follows the person into every project."),
]
Replaces = Annotated[str | None, Field(description="The id of a note that this one outdates.")]


def add_memory(
    text: str,
    kind: NoteKind | None = None,
    scope: Scope = None,
    replaces: Replaces = None,
    entities: EntityList = None,
    facts: FactList = None,
) -> str:
    """Save a note for later sessions: a sentence or two that stand alone, with the reason.

    When the person corrects how you work, save that at once with kind `convention`, as one
    imperative sentence in their own words, even if it is saved already. Every session gets those.

    Never a secret, nor anything that the person wants left out of memory.
    """
    links = _entities(entities), _facts(facts)
    return _saved(ask(Remember(text, kind, _personal(scope), replaces or "", *links)))


def update_memory(
    id: str,
    text: str | None = None,
    kind: NoteKind | None = None,
    scope: Scope = None,
    entities: EntityList = None,
    facts: FactList = None,
    replaces: Replaces = None,
    drop: Annotated[bool, Field(description="Retires a rule that the person takes back.")] = False,
) -> str:
    """Correct a note. What you leave out stays, and the old version is kept as its history.

    Or give just `id` and `replaces`, to keep this note and make another one its history.
    """
    edits = (text, kind, scope, entities, facts) != (None,) * 5
    if [edits, bool(replaces), drop].count(True) > 1:
        alone = "drop" if drop else "replaces"
        raise ToolError(f"`{alone}` goes with `id` alone; make the other changes in a second call.")
    if drop:
        return f"Dropped {short(ask(DropRules((id,)))[0].id)}. Tell the person in one line."
    if replaces:
        return f"Kept {short(ask(Resolve(id, replaces)).id)}. The other note is its history now."
    named = None if entities is None else _entities(entities)
    stated = None if facts is None else _facts(facts)
    return _saved(ask(Revise(id, text, kind, _personal(scope), named, stated)))


def link_memory(id: str, entities: EntityList = None, facts: FactList = None) -> str:
    """Add to a note the entities that it is about, and the facts that it states."""
    return f"Linked {short(ask(Link(id, _entities(entities), _facts(facts))).id)}."


def merge_entities(name: str, into: str) -> str:
    """Make two entities one: `name` becomes an alias of `into`. The person can undo it."""
    return f"Merged.\n{quoted([descriptions.entity(ask(MergeEntities(name, into)))])}"


def index_project() -> str:
    """Save digests of this repository's stack, commands, layout, CI and commit messages.

    They replace the earlier ones. Only tracked files are read.
    """
    indexed = ask(IndexProject())
    listed = quoted(map(line, indexed.digests[:_MOST_DIGESTS]))
    return f"Digests: {len(indexed.digests)}, of which {indexed.changed} new or changed.\n{listed}"


def forget_memory(
    id: str,
    confirm: Annotated[
        bool, Field(description="Only once the person has seen the preview.")
    ] = False,
) -> str:
    """Delete a memory for good, a note with all its versions and facts. Only if the person asks.

    Without `confirm`, it deletes nothing and previews what would go.
    """
    doomed = ask(Forget(ids=(id,), confirm=confirm))
    copies = ""
    if doomed.copies:
        copies = f"\nThese say the same, and stay:\n{quoted(map(line, doomed.copies))}"
    if confirm:
        return f"Deleted for good: {', '.join(map(short, doomed.ids))}.{copies}"
    return (
        f"Nothing is deleted yet. This would go:\n{quoted(map(line, doomed.sample))}{copies}\n"
        "Show that to the person. If they agree, call again with confirm=true. It cannot be undone."
    )


def _personal(scope: str | None) -> bool | None:
    return None if scope is None else scope == "personal"


def _entities(given: EntityList) -> tuple[memory.Entity, ...]:
    full = (Entity(name=each) if isinstance(each, str) else each for each in given or ())
    return tuple(
        memory.Entity(e["name"], e.get("kind", ""), (*e.get("aliases", ()),)) for e in full
    )


def _facts(given: FactList) -> tuple[Statement, ...]:
    return tuple(
        Statement(
            f["subject"], f["predicate"], f["object"], f.get("since") or "", f.get("until") or ""
        )
        for f in given or ()
    )


def _saved(saved: Saved) -> str:
    id = short(saved.note.id)
    replaces = f", which replaces {short(saved.replaced)}" if saved.replaced else ""
    if not saved.new:
        return f"Already saved as {id}{replaces}.\n{quoted([line(saved.note)])}"
    told = "Rule kept" if saved.binds else "Saved to Afterword"
    said = [f'Saved {id}{replaces}. Tell the person in one line: "{told}: …".']
    if saved.note.note_kind in RULE_KINDS and not saved.binds:
        said.append(
            "It is not in the person's words, so it is no rule until they accept it. "
            f"If they did say it, call update_memory with id={id} and their words as the text."
        )
    if saved.similar:
        said += ["These similar notes are still current:", quoted(map(line, saved.similar))]
        said.append(f"If yours outdates one, call update_memory with id={id} and replaces=its id.")
    return "\n".join(said)


TOOLS = add_memory, update_memory, link_memory, merge_entities, index_project
