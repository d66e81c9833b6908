"""The test that a model must pass before it runs the meaning check. Each TOML file is one language's questions."""
