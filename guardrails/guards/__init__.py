"""One module a guard. `guardrails.judge` registers them."""
