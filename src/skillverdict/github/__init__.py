"""GitHub's REST API and the runner's files and workflow commands."""
