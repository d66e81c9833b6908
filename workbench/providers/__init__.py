"""The pages of model providers: picking a service, pasting its key and choosing a model."""
