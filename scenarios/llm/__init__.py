"""The client for OpenAI-compatible providers: completions, embeddings and transcription."""
