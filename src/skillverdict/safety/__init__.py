"""Handling of untrusted input: limits, redaction and whole-file writes."""
