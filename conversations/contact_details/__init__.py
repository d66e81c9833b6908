"""The details that an inbox wants of each contact: their fields, their values, and what agents are told."""
