"""The configuration file, which `roteiro load` reads and `roteiro dump` writes. See docs/configuration.md."""

FORMAT = 1
