"""The examples' embeddings, and the cosines with them once what all of them share is taken away.

What is left tells the examples apart, and is on much the same scale whichever model made it.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from scenarios.routing.sparse_vectors import Floats, Rows

_ROUNDING = 1e-4  # Anything shorter has no direction.
_SHARE = 0.5  # Of a fused cosine. The rest is from the words.


class DenseVectors:
    def __init__(self, matrix: Floats) -> None:
        """A blank text has a row of zeros, and stays like nothing."""
        has_text = matrix.any(axis=1, keepdims=True)
        self._centre = matrix.mean(axis=0, where=has_text)
        self._matrix = self._centred(matrix) * has_text

    @classmethod
    def of(cls, texts: Sequence[str], vectors: Mapping[str, Floats]) -> "DenseVectors | None":
        """None unless every text that is not blank has a vector, and all are of one length."""
        shapes = {vectors[text].shape if text in vectors else None for text in texts if text.strip()}
        if len(shapes) != 1 or (shape := shapes.pop()) is None:
            return None
        blank = np.zeros(shape, dtype=np.float32)
        return cls(np.stack([vectors[text] if text.strip() else blank for text in texts]))

    def cosines(self, vector: Floats) -> Floats | None:
        """None for a vector of another length, which another model made."""
        return self._matrix @ self._centred(vector) if vector.shape == self._centre.shape else None

    def cosines_among(self, rows: Rows) -> Floats:
        return self._matrix[rows] @ self._matrix[rows].T

    def closeness_to(self, rows: Rows) -> Floats:
        """For every row, the sum of its cosines with these."""
        return self._matrix @ self._matrix[rows].sum(axis=0)

    def _centred(self, vectors: Floats) -> Floats:
        moved = vectors - self._centre
        return moved / np.maximum(np.linalg.norm(moved, axis=-1, keepdims=True), _ROUNDING)


def fuse(by_words: Floats, by_meaning: Floats) -> Floats:
    return (1 - _SHARE) * by_words + _SHARE * by_meaning
