"""The parts of the admin that look across every package: its menu and its home page."""
