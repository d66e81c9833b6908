"""Singular and plural by spelling rules that staff can predict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

_SHORTEST_SINGULAR = 2


@dataclass(frozen=True)
class Plurals:
    endings: Sequence[tuple[str, str]]  # Singular, plural.
    irregular: Mapping[str, str]  # Each form to the other.
    not_plural: frozenset[str]  # Words that only look like the plural of another.

    def forms(self, word: str) -> set[str]:
        """The word with its possible plurals and singulars. Some are not real words, and so never meet anything."""
        forms = {word, self.irregular.get(word, word), *self._singulars(word)}
        if len(word) >= _SHORTEST_SINGULAR and word[-1].isalpha():
            plurals = (word.removesuffix(one) + many for one, many in self.endings if word.endswith(one))
            forms.update(plural for plural in plurals if plural not in self.not_plural)
        return forms

    def _singulars(self, word: str) -> Iterator[str]:
        if word in self.not_plural:
            return
        for one, many in self.endings:
            if word.endswith(many):
                singular = word.removesuffix(many) + one
                if len(singular) >= _SHORTEST_SINGULAR and singular[-1].isalpha():
                    yield singular
