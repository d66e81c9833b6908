"""Keeps the vectors of what staff wrote, and compares a customer's message with them."""

import base64
import hashlib
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary

from django.db.models import QuerySet
from django.db.models.functions import Length

from plumbing.database import write_transaction
from plumbing.prepared import prepared
from scenarios.llm.embeddings import TEXTS_AT_ONCE, embed
from scenarios.models import Embedding, Provider

if TYPE_CHECKING:
    from scenarios.llm.embeddings import Vector

Built = TypeVar("Built")

_DIGESTS_AT_ONCE = 900  # Under the fewest variables that SQLite may allow in a query.

# What was built from each router's vectors, by model. It goes when its owner does.
_built: WeakKeyDictionary[Any, dict[str, Any]] = WeakKeyDictionary()


class VectorCache:
    """The vectors of an index's texts. Its later editions share this, so that an edit fetches only what is new."""

    def __init__(self) -> None:
        self._by_model: dict[str, tuple[dict[str, int], Vector]] = {}

    def similarities(self, query: "QueryEmbedding", texts: Iterable[str]) -> dict[str, float]:
        """The cosine with each of the texts that has a vector yet."""
        import numpy as np

        wanted, (places, matrix) = set(texts), self._by_model.get(query.model, ({}, query.vector))
        if wanted != places.keys():
            vectors = {text: matrix[at] for text, at in places.items() if text in wanted}
            vectors |= query.stored(wanted - places.keys())
            places, matrix = {text: at for at, text in enumerate(vectors)}, np.array([*vectors.values()])
            self._by_model[query.model] = places, matrix
        return dict(zip(places, (matrix @ query.vector).tolist(), strict=True)) if places else {}


@dataclass(frozen=True, eq=False)
class QueryEmbedding:
    provider: Provider
    vector: "Vector"

    @property
    def model(self) -> str:
        return embedding_digest(self.provider, str(len(self.vector)))

    def stored(self, texts: Collection[str]) -> dict[str, "Vector"]:
        """Those vectors of the texts that can be compared with this one."""
        return {text: one for text, one in _stored(self.provider, texts) if len(one) == len(self.vector)}

    def built_for(
        self, owner: object, texts: Callable[[], Iterable[str]], build: Callable[[dict[str, "Vector"]], Built]
    ) -> Built:
        """Builds something from the stored vectors of an owner that never changes, and keeps it once they all exist."""
        kept, model = _built.setdefault(owner, {}), self.model
        if model in kept:
            return kept[model]
        wanted = set(texts())
        vectors = self.stored(wanted)
        built = build(vectors)
        if len(vectors) == len(wanted):
            kept[model] = built
        return built


Embedder = Callable[[str], QueryEmbedding | None]  # May call a provider. None means that words have to do.


def embedding_digest(provider: Provider, text: str) -> str:
    return hashlib.sha256(f"{provider.base_url}\n{provider.embedding_model}\n{text}".encode()).hexdigest()[:32]


def sync_embeddings(provider: Provider, texts: Collection[str], *, seconds: float) -> bool:
    """Store a vector for each text that lacks one, and drop the others. False if time ran out first.

    Raises `OutboundError`.
    """
    deadline, rows = time.monotonic() + seconds, Embedding.objects.filter(provider=provider)
    wanted = {embedding_digest(provider, text): text for text in texts}
    stored = set(rows.values_list("digest", flat=True))
    for digests in _batches(stored - wanted.keys(), _DIGESTS_AT_ONCE):
        with write_transaction():
            rows.filter(digest__in=digests).delete()
    for digests in _batches(wanted.keys() - stored, TEXTS_AT_ONCE):
        if time.monotonic() > deadline:
            return False
        vectors = embed(provider, [wanted[digest] for digest in digests], seconds=provider.timeout_seconds)
        made = [
            Embedding(provider=provider, digest=digest, vector=_encoded(one))
            for digest, one in zip(digests, vectors, strict=True)
        ]
        with write_transaction():
            Embedding.objects.bulk_create(made, ignore_conflicts=True)
    return True


def drop_other_sizes(provider: Provider, vector: "Vector") -> bool:
    """Whether there were any. A server may put another model under the same name."""
    length = len(_encoded(vector))
    if _one_vector(provider.pk) in ([], [(length,)]):
        return False
    with write_transaction():
        Embedding.objects.filter(provider=provider).alias(length=Length("vector")).exclude(length=length).delete()
    return True


@prepared
def _one_vector(provider_id: int) -> QuerySet[Embedding, tuple[int]]:
    return Embedding.objects.filter(provider=provider_id).values_list(Length("vector"))[:1]


def _encoded(vector: "Vector") -> str:
    return base64.b64encode(vector.astype("<f2").tobytes()).decode()


def _stored(provider: Provider, texts: Collection[str]) -> Iterator[tuple[str, "Vector"]]:
    import numpy as np

    wanted = {embedding_digest(provider, text): text for text in texts}
    for digests in _batches(wanted, _DIGESTS_AT_ONCE):
        rows = Embedding.objects.filter(provider=provider, digest__in=digests)
        for digest, vector in rows.values_list("digest", "vector"):
            yield wanted[digest], np.frombuffer(base64.b64decode(vector), "<f2").astype(np.float32)


def _batches(digests: Iterable[str], size: int) -> Iterator[list[str]]:
    listed = sorted(digests)
    return (listed[start : start + size] for start in range(0, len(listed), size))
