"""Judges the cosine similarity between a query's embedding and some texts', whichever model made them.

One model gives unrelated texts 0.1 and another 0.8, so a cosine alone says nothing. What counts is its lead: how much
of the way it goes from the cosines behind it to 1.
"""

import heapq
from collections.abc import Callable, Hashable, Mapping
from statistics import fmean, pstdev

_NEAREST = 16  # Only these are compared, so that a crowd of unrelated texts changes nothing.
_RUNNERS_UP = 3
_ROUNDING = 0.001
_CLEAR_LEAD = 0.25
_CLEAR_DEVIATIONS = 4
_ENOUGH_FOR_A_SPREAD = 8


def closeness(cosines: Mapping[int, float], count: int = 0) -> dict[int, float]:
    """The nearest texts, up to `count` if that is many, from 1 for the first down to 0 for the next after them."""
    nearest = heapq.nlargest(max(count, _NEAREST) + 1, cosines, key=cosines.__getitem__)
    if not nearest:
        return {}
    top, floor = cosines[nearest[0]], cosines[nearest[-1]] if len(nearest) > 1 else 0
    return {number: (cosines[number] - floor) / (top - floor) for number in nearest if cosines[number] > floor}


def find_clear_nearest(cosines: Mapping[int, float], subject_of: Callable[[int], Hashable]) -> tuple[list[int], float]:
    """The texts on the nearest subject and their lead, if that is clear. A subject alone has nothing to lead."""
    subjects: dict[Hashable, list[int]] = {}
    for number in sorted(cosines, key=cosines.__getitem__, reverse=True):
        subjects.setdefault(subject_of(number), []).append(number)
        if len(subjects) == _NEAREST:
            break
    if len(subjects) < 2:
        return [], 0
    best, *others = (cosines[numbers[0]] for numbers in subjects.values())
    behind = fmean(others[:_RUNNERS_UP])
    lead, needed = (best - behind) / max(1 - behind, _ROUNDING), _CLEAR_LEAD
    # Some models keep all their cosines close together. A smaller lead will do if it is far outside their spread.
    if len(others) >= _ENOUGH_FOR_A_SPREAD and best - fmean(others) >= _CLEAR_DEVIATIONS * pstdev(others):
        needed /= 2
    return (next(iter(subjects.values())), lead) if lead >= needed else ([], 0)
