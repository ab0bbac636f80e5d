"""YAML and SKILL.md -> settings and catalog."""
