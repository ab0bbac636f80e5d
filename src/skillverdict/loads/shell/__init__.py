"""Follows a recorded shell command without running it."""
