"""Speed is measured here, never in tests. docs/guardrails.md has the figures."""
