"""A/B experiments: their control, outcomes, statistics, safety stop, pages and API."""
