"""From a spreadsheet to knowledge: find its layout, read its records, plan the edits, and only then make them."""
