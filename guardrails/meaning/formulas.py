"""Evaluate the checker's arithmetic again, from numbers that have a source."""

import ast
import operator
import re
from collections.abc import Callable, Set
from decimal import Decimal, DecimalException

from guardrails.text import Text
from guardrails.values.numbers import find_numerals
from guardrails.values.times import DAY, TIME

_LONGEST = 200
_CLOCK = re.compile(r"\b(\d\d?):(\d\d)\b")
_SIGNS = str.maketrans({"×": "*", "x": "*", "÷": "/", "−": "-"})
_OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
# Nights, people and units are often counted and not written: "Friday to Sunday", "me and my wife", "half".
_COUNTS = frozenset(map(Decimal, [*range(1, 32), 60, 100, 1000]))


def numbers_in(text: Text) -> set[Decimal]:
    """A text's numbers, in digits or words, and each time of day in minutes."""
    numbers = {reading for numeral in text.extract(find_numerals) for reading in numeral.readings}
    minutes = {reading for value in text.extract(TIME.find) for reading in value.readings if isinstance(reading, int)}
    return numbers | {Decimal(minute) for minute in minutes | ({DAY} if 0 in minutes else set())}


def evaluate_formula(formula: str, sourced: Set[Decimal]) -> Decimal | None:
    """The result, or None unless each amount has a source. Only a multiplier or a divisor may be a plain count."""
    expression = formula.partition("=")[0].translate(_SIGNS).strip()
    expression = _CLOCK.sub(lambda clock: str(int(clock[1]) * 60 + int(clock[2])), expression).replace("%", "*0.01")
    shares = {share for number in sourced for share in (number / 100, 1 - number / 100, 1 + number / 100)}
    try:
        tree = ast.parse(expression[: _LONGEST + 1], mode="eval").body
        if len(expression) > _LONGEST or not isinstance(tree, ast.BinOp):
            return None
        result, is_sourced = _evaluate(tree, sourced, _COUNTS | shares | {Decimal("0.01"), Decimal("0.5")})
    except (SyntaxError, ValueError, DecimalException, RecursionError):
        return None
    return result if is_sourced else None


def _evaluate(node: ast.expr, sourced: Set[Decimal], factors: Set[Decimal]) -> tuple[Decimal, bool]:
    """The value, and whether it is an amount with a source as opposed to a factor."""
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        number = Decimal(str(node.value))
        if number in sourced or number in factors:
            return number, number in sourced
    elif isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        (left, has_left), (right, has_right) = (_evaluate(side, sourced, factors) for side in (node.left, node.right))
        result = _OPERATORS[type(node.op)](left, right)
        if isinstance(node.op, ast.Mult | ast.Div) or has_left == has_right:
            return result, has_left or has_right
        if left in (1, 100) and not has_left:  # As in "100 - 7", for a discount of 7%.
            return result, False
    raise ValueError("This part has no source.")
