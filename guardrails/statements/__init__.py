"""What a text says in words and not in values: the rules that it states, and the actions that it claims."""
