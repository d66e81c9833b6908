"""A/B tests: who gets which arm, what came of it, and what may be concluded."""
