"""Deterministic checks. They need no credentials and run before any judge."""
