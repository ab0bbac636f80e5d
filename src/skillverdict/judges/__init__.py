"""Model judges: prompts, verified evidence and the answer store."""
