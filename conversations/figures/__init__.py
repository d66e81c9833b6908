"""What the dashboard counts. Its numbers and the lists behind them both come from these definitions."""

from conversations.figures.catalogue import FIGURES, Figure
from conversations.figures.scope import Scope
from conversations.figures.selection import Selection

__all__ = ["FIGURES", "Figure", "Scope", "Selection"]
