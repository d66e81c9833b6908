"""Statements in words and not in values (rules, actions, availability, names): their parsing and their evidence."""
