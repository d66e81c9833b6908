"""The turn engine. docs/architecture.md describes how its parts fit."""
