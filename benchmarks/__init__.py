"""Speed is measured here, never in tests. benchmarks/README.md has the methods, and docs/performance.md the figures."""
