"""Wire code for each judge service."""
