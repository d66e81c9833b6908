"""Signing in: limits on guesses, the second factor, and invitations and password resets by link."""
