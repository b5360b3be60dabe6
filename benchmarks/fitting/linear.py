"""Fitting a small linear model that picks among options."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

_PENALTY = 0.003


class Example(NamedTuple):
    group: str  # The history or set. Whole groups are left out.
    signals: dict[str, np.ndarray]  # Each with a value for each option.
    right: np.ndarray  # Which of the options are right.
    weight: float = 1.0


def with_none(example: Example) -> Example:
    """With one more option, which scores zero, and is right if no other is."""
    signals = {name: np.append(values, 0) for name, values in example.signals.items()}
    return example._replace(signals=signals, right=np.append(example.right, not any(example.right)))


class _Table:
    def __init__(self, examples: list[Example], names: list[str]) -> None:
        columns = [np.concatenate([e.signals[name] for e in examples]) for name in names]
        self.signals = np.array(columns, float).T
        self.right = np.concatenate([e.right for e in examples])
        sizes = [len(e.right) for e in examples]
        self.starts, self.owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
        self.weights = np.array([e.weight for e in examples]) / sum(e.weight for e in examples)

    def loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """How surprising the right options are under a softmax, and the slope of that."""
        scores, owner = self.signals @ weights, self.owner
        odds = np.exp(scores - np.maximum.reduceat(scores, self.starts)[owner])
        total = np.add.reduceat(odds, self.starts)
        good = np.add.reduceat(odds * self.right, self.starts) + 1e-300
        slope = (odds / total[owner] - odds * self.right / good[owner]) * self.weights[owner]
        return -self.weights @ np.log(good / total), slope @ self.signals


def fit(examples: list[Example], names: list[str]) -> dict[str, float]:
    """The signal "any" is a constant, and free of the penalty on large weights."""
    table = _Table(examples, names)
    counted = (
        table.signals[table.signals[:, names.index("any")] > 0] if "any" in names else table.signals
    )
    scale = np.where(counted.std(axis=0) > 1e-6, counted.std(axis=0), 1)
    penalty = _PENALTY * np.array([name != "any" for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = table.loss(weights / scale)
        return value + penalty @ weights**2, slope / scale + 2 * penalty * weights

    fitted = minimize(loss, np.zeros(len(names)), jac=True).x / scale
    return {name: round(float(weight), 2) for name, weight in zip(names, fitted, strict=True)}


def left_out_loss(examples: list[Example], names: list[str], folds: list[set[str]]) -> float:
    total = 0.0
    for fold in folds:
        if left_out := [e for e in examples if e.group in fold]:
            weights = fit([e for e in examples if e.group not in fold], names)
            loss, _ = _Table(left_out, names).loss(np.array(list(weights.values())))
            total += loss * sum(e.weight for e in left_out)
    return total / sum(e.weight for e in examples)


def worth(examples: list[Example], names: list[str], folds: list[set[str]]) -> dict[str, float]:
    """By how many percent the loss on groups left out grows without each signal."""
    whole = left_out_loss(examples, names, folds)
    without = {
        name: left_out_loss(examples, [n for n in names if n != name], folds)
        for name in names
        if name != "any"
    }
    return {name: round(100 * float(loss / whole - 1), 1) for name, loss in without.items()}
