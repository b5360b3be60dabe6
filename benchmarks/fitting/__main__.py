"""Fit the weights of recall and search, and write `src/afterword/search/weights.json`.

    python -m benchmarks.fitting FOLDER [--locomo FILE] [--worth]

FOLDER has the real histories. Those in `histories.ASIDE` and the set in `sets.ASIDE`
are never read. Without --locomo, the weights of `search` stay as they are.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import msgspec

from afterword.search import weights
from afterword.search.weights import WORDS_ALONE
from afterword.settings import DEFAULT_MODEL
from benchmarks import histories, quick
from benchmarks.fitting import cases, linear, search
from benchmarks.fitting.cases import Case
from benchmarks.fitting.recall import FOLDS, SIGNALS, Fitter
from benchmarks.histories import History
from harness import sets
from harness.machine import table
from harness.sets import RecallSet


def _fitter(model: str, staged: list[tuple[History | RecallSet, quick.Stage]]) -> Fitter:
    def every_case() -> Iterator[Case]:
        for data, stage in staged:
            stage.use_model(model != WORDS_ALONE)
            of = cases.of_history if isinstance(data, History) else cases.of_set
            yield from of(data, stage)

    fitter = Fitter(model, every_case)
    fitter.collect()
    return fitter


def _left_out(fitters: dict[str, Fitter], staged: list[tuple[History, quick.Stage]]) -> str:
    """Each history, replayed with weights and bars that were fitted without its third of them."""
    replays = []
    for fold in FOLDS:
        fitted = {model: fitter.weights(without=fold) for model, fitter in fitters.items()}
        for history, stage in staged:
            if history.name in fold:
                stage.fitted = fitted
                stage.use_model(True)
                replays.append((history, stage.replay(history)))
    score = histories.score(replays)
    return table(
        ["", *score.HEADINGS], [["*Sample*", *score.sizes()], ["Left out", *score.cells()]]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--locomo", type=Path, metavar="FILE", help="LoCoMo's JSON")
    parser.add_argument("--worth", action="store_true", help="print what each signal is worth")
    args = parser.parse_args()
    with quick.stages() as stage:
        loaded = [histories.load(args.folder, name) for name in histories.FITTED]
        real = [(history, stage([*history.turns.values()])) for history in loaded]
        written = [(data, stage(data.history)) for data in map(sets.load, sets.FITTED)]
        fitters = {model: _fitter(model, real + written) for model in (DEFAULT_MODEL, WORDS_ALONE)}
        print(_left_out(fitters, real))
        fitted = {model: fitter.weights(without=set()) for model, fitter in fitters.items()}
        if args.locomo:
            history, asked = search.searches(args.locomo)
            searched = stage(history)
            for model in fitted:
                searched.use_model(model != WORDS_ALONE)
                fitted[model] = search.fit(searched, asked, fitted[model])
    weights.FILE.write_bytes(msgspec.json.format(msgspec.json.encode(fitted)) + b"\n")
    for part in SIGNALS if args.worth else ():
        fitter = fitters[DEFAULT_MODEL]
        print(part, linear.worth(fitter.examples[part], fitter.names(part), FOLDS))


if __name__ == "__main__":
    main()
