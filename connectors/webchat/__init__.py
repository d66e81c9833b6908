"""The chat that visitors use in a browser: its page, its embed script and the routes that the page calls."""
