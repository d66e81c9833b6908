"""Messages that are sent later: reminders and follow-ups. One table holds them, and one job sends each."""
