"""Tells one scenario's examples from the others': kernel ridge regression that ignores clearly negative rows."""

import numpy as np

from scenarios.routing.meanings import Meanings, fuse
from scenarios.routing.vectors import Floats, Rows, Vectors

_MAX_RIVALS = 200  # Only the nearest of the other examples shape the boundary, so training has a fixed cost.
_RIDGE = 1.1
_ROUNDS = 3


class Classifier:
    def __init__(self, vectors: Vectors, own: Rows, meanings: Meanings | None = None) -> None:
        """Given `meanings`, it learns from fused cosines, and scores only those."""
        closeness = vectors.closeness_to(own)
        if meanings:
            closeness = fuse(closeness, meanings.closeness_to(own))
        by_closeness = np.argsort(-closeness, kind="stable")
        self._rows = np.concatenate([own, by_closeness[~np.isin(by_closeness, own)][:_MAX_RIVALS]])
        cosines = vectors.cosines_among(self._rows)
        kernel = _kernel(fuse(cosines, meanings.cosines_among(self._rows)) if meanings else cosines)
        is_own = np.arange(len(self._rows)) < len(own)
        matters = np.ones(len(self._rows), dtype=bool)
        for _ in range(_ROUNDS):
            self._weights = np.zeros(len(self._rows))
            system = kernel[np.ix_(matters, matters)] + _RIDGE * np.eye(matters.sum())
            self._weights[matters] = np.linalg.solve(system, is_own[matters].astype(float))
            matters = is_own | (kernel @ self._weights > 0)

    def score(self, cosines: Floats) -> float:
        """Near 0 for a text like nothing of this scenario's, and towards 1 for one like many of its examples."""
        return float(_kernel(cosines[self._rows]) @ self._weights)


def _kernel(cosines: Floats) -> Floats:
    """The square makes one close example worth more than several distant ones."""
    return cosines + cosines * cosines
