"""Searching the web through SearXNG: what is asked, what comes back, and how much of it is believed."""
