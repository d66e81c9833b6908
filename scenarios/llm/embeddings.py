"""Asks an OpenAI-compatible provider for the embeddings of texts."""

import time
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from scenarios.llm.completion import UnusableAnswer, as_objects
from scenarios.llm.transport import post_json, retry_once
from scenarios.models import Provider

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vector = NDArray[np.float32]  # An embedding, of unit length.

# An answer may be 1 MiB, and some providers write 3,072 numbers a text in decimal, one to a line.
TEXTS_AT_ONCE = 8
_LONGEST_TEXT = 1500  # Small models take 512 tokens.


def embed(provider: Provider, texts: Sequence[str], *, seconds: float) -> list["Vector"]:
    """A vector of unit length for each text. Raises `OutboundError`."""
    deadline, vectors = time.monotonic() + seconds, []
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        batch = [text[:_LONGEST_TEXT].strip() or "." for text in texts[start : start + TEXTS_AT_ONCE]]
        request = {"model": provider.embedding_model, "input": batch}
        body = retry_once(partial(post_json, provider, "/embeddings", request, deadline), deadline)
        vectors += _read_vectors(body, len(batch))
    return vectors


def _read_vectors(body: dict[str, Any], count: int) -> list["Vector"]:
    import numpy as np

    try:
        items = sorted(as_objects(body.get("data")), key=lambda item: item.get("index", 0))
        matrix = np.array([item["embedding"] for item in items], dtype=np.float32).reshape(len(items), -1)
        lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
        if len(matrix) == count and np.isfinite(lengths).all() and lengths.all():
            return list(matrix / lengths)
    except (KeyError, TypeError, ValueError, OverflowError):
        pass
    raise UnusableAnswer(_("The answer holds no embeddings. Check the base URL and the embedding model."))
