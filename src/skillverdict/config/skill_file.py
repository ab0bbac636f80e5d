"""One SKILL.md, read as leniently as real clients do."""

import hashlib
import re
from pathlib import Path
from typing import Any

from skillverdict.config.yaml_file import YamlDocument, YamlError
from skillverdict.model.errors import UsageError
from skillverdict.model.skill import Skill
from skillverdict.safety import limits
from skillverdict.safety.files import read_text

_KEY_LINE = r"(?m)^[ \t]*+[\"']?[\w-]++.?:"
_FRONTMATTER = re.compile(r"\ufeff?\s*+---[ \t\r]*\n(.*?)^---[ \t\r]*(?:\n|\Z)", re.S | re.M)


def split_frontmatter(text: str) -> tuple[str | None, str]:
    """A leading `---` block is frontmatter only if it is empty or has a `key:` line."""
    match = _FRONTMATTER.match(text)
    if not match or (match[1].strip() and not re.search(_KEY_LINE, match[1])):
        return None, text
    return match[1], text[match.end() :]


def instruction_lines(body: str) -> list[str]:
    """What must be equal for two versions of a skill to give the same instructions."""
    return [line for line in map(str.rstrip, body.strip().splitlines()) if line]


def digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]


def read_skill(path: Path) -> Skill:
    try:
        return parse_skill(read_text(path, limits.SKILL_BYTES), path)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error


def parse_skill(text: str, path: Path) -> Skill:
    head, body = split_frontmatter(text)
    frontmatter, yaml_error = _fields(head or "")
    name, description = frontmatter.get("name"), frontmatter.get("description")
    return Skill(
        name=name.strip() if isinstance(name, str) and name.strip() else path.parent.name,
        description=description.strip() if isinstance(description, str) else "",
        path=path,
        text=text,
        body=body,
        body_line=text.count("\n", 0, len(text) - len(body)) + 1,
        digest=digest(*instruction_lines(body)),
        frontmatter=frontmatter,
        yaml_error=yaml_error,
    )


def _fields(head: str) -> tuple[dict[str, Any], str | None]:
    try:
        data = YamlDocument(head).data or {}
    except YamlError as error:
        return _fields_by_line(head), str(error)
    if not isinstance(data, dict):
        return _fields_by_line(head), "it is not a mapping of `key: value` lines"
    fields = {key.lower(): value for key, value in data.items()}
    if not isinstance(fields.get("description") or "", str):
        return _fields_by_line(head), "`description` is not text"
    return fields, None


def _fields_by_line(head: str) -> dict[str, Any]:
    """Each field as YAML where that parses, and otherwise as the text after its key."""
    fields: dict[str, Any] = {}
    for block in re.split(r"\n(?=[\w-]+:)", head):
        key, colon, raw = block.partition(":")
        if not colon:
            continue
        try:
            value = YamlDocument(f"key:{raw}").data["key"]
        except (YamlError, TypeError, KeyError):
            value = None
        fields[key.strip().lower()] = value if isinstance(value, str) else " ".join(raw.split())
    return fields
