"""What the dashboard counts. Its numbers and the lists behind them both come from these definitions."""

from workbench.dashboard.figures.catalogue import FIGURES, Figure
from workbench.dashboard.figures.scope import Scope
from workbench.dashboard.figures.selection import Selection

__all__ = ["FIGURES", "Figure", "Scope", "Selection"]
