"""Which model checks the meaning of an inbox's replies, how it earns that job, and how it is asked."""
