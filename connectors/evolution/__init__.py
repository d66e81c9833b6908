"""WhatsApp through Evolution API, which links to a phone as WhatsApp Web does."""
