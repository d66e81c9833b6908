"""What every admin page is built from, and the pages for users, groups and API keys."""

from plumbing.admin import api_keys, users

__all__ = ["api_keys", "users"]
