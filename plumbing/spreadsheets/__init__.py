"""Reads CSV, Excel and OpenDocument files as people save them, and writes ones in which no text is a formula."""
