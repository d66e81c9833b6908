"""The admins of scenarios and their versions: the list, the editor and the history."""
