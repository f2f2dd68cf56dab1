"""Weights for rules: an elastic-net fit in which rival candidates share one probability."""

from typing import Any

import attrs
import numpy as np
from scipy.optimize import minimize

from rapier.arrays import Flags, Floats, Ints

_RIDGE = 2.0
_ENOUGH = 15
_STEPS = 70


@attrs.frozen(eq=False)
class Problem:
    """A sparse `matrix` of candidates by rules, and the `points` that each has beforehand.

    Candidates with one number in `rivals` compete. `shares` says for each such number how many
    groups it stands for, when the others were left out.
    """

    matrix: Any
    points: Floats
    right: Flags
    rivals: Ints
    shares: Floats

    def only(self, rows: Flags) -> "Problem":
        parts = self.matrix[rows], self.points[rows], self.right[rows], self.rivals[rows]
        return Problem(*parts, self.shares)

    def solve(self, lasso: float) -> Floats:
        matrix, rivals, size = self.matrix, self.rivals, self.matrix.shape[1]
        transposed, groups = matrix.T.tocsr(), len(self.shares)
        counts = np.maximum(np.bincount(rivals, self.right, groups), 1) * self.shares
        # At full strength, the penalties would leave a handful of examples below any threshold.
        caution = min(1, max(2, self.right.sum()) / _ENOUGH) ** 2
        ridge, lasso = _RIDGE * caution, lasso * caution

        # Each weight is one positive part less another, which makes the lasso smooth.
        def loss(parts: Floats) -> tuple[float, Floats]:
            weights = parts[:size] - parts[size:]
            points = matrix @ weights + self.points
            odds = np.exp(np.minimum(points, 60))
            totals = 1 + np.bincount(rivals, odds, groups)
            slope = transposed @ (odds * (counts / totals)[rivals] - self.right) + ridge * weights
            penalty = ridge / 2 * (weights * weights).sum() + lasso * parts.sum()
            value = (counts * np.log(totals)).sum() - points[self.right].sum() + penalty
            return value, np.concatenate((lasso + slope, lasso - slope))

        start, bounds = np.zeros(2 * size), np.tile([0, np.inf], (2 * size, 1))
        options = {"maxiter": _STEPS, "maxcor": 5}
        best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
        weights: Floats = best[:size] - best[size:]
        return weights
