"""The staff's guide, in the admin."""
