"""Plan, read, check, judge, decide."""
