"""The recall sets in `data/`, and how injected text is scored against them."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import mean

from harness import filler

DATA = Path(__file__).parent / "data"
FITTED = ("coding", "tuning", "greenhouse")
ASIDE = "aside"  # Never fitted on, and never read.


@dataclass(frozen=True)
class RecallSet:
    name: str
    history: list[dict]
    probes: list[dict]

    @property
    def projects(self) -> list[str]:
        return sorted({turn["project"] for turn in self.history})


def load(name: str, *, more_turns: int = 0) -> RecallSet:
    """With `more_turns`, each project's history is mixed with that many unrelated ones."""
    history, probes = (
        [
            json.loads(line)
            for line in (DATA / name / f"{part}.jsonl").read_text("utf-8").splitlines()
        ]
        for part in ("history", "probes")
    )
    for project in sorted({turn["project"] for turn in history}):
        history += [
            turn | {key: f"{project}-{turn[key]}" for key in ("id", "session")}
            for turn in filler.turns(more_turns, project)
        ]
    history.sort(key=lambda turn: datetime.fromisoformat(turn["time"]))
    return RecallSet(name, history, probes)


def holds(text: str, strings: list[str]) -> bool:
    return any(string.casefold() in text.casefold() for string in strings)


@dataclass(frozen=True)
class Score:
    hit: float
    silent: float
    routine: float
    stale: int
    updates: int
    leaks: int
    characters: float

    HEADINGS = ("Hit %", "Silent %", "Routine %", "Stale", "Leaks", "Characters")

    def cells(self) -> list[str]:
        rates = [f"{rate:.0f}" for rate in (self.hit, self.silent, self.routine)]
        return [
            *rates,
            f"{self.stale} of {self.updates}",
            str(self.leaks),
            f"{self.characters:,.0f}",
        ]


def score(probes: list[dict], injected: list[list[str]]) -> Score:
    """`injected` has, for each probe, the text given for each of its prompts, its own last."""
    pairs = [
        (probe, texts[-1], "\n".join(texts)) for probe, texts in zip(probes, injected, strict=True)
    ]

    def of(kind: str) -> list[tuple[dict, str, str]]:
        return [pair for pair in pairs if pair[0]["kind"] == kind]

    wanted = [pair for pair in pairs if pair[0]["expect"]]
    return Score(
        hit=100 * mean(holds(seen, probe["expect"]) for probe, _, seen in wanted),
        silent=100 * mean(not text for _, text, _ in of("silent")),
        routine=100 * mean(not text for _, text, _ in of("routine")),
        stale=sum(holds(s, p["stale"]) and not holds(s, p["expect"]) for p, _, s in of("update")),
        updates=len(of("update")),
        leaks=sum(holds(text, probe["stale"]) for probe, text, _ in of("isolation")),
        characters=mean(len(text) for _, text, _ in wanted),
    )
