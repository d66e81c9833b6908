"""Reads Word files, PDFs, web pages, text and spreadsheets into headings, paragraphs and tables."""
