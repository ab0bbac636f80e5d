"""YAML and SKILL.md -> Suite. Start at loader.py; settings.py is the file's top level."""
