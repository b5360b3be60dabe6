"""Fit the weights of recall's small linear models, and print them to be copied into the source.

    python -m benchmarks.fitting [--locomo FILE]

It reads the coding and tuning sets, alone and among filler, and never the held-out one.
"""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from afterword.memory import PERSONAL, make_id
from afterword.privacy.gate import Gate
from afterword.recall import choosing, excerpting, gate, revisions, shortlist
from afterword.recall.session import Session
from afterword.search import candidates, finding, ranking
from afterword.search.query import Query
from benchmarks import bench, locomo, sets
from benchmarks.bench import Bench

# The options of one choice, each a mapping of signals, and which of them are right.
Example = tuple[list[dict[str, float]], list[bool]]


def fit(examples: list[Example], penalty: float) -> dict[str, float]:
    """The weights under which a softmax over each example's options best picks the right ones."""
    examples = [(options, right) for options, right in examples if any(right)]
    names = list(dict.fromkeys(name for options, _ in examples for o in options for name in o))
    signals = np.array(
        [[o.get(n, 0) for n in names] for options, _ in examples for o in options], float
    )
    right = np.concatenate([right for _, right in examples])
    sizes = [len(options) for options, _ in examples]
    starts, owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    penalties = np.array([penalty * (name != "any") for name in names])

    def loss(weights):
        scores = signals @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner])
        total, good = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts) + 1e-300
        slope = (odds / total[owner] - odds * right / good[owner]) @ signals / len(sizes)
        return penalties @ weights**2 - np.log(good / total).mean(), 2 * penalties * weights + slope

    fitted = minimize(loss, np.zeros(len(names)), jac=True).x
    return {name: round(float(weight), 2) for name, weight in zip(names, fitted, strict=True)}


def options(signals: dict[str, np.ndarray]) -> list[dict[str, float]]:
    return [
        dict(zip(signals, values, strict=True)) for values in zip(*signals.values(), strict=True)
    ]


class Examples:
    def __init__(self) -> None:
        self.relevance: list[Example] = []
        self.revision: list[Example] = []
        self.sentence: list[Example] = []
        self.context: list[Example] = []

    def collect(self, data: sets.RecallSet, place: Bench) -> None:
        ids = {turn["id"]: bench.turn_id(turn) for turn in data.history}
        searched = [p for p in data.probes if p["kind"] in ("question", "paraphrase", "identifier")]
        self.context += context_examples(
            place,
            [(p["project"], p["prompt"], {ids[id] for id in p["evidence"]}) for p in searched],
        )
        for probe in data.probes:
            session = Session(host="bench", id="probe")
            for before in probe["before"]:
                choosing.remember(session, before)
            if probe["kind"] == "isolation" or gate.nothing_to_look_up(
                probe["prompt"], session.last_prompt
            ):
                continue
            query = Query.of(probe["prompt"], after=session.last_prompt)
            shard = place.index.shard([probe["project"], PERSONAL])
            with candidates.begin(place.index, shard, query) as search:
                allowed = choosing.recallable(shard, session)
                pool = search.pool(allowed, shortlist.POOL)
                rows = shortlist.shortlist(search, pool, allowed)
                evidence = {ids[id] for id in probe["evidence"]}
                self._relevance(probe, evidence, search, rows)
                hits = ranking.rank(search, rows)
                self._sentences(probe, search, hits)
                self._revisions(probe, evidence, place, search, pool, allowed, hits)

    def _relevance(self, probe, evidence, search, rows) -> None:
        found = ranking.signals(search, rows)
        worth = {name: found.worth[name] for name in ranking.WORTH}
        choices = [option for match in found.match for option in options(match | worth)]
        choices.append(gate.signals(probe["prompt"], search.query, search.shard.size))
        stored = found.stored * len(found.match)
        if not probe["expect"]:
            self.relevance += [(choices, [False] * len(stored) + [True])] * 4
            return
        exact = [sets.holds(s.passage.searched, probe["expect"]) for s in stored]
        # An outdated passage is a right first step: its revision is found from it.
        loose = [
            s.memory in evidence or sets.holds(s.passage.searched, probe["expect"] + probe["stale"])
            for s in stored
        ]
        self.relevance += [(choices, [*exact, False]), (choices, [*loose, False])]

    def _sentences(self, probe, search, hits) -> None:
        asked = {term: weight for each in search.probes for term, weight in each.weights.items()}
        for id in list(dict.fromkeys(hit.id for hit in hits))[:6]:
            passages = {hit.row: (hit.passage, hit.score) for hit in hits if hit.id == id}
            sentences = excerpting.sentences(passages, asked)
            right = [sets.holds(sentence.text, probe["expect"]) for sentence in sentences]
            self.sentence.append(([sentence.signals for sentence in sentences], right))

    def _revisions(self, probe, evidence, place, search, pool, allowed, hits) -> None:
        for hit in list({hit.id: hit for hit in reversed(hits[:8])}.values()):
            memory = place.vault.memories.get(hit.id)
            outdated = sets.holds(memory.text, probe["stale"]) and hit.id not in evidence
            if not outdated and hit.id not in evidence:
                continue
            if found := revisions.signals(search, pool, allowed, hit, memory, wide=True):
                stored = place.index.read(search.shard.n[found.rows].tolist())
                right = [
                    outdated and stored[n].memory in evidence for n in search.shard.n[found.rows]
                ]
                example = [*options(found.later), found.unrevised], [*right, not outdated]
                self.revision += [example] * (3 if outdated else 1)

    def report(self) -> None:
        print("ranking.MATCH, ranking.WORTH, gate.BAR:", fit(self.relevance, 0.001))
        print("revisions.REVISES, revisions.UNREVISED:", fit(self.revision, 0.001))
        print("excerpting.TELLS:", fit(self.sentence, 0.003))


@contextmanager
def loaded(history: list[dict], gate: Gate) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory() as folder:
        place = Bench(Path(folder), encoder=bench.shared_encoder())
        with place:
            place.add(history, gate)
            yield place


def context_examples(place: Bench, questions: list[tuple[str, str, set[str]]]) -> list[Example]:
    """For a search, from projects, queries and the ids of the memories that answer them."""
    examples = []
    for project, text, evidence in questions:
        shard = place.index.shard([project, PERSONAL])
        with candidates.begin(place.index, shard, Query.of(text)) as search:
            hits, signals = finding.gather(search, shard.alive.copy(), 10)
        examples += [(options(signals), [hit.id == id for hit in hits]) for id in evidence]
    return examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--locomo", type=Path, metavar="FILE", help="LoCoMo's JSON, to fit `search`"
    )
    args = parser.parse_args()
    examples, redactor = Examples(), Gate()
    for name in ("coding", "tuning"):
        plain, crowded = sets.load(name), sets.load(name, more_turns=2000)
        # Turns that only talk change no files, so the weights must not rest on files alone.
        without_files = [turn | {"files": []} for turn in plain.history]
        for data, history in (
            (plain, plain.history),
            (plain, without_files),
            (crowded, crowded.history),
        ):
            with loaded(history, redactor) as place:
                examples.collect(data, place)
    examples.report()
    if args.locomo:
        history, questions = locomo.load(args.locomo)
        asked = [
            (q.project, q.text, {make_id("codex", id) for id in q.evidence}) for q in questions
        ]
        with loaded(history, redactor) as place:
            print(
                "finding.CONTEXT:", fit(examples.context + context_examples(place, asked), 0.0005)
            )


if __name__ == "__main__":
    main()
