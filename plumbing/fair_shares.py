"""Shares a pool of threads between groups, so that a group whose far end hangs cannot shut the others out."""

from collections import Counter


def may_take_thread(group: str, held: Counter[str], *, size: int) -> bool:
    """While the pool has room, any group may. Once it is full, a group may still have an equal share on top.

    Nothing is kept idle for groups that may never come, and no thread has to be taken from one that is waiting.
    """
    return held.total() < size or held[group] < size / len({group, *+held})
