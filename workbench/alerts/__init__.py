"""Alerts by e-mail or webhook, for when a customer is waiting or something fails."""
