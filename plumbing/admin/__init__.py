"""What every admin page is built from, and the page for API keys."""

from plumbing.admin import api_keys

__all__ = ["api_keys"]
