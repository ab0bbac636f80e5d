"""Untrusted input and the outside world: limits, redaction, files, git and proxies."""
