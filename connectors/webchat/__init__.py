"""The chat that visitors use in a browser: its page, its embed script and the two routes that the page calls."""
