"""Indexes that never change, so that threads may share them. A revision copies only the parts that it touches."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import filterfalse
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)

Postings = Mapping[str, Sequence[int]]  # The texts that have each term, once for each time, in no order.
Terms = Mapping[int, Iterable[str]]  # By text.


def update_postings(postings: Postings, removed: Terms, added: Terms) -> Postings:
    touched: dict[str, array[int]] = defaultdict(lambda: array("q"))
    for number, terms in added.items():
        for term in terms:
            touched[term].append(number)
    result = dict(postings)
    for term in {term for terms in removed.values() for term in terms}.union(touched):
        numbers = touched[term]
        numbers.extend(filterfalse(removed.__contains__, result.pop(term, ())))
        if numbers:
            result[term] = numbers
    return result


def update_counts(
    counts: Mapping[Item, int], removed: Iterable[Item], added: Iterable[Item]
) -> tuple[dict[Item, int], set[Item], set[Item]]:
    """The new counts, what is no longer among them, and what was not before."""
    changes = Counter(added)
    changes.subtract(removed)
    result = dict(counts)
    for item, change in changes.items():
        if count := result.pop(item, 0) + change:
            result[item] = count
    return (
        result,
        {item for item in changes if item in counts and item not in result},
        {item for item in changes if item in result and item not in counts},
    )


def update_groups(
    groups: Mapping[str, list[str]], gone: Mapping[str, Iterable[str]], new: Mapping[str, Iterable[str]]
) -> dict[str, list[str]]:
    """Sorted lists of words by key. `gone` and `new` give each word's keys."""
    touched: dict[str, list[str]] = {key: [] for keys in gone.values() for key in keys}
    for word, keys in new.items():
        for key in keys:
            touched.setdefault(key, []).append(word)
    kept = {
        key: sorted([*filterfalse(gone.__contains__, groups.get(key, ())), *words]) for key, words in touched.items()
    }
    return {**groups, **kept}
