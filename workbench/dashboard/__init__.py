"""The figures on the admin's home page."""
