"""Analysis of customers' words by rules and word lists. No model is called, and no table is read."""
