"""The list and form of rehearsals."""
