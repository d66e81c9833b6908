"""The admin of guardrail policies, and “Try a reply”."""
