"""Labelled prompts, each with the vault as it stood then: what the weights are fitted to."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from afterword.recall import moment
from afterword.recall.matches import Recallable
from afterword.vault.sessions import Session
from benchmarks.histories import History
from benchmarks.quick import Stage
from harness import bench
from harness.sets import RecallSet


class Case(NamedTuple):
    """Valid until the next one is taken from its stage."""

    group: str  # The history or set.
    setting: str  # "first" or "later" in a real history; "plain", "young", "busy" or "elsewhere".
    kind: str
    prompt: str
    memories: Recallable
    sources: frozenset[str] = frozenset()  # Ids. Without any, nothing helps.
    expect: tuple[str, ...] = ()
    outdated: frozenset[str] = frozenset()

    @property
    def is_real(self) -> bool:
        return self.setting in ("first", "later")


def of_history(history: History, stage: Stage) -> Iterator[Case]:
    sessions, openers = {}, history.openers
    stage.reset()
    for key, turn in history.turns.items():
        session = sessions.get(key[0]) or Session(host="codex", id=turn["session"])
        memories = Recallable(stage.vault, stage.index, stage.index.staged, session)
        setting = "first" if key in openers else "later"
        case = Case(history.name, setting, "no-help", turn["prompt"], memories)
        if (need := history.needs.get(key)) and need.kind != "rule":
            ids = (bench.turn_id(history.turns[source]) for source in need.sources)
            yield case._replace(kind=need.kind, sources=frozenset(ids), expect=need.expect)
        elif key in history.no_help:
            yield case
        sessions[key[0]] = _after(session, turn["prompt"])
        stage.reveal([turn])


def of_set(data: RecallSet, stage: Stage) -> Iterator[Case]:
    """Each probe as it is, in a vault of a few turns, amid other work, and in another project."""
    chance = random.Random(data.name)
    for probe in data.probes:
        if probe["kind"] == "isolation":
            continue
        turns = [turn for turn in data.history if turn["project"] == probe["project"]]
        sources = [turn for turn in turns if turn["id"] in probe["evidence"]]
        outdated = [turn for turn in turns if _holds(turn, probe["stale"]) and turn not in sources]
        few = [*sources, *outdated, *chance.sample(turns, chance.choice([1, 1, 3, 8]))]
        if sources and chance.random() < 0.3:
            few = [*sources, *outdated]
        taken = {turn["session"] for turn in (*sources, *outdated)}
        busy = chance.choice([turn["session"] for turn in turns if turn["session"] not in taken])
        for setting, shown, session in (
            ("plain", turns, Session(host="codex", id="probe")),
            ("young", [turn for turn in turns if turn in few], Session(host="codex", id="probe")),
            ("busy", turns, Session(host="codex", id=busy, recalls=1)),
        ):
            for before in probe["before"]:
                session = _after(session, before)
            stage.reset(shown)
            memories = Recallable(stage.vault, stage.index, stage.index.staged, session)
            yield Case(
                *(data.name, setting, probe["kind"], probe["prompt"], memories),
                frozenset(map(bench.turn_id, sources)),
                tuple(probe["expect"]),
                frozenset(map(bench.turn_id, outdated)),
            )
        if sources and not probe["before"]:
            stage.reset(turn for turn in data.history if turn["project"] != probe["project"])
            session = Session(host="codex", id="probe")
            memories = Recallable(stage.vault, stage.index, stage.index.staged, session)
            yield Case(data.name, "elsewhere", probe["kind"], probe["prompt"], memories)


def _holds(turn: dict, strings: list[str]) -> bool:
    text = f"{turn['prompt']} {turn['answer']}".casefold()
    return any(string.casefold() in text for string in strings)


def _after(session: Session, prompt: str) -> Session:
    return moment.after(session, prompt, looked_up=moment.read_moment(prompt, session).wants_memory)
