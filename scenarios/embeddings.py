"""Keeps the vectors of what staff wrote, and compares a customer's message with them."""

import base64
import hashlib
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary

from plumbing.database import write_transaction
from scenarios.llm.embeddings import TEXTS_AT_ONCE, embed
from scenarios.models import Embedding, Provider

if TYPE_CHECKING:
    from scenarios.routing.vectors import Vector

Built = TypeVar("Built")

_DIGESTS_AT_ONCE = 900  # Under the fewest variables that SQLite may allow in a query.

# What was built from each index's or router's vectors, by model. It goes when its owner does.
_built: WeakKeyDictionary[Any, dict[str, Any]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class QueryEmbedding:
    provider: Provider
    vector: "Vector"

    def similarities(self, owner: object, texts: Callable[[], Iterable[str]]) -> dict[str, float]:
        """The cosine with each of the owner's texts that has a vector yet."""
        import numpy as np

        known, matrix = self.built_for(owner, texts, lambda vectors: (list(vectors), np.array([*vectors.values()])))
        return dict(zip(known, (matrix @ self.vector).tolist(), strict=True)) if known else {}

    def built_for(
        self, owner: object, texts: Callable[[], Iterable[str]], build: Callable[[dict[str, "Vector"]], Built]
    ) -> Built:
        """Builds something from the stored vectors of an owner that never changes, and keeps it once they all exist."""
        kept, model = _built.setdefault(owner, {}), digest_of(self.provider, str(len(self.vector)))
        if model in kept:
            return kept[model]
        wanted = set(texts())
        vectors = {text: one for text, one in _stored(self.provider, wanted) if len(one) == len(self.vector)}
        built = build(vectors)
        if len(vectors) == len(wanted):
            kept[model] = built
        return built


Embedder = Callable[[str], QueryEmbedding | None]  # May call a provider. None means that words have to do.


def digest_of(provider: Provider, text: str) -> str:
    return hashlib.sha256(f"{provider.base_url}\n{provider.embedding_model}\n{text}".encode()).hexdigest()[:32]


def sync_embeddings(provider: Provider, texts: Collection[str], *, seconds: float) -> bool:
    """Store a vector for each text that lacks one, and drop the others. False if time ran out first.

    Raises `OutboundError`.
    """
    deadline, rows = time.monotonic() + seconds, Embedding.objects.filter(provider=provider)
    wanted = {digest_of(provider, text): text for text in texts}
    stored = set(rows.values_list("digest", flat=True))
    for digests in _batches(stored - wanted.keys(), _DIGESTS_AT_ONCE):
        with write_transaction():
            rows.filter(digest__in=digests).delete()
    for digests in _batches(wanted.keys() - stored, TEXTS_AT_ONCE):
        if time.monotonic() > deadline:
            return False
        vectors = embed(provider, [wanted[digest] for digest in digests], seconds=provider.timeout_seconds)
        made = [
            Embedding(provider=provider, digest=digest, vector=base64.b64encode(one.astype("<f2").tobytes()).decode())
            for digest, one in zip(digests, vectors, strict=True)
        ]
        with write_transaction():
            Embedding.objects.bulk_create(made, ignore_conflicts=True)
    return True


def _stored(provider: Provider, texts: Collection[str]) -> Iterator[tuple[str, "Vector"]]:
    import numpy as np

    wanted = {digest_of(provider, text): text for text in texts}
    for digests in _batches(wanted, _DIGESTS_AT_ONCE):
        rows = Embedding.objects.filter(provider=provider, digest__in=digests)
        for digest, vector in rows.values_list("digest", "vector"):
            yield wanted[digest], np.frombuffer(base64.b64decode(vector), "<f2").astype(np.float32)


def _batches(digests: Iterable[str], size: int) -> Iterator[list[str]]:
    listed = sorted(digests)
    return (listed[start : start + size] for start in range(0, len(listed), size))
