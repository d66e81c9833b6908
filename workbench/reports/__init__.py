"""The summary that leads the dashboard, and the weekly e-mail that repeats it."""
