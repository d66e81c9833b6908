"""Tries a proposal on real conversations and rehearsals, before it is accepted."""
