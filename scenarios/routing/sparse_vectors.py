"""Texts as sparse unit vectors, in which rare features count more, and the cosines between them."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Rows = NDArray[np.intp]

_UNSEEN = 0.7  # What no example has counts against every scenario, but less: much of it is names and places.


class SparseVectors:
    def __init__(self, texts: Sequence[Mapping[str, float]]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        columns = np.array([numbers[feature] for text in texts for feature in text], dtype=np.intp)
        values = np.array([weight for text in texts for weight in text.values()], dtype=np.float32)
        sizes = np.array([len(text) for text in texts], dtype=np.intp)
        rows = np.repeat(np.arange(len(texts)), sizes)
        uses = np.bincount(columns)

        self._count = len(texts)
        self._numbers = dict(numbers)
        self._rarity = np.sqrt(np.log((self._count + 1) / (uses + 1)) + 1)
        self._rarity_of_unseen = _UNSEEN * math.sqrt(math.log(self._count + 1) + 1)
        values *= self._rarity[columns]
        values /= np.sqrt(np.bincount(rows, values * values))[rows]
        # Kept twice: by row, to compare examples with each other, and by feature, to look a message up.
        self._row_starts, self._row_columns, self._row_values = _starts(sizes), columns, values
        order = np.argsort(columns)
        self._column_starts, self._column_rows, self._column_values = _starts(uses), rows[order], values[order]

    def cosines(self, *parts: Mapping[str, float]) -> list[Floats]:
        """What each part of one text adds to its cosine with every row. Unseen features make them all smaller."""
        products, squares = [], 0.0
        for part in parts:
            known = {self._numbers[feature]: weight for feature, weight in part.items() if feature in self._numbers}
            columns = np.array(list(known), dtype=np.intp)
            values = np.array(list(known.values())) * self._rarity[columns]
            unseen = sum(weight * weight for feature, weight in part.items() if feature not in self._numbers)
            squares += float(values @ values) + unseen * self._rarity_of_unseen**2
            products.append(self._products(columns, values))
        return [product / math.sqrt(squares or 1) for product in products]

    def closeness_to(self, rows: Rows) -> Floats:
        """For every row, the sum of its cosines with these."""
        cells, _ = _cells(self._row_starts, rows)
        total = np.bincount(self._row_columns[cells], self._row_values[cells])
        columns = np.flatnonzero(total)
        return self._products(columns, total[columns].astype(np.float64))

    def cosines_among(self, rows: Rows) -> Floats:
        cells, owners = _cells(self._row_starts, rows)
        columns = self._row_columns[cells]
        is_shared = np.bincount(columns) > 1  # Most features occur once, and so only on the diagonal.
        kept = is_shared[columns]
        dense = np.zeros((len(rows), is_shared.sum()), dtype=np.float32)
        dense[owners[kept], (np.cumsum(is_shared) - 1)[columns[kept]]] = self._row_values[cells[kept]]
        cosines = (dense @ dense.T).astype(np.float64)
        np.fill_diagonal(cosines, 1)
        return cosines

    def _products(self, columns: Rows, values: Floats) -> Floats:
        cells, owners = _cells(self._column_starts, columns)
        terms = self._column_values[cells] * values[owners]
        return np.bincount(self._column_rows[cells], terms, minlength=self._count).astype(np.float64)


def _starts(sizes: Rows) -> Rows:
    return np.concatenate([[0], np.cumsum(sizes)])


def _cells(starts: Rows, lines: Rows) -> tuple[Rows, Rows]:
    """Where the cells of these rows or columns are stored, and for each cell, which of `lines` it belongs to."""
    sizes = starts[lines + 1] - starts[lines]
    owners = np.repeat(np.arange(len(lines)), sizes)
    return np.arange(len(owners)) + (starts[lines] - _starts(sizes)[:-1])[owners], owners
