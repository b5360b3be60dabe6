"""How right and how quiet recall is, through the real hook, beside its peers.

    python -m benchmarks.recall [--locomo FILE] [--plot FILE] [--quick]

Needs the dependency group `benchmarks`.
"""

import argparse
from pathlib import Path

from benchmarks import locomo, peers, sets
from benchmarks.machine import machine, replay, table
from benchmarks.sets import RecallSet, Score

MORE_TURNS = 2000
SILENCE = 90  # A peer's best threshold is the one with the most hits at this silence.


def afterword(data: RecallSet, **settings: object) -> Score:
    with machine() as world:
        world.configure(**settings)
        folders = {project: world.make_repo(f"sets/{project}") for project in data.projects}
        replay(world, data.history, folders)
        world.configure(capture="off")  # No probe becomes history for another.
        injected = []
        for probe in data.probes:
            session = world.session(folders[probe["project"]], warm=False)
            injected.append(
                [session.prompt(p).context for p in (*probe["before"], probe["prompt"])]
            )
    return sets.score(data.probes, injected)


def curve(data: RecallSet, rank: peers.Ranker) -> list[Score]:
    """A peer's scores from its default to a threshold that nothing passes."""
    ranked = [
        [rank(p["project"], text) for text in (*p["before"], p["prompt"])] for p in data.probes
    ]
    tops = sorted({each[-1][0][1] for each in ranked if each[-1]})
    return [
        sets.score(data.probes, [[peers.injected(r, threshold) for r in each] for each in ranked])
        for threshold in (0, *tops, tops[-1] + 1)
    ]


def plot(path: Path, ours: dict[str, Score], curves: dict[str, dict[str, list[Score]]]) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(1, len(curves), figsize=(10, 3.4), sharey=True, layout="tight")
    for panel, (name, by_peer) in zip(axes, curves.items(), strict=True):
        for (peer, scores), colour in zip(by_peer.items(), ("#d9822b", "#7a7a7a"), strict=True):
            panel.plot(
                [s.silent for s in scores], [s.hit for s in scores], label=peer, color=colour
            )
        panel.plot(ours[name].silent, ours[name].hit, "o", label="Afterword", color="#1f6feb", ms=9)
        panel.set(
            title=f"{name} set", xlabel="Silent when nothing helps, %", xlim=(0, 103), ylim=(0, 100)
        )
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.25)
    axes[0].set_ylabel("Hit rate, %")
    axes[0].legend(frameon=False, loc="lower left")
    figure.savefig(path, dpi=110, metadata={"Software": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, metavar="FILE", help="LoCoMo's JSON, to measure too")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw hit rate against silence")
    parser.add_argument(
        "--quick", action="store_true", help=f"without the {MORE_TURNS:,} more turns"
    )
    args = parser.parse_args()
    rows, ours, curves = [], {}, {}
    for name in sets.NAMES:
        data = sets.load(name)
        ours[name] = afterword(data)
        results = {"**Afterword**": ours[name]}
        results["Afterword, words alone"] = afterword(data, model="/no/model")
        if name == "coding" and not args.quick:
            crowded = sets.load(name, more_turns=MORE_TURNS)
            results[f"Afterword, {MORE_TURNS:,} more turns"] = afterword(crowded)
        rankers = {"Mem0": peers.mem0(data.history), "BM25": peers.bm25(data.history)}
        curves[name] = {peer: curve(data, rank) for peer, rank in rankers.items()}
        for peer, scores in curves[name].items():
            results[f"{peer}, default"] = scores[0]
            quiet = (score for score in scores if score.silent >= SILENCE)
            results[f"{peer}, best threshold"] = max(quiet, key=lambda score: score.hit)
        rows += [[name, who, *score.cells()] for who, score in results.items()]
    print(table(["Set", "Memory", *Score.HEADINGS], rows))
    if args.plot:
        plot(args.plot, ours, curves)
    if args.locomo:
        print(f"\n{locomo.compare(args.locomo)}")


if __name__ == "__main__":
    main()
