"""Report -> text. Every output is a pure function of the report."""
