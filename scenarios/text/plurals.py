"""Singular and plural by spelling rules that staff can predict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache


@dataclass(frozen=True)
class Plurals:
    endings: Sequence[tuple[str, str]]  # Singular, plural.
    irregular: Mapping[str, str]  # Each form to the other.
    not_plural: frozenset[str]  # Words that only look like the plural of another.
    function_words: frozenset[str]

    @cached_property
    def forms(self) -> Callable[[str], frozenset[str]]:
        return lru_cache(maxsize=5000)(self._forms)

    def _forms(self, word: str) -> frozenset[str]:
        """The word with its possible plurals and singulars. Some are not real words, and so never meet anything."""
        forms = {word, self.irregular.get(word, word)}
        for one, many in self.endings:
            if word.endswith(one) and self._is_pair(word, plural := word.removesuffix(one) + many):
                forms.add(plural)
            if word.endswith(many) and self._is_pair(singular := word.removesuffix(many) + one, word):
                forms.add(singular)
        return frozenset(forms)

    def _is_pair(self, singular: str, plural: str) -> bool:
        if plural in self.not_plural:
            return False
        # Articles agree with their noun ("da diária", "das diárias"), but "on" is not the singular of "ons".
        if singular in self.function_words or plural in self.function_words:
            return singular in self.function_words and plural in self.function_words
        return len(singular) > 1 and singular[-1].isalpha()
