"""The main benchmark: real histories, replayed through the real hook, beside the peers.

    python -m benchmarks.real FOLDER [--quick] [--only NAME ...] [--no-peers] [--sample FILE]

FOLDER has the histories; `labels/README.md` says where they come from. --quick replays in this
process, and leaves out the histories that are kept aside. Needs the dependency group `benchmarks`.
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks import histories, hooked, peers, quick
from benchmarks.histories import Given, History, Key, Score
from harness.machine import table

SILENT_LATER, UNQUOTED_FIRST = 0.92, 0.6  # What a peer's thresholds are set to give.
SAMPLE = 150

Replays = list[tuple[History, dict[Key, Given]]]
Rankings = list[tuple[History, dict[Key, list[peers.Hit]]]]


def ranked(history: History, kind: type[peers.Peer]) -> dict[Key, list[peers.Hit]]:
    peer, hits = kind(), {}
    for key, turn in history.turns.items():
        hits[key] = peer.rank(turn["prompt"], turn["session"])
        peer.add(turn)
    return hits


def gated(rankings: Rankings, first: float, later: float) -> Replays:
    """With one threshold for a session's first prompt, and one for the others."""
    replays = []
    for history, hits in rankings:
        given, shown, openers = {}, {}, history.openers
        for key in history.turns:
            threshold = first if key in openers else later
            given[key] = Given(
                peers.injected(hits[key], threshold, shown.setdefault(key[0], set()))
            )
        replays.append((history, given))
    return replays


def thresholds(rankings: Rankings) -> tuple[float, float]:
    """The lowest that meet the targets for silence, chosen on the very prompts that are scored."""
    first, later = [], []
    for history, hits in rankings:
        openers = history.openers
        for key in history.no_help:
            (first if key in openers else later).append(hits[key][0].score if hits[key] else 0)
    return (
        sorted(first)[int(UNQUOTED_FIRST * len(first))] + 1e-9,
        sorted(later)[int(SILENT_LATER * len(later))] + 1e-9,
    )


def sample(replays: Replays) -> Iterator[dict]:
    """Injected memories with their sessions, for a grader who sees no labels."""
    lines = [
        (history, key, place, line)
        for history, given in replays
        for key in history.turns
        for place, line in enumerate(given[key].lines)
    ]
    for history, key, place, line in random.Random(0).sample(lines, min(SAMPLE, len(lines))):
        session = [turn for (s, n), turn in history.turns.items() if s == key[0] and n <= key[1]]
        yield {"name": history.name, "session": key[0], "n": key[1], "line": place} | {
            "memory": line,
            "turns": [{"prompt": turn["prompt"], "answer": turn["answer"]} for turn in session],
        }


def report(title: str, replays: Replays, with_peers: bool) -> str:
    ours = histories.score(replays)
    rows = [["*Sample*", *ours.sizes()], ["**Afterword**", *ours.cells()]]
    for name, kind in peers.PEERS.items() if with_peers else ():
        rankings = [(history, ranked(history, kind)) for history, _ in replays]
        for how, bars in (("as quiet as our targets", thresholds(rankings)), ("ungated", (0, 0))):
            rows.append([f"{name}, {how}", *histories.score(gated(rankings, *bars)).cells()])
    return table([title, *Score.HEADINGS], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--quick", action="store_true", help="in this process")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these histories")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--sample", type=Path, metavar="FILE", help="write memories to be graded")
    args = parser.parse_args()
    groups = {"Fitted on": histories.FITTED, "Kept aside": () if args.quick else histories.ASIDE}
    with quick.stages() as stage:
        for title, names in groups.items():
            replays = []
            for name in (name for name in names if name in (args.only or names)):
                history = histories.load(args.folder, name)
                replay = stage([*history.turns.values()]).replay if args.quick else hooked.replay
                replays.append((history, replay(history)))
            if replays and args.sample:  # The last group's stays, which is the one kept aside.
                args.sample.write_text("".join(f"{json.dumps(each)}\n" for each in sample(replays)))
            if replays:
                print(report(title, replays, not args.no_peers), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
