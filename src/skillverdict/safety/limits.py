"""Limits on input, above what users really bring. Past one comes a quick refusal."""

MIB = 1024 * 1024

RECORDING_BYTES = 1024 * MIB
"""One recording, on disk and after decompression."""

YAML_BYTES = 32 * MIB
YAML_DEPTH = 50
YAML_NODES = 2_000_000
"""With every alias expanded."""

SKILL_BYTES = 2 * MIB
PATTERN_CHARS = 2_000
