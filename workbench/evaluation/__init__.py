"""Runs the live guards over cases that belong to no conversation."""
