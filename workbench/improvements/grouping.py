"""Groups questions by subject, from their own words and those of staff's answers."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from scenarios.knowledge.search.gist import Gist
from workbench.improvements.cases import Case
from workbench.improvements.reader import Reader

Vector = dict[str, float]

_ALIKE = 0.3  # A cosine.
_FAMILIAR = 0.4  # The weight of a word that the knowledge uses, which says little about what is missing from it.
_FEWEST_FOR_A_HABIT = 6


def group_by_wording(cases: Iterable[Case], reader: Reader) -> list[list[Case]]:
    """Group each wording with the commonest that it resembles. Resemblance is never chained, which would drift."""
    by_gist: dict[Gist, list[Case]] = defaultdict(list)
    for case in cases:
        by_gist[reader.gist(case.query)].append(case)
    counts = {gist: len({case.conversation_id for case in alike}) for gist, alike in by_gist.items()}
    gists = sorted(by_gist, key=lambda gist: (-counts[gist], len(gist.subject), gist.key))
    groups: dict[int, list[Case]] = defaultdict(list)
    leaders: dict[str, list[int]] = defaultdict(list)  # By how their words begin, which a slip seldom changes.
    for number, gist in enumerate(gists):
        beginnings = {term[:2] for term in gist.subject}
        near = Counter(leader for beginning in beginnings for leader in leaders[beginning])
        likely = sorted(leader for leader, shared in near.items() if 2 * shared >= len(beginnings))
        leader = next((each for each in likely if gist.is_like(gists[each], is_familiar=reader.mentions)), number)
        groups[leader] += sorted(by_gist[gist], key=lambda case: len(case.asked))
        for beginning in beginnings if leader == number else ():
            leaders[beginning].append(number)
    return list(groups.values())


def merge_by_subject(groups: Sequence[list[Case]], reader: Reader) -> list[list[Case]]:
    """Join the groups whose questions and answers use much the same words."""
    habits = _habitual_terms([case for group in groups for case in group], reader)
    clusters = [(_sum(_case_vector(case, reader, habits) for case in group), group) for group in groups]
    # A second pass joins two groups that a later one has brought closer.
    return [cases for _vector, cases in _merge_once(_merge_once(clusters))]


def _merge_once(clusters: list[tuple[Vector, list[Case]]]) -> list[tuple[Vector, list[Case]]]:
    merged: list[tuple[Vector, list[Case]]] = []
    lengths: list[float] = []
    holding: dict[str, set[int]] = defaultdict(set)
    for vector, cases in sorted(clusters, key=lambda cluster: -len(cluster[1])):
        products: dict[int, float] = defaultdict(float)
        for term, weight in _unit(vector).items():
            for index in holding[term]:
                products[index] += weight * merged[index][0][term] / lengths[index]
        nearest = max(sorted(products), key=products.__getitem__, default=None)
        if nearest is None or products[nearest] < _ALIKE:
            nearest = len(merged)
            merged.append(({}, []))
            lengths.append(0)
        merged[nearest] = (_sum([merged[nearest][0], vector]), merged[nearest][1] + cases)
        lengths[nearest] = math.hypot(*merged[nearest][0].values())
        for term in vector:
            holding[term].add(nearest)
    return merged


def _case_vector(case: Case, reader: Reader, habits: set[str]) -> Vector:
    """A question's familiar words count only if the answer has them too: "room" alone joins no two questions."""
    answered = reader.terms(case.staff_said) - habits if reader.is_informative(case.staff_said) else frozenset()
    asked = reader.gist(case.query).topics | reader.gist(case.question).topics
    weights = Counter([*answered, *(term for term in asked if term in answered or not reader.mentions(term))])
    return _unit({term: count * (_FAMILIAR if reader.mentions(term) else 1) for term, count in weights.items()})


def _habitual_terms(cases: Sequence[Case], reader: Reader) -> set[str]:
    """What staff write in most answers and no customer asks about, such as a greeting or a signature."""
    answers = [reader.terms(case.staff_said) for case in cases if case.staff_said]
    if len(answers) < _FEWEST_FOR_A_HABIT:
        return set()
    counts = Counter(term for terms in answers for term in terms)
    asked = {term for case in cases for term in reader.gist(case.query).topics}
    return {term for term, count in counts.items() if 2 * count > len(answers)} - asked


def _sum(vectors: Iterable[Vector]) -> Vector:
    total: Vector = defaultdict(float)
    for vector in vectors:
        for term, weight in vector.items():
            total[term] += weight
    return total


def _unit(vector: Vector) -> Vector:
    length = math.hypot(*vector.values())
    return {term: weight / length for term, weight in vector.items()}
