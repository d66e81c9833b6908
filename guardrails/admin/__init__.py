"""Shows verdicts on staff's pages."""
