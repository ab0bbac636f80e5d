"""YAML as people type it: scalars stay text, and every key and item keeps its line."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import yaml

from skillverdict.safety import limits

Location = Sequence[str | int]
_NULLS = ("", "~", "null", "Null", "NULL")


class YamlError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class _Anchor(NamedTuple):
    value: Any
    nodes: int
    characters: int
    levels: int


class YamlDocument:
    """Built from parser events, which is where depth and alias expansion can be bounded."""

    def __init__(self, text: str) -> None:
        self.repeated_keys: list[tuple[int, str]] = []
        self._lines: dict[tuple[int, str | int], int] = {}
        self._anchors: dict[str, _Anchor] = {}
        self._nodes = self._characters = self._deepest = 0
        self._most_characters = min(limits.YAML_BYTES, limits.YAML_ALIAS_RATIO * len(text))
        self.data: Any = None
        try:
            self._read(yaml.parse(text, Loader=yaml.CBaseLoader))
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise YamlError(line, f"{error.problem}{_advice(error, text, line)}") from error
        except yaml.reader.ReaderError as error:
            line = text.encode().count(b"\n", 0, error.position) + 1
            raise YamlError(line, "a control character is not allowed in YAML") from error

    def line(self, location: Location) -> int:
        """The line of the deepest part of `location` that exists."""
        node, line = self.data, 1
        for part in location:
            if (id(node), part) not in self._lines:
                break
            node, line = node[part], self._lines[id(node), part]
        return line

    def _read(self, events: Iterator[Any]) -> None:
        for event in events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._value(next(events), events, 0)
                if self.data is not None and value is not None:
                    raise YamlError(_line(event), "a second document starts here; remove the `---`")
                self.data = self.data if value is None else value

    def _value(self, event: Any, events: Iterator[Any], depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if not event.anchor:
            return self._written_out(event, events, depth)
        nodes, characters, deepest = self._nodes, self._characters, self._deepest
        self._deepest = depth
        value = self._written_out(event, events, depth)
        self._anchors[event.anchor] = _Anchor(
            value, self._nodes - nodes, self._characters - characters, self._deepest - depth
        )
        self._deepest = max(deepest, self._deepest)
        return value

    def _written_out(self, event: Any, events: Iterator[Any], depth: int) -> Any:
        self._nodes += 1
        if self._nodes > limits.YAML_NODES:
            raise YamlError(_line(event), f"it holds over {limits.YAML_NODES:,} values")
        if isinstance(event, yaml.ScalarEvent):
            self._characters += len(event.value)
            return None if not event.style and event.value in _NULLS else event.value
        self._descend(event, depth + 1)
        read = self._sequence if isinstance(event, yaml.SequenceStartEvent) else self._mapping
        return read(events, depth + 1)

    def _descend(self, event: Any, depth: int) -> None:
        self._deepest = max(self._deepest, depth)
        if depth > limits.YAML_DEPTH:
            raise YamlError(_line(event), f"nested deeper than {limits.YAML_DEPTH} levels")

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise YamlError(_line(event), "unknown alias; quote a value that starts with `*`")
        value, nodes, characters, levels = self._anchors[event.anchor]
        self._descend(event, depth + levels)
        self._nodes += nodes
        self._characters += characters
        if self._nodes > limits.YAML_NODES:
            raise YamlError(_line(event), f"aliases expand to over {limits.YAML_NODES:,} values")
        if self._nodes + self._characters > (most := self._most_characters):
            raise YamlError(_line(event), f"aliases expand to over {most:,} characters")
        return value

    def _sequence(self, events: Iterator[Any], depth: int) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(events), yaml.SequenceEndEvent):
            self._lines[id(items), len(items)] = _line(event)
            items.append(self._value(event, events, depth))
        return items

    def _mapping(self, events: Iterator[Any], depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        inherited: list[dict[str, Any]] = []
        while not isinstance(event := next(events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise YamlError(_line(event), "a key must be text; quote a value that holds `{{`")
            self._characters += len(event.value)
            key, value = event.value, self._value(next(events), events, depth)
            parents = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(parent, dict) for parent in parents):
                inherited += parents
                continue
            if key in mapping:
                self.repeated_keys.append((_line(event), key))
            self._lines[id(mapping), key] = _line(event)
            mapping[key] = value
        for parent in inherited:
            for key, value in parent.items():
                mapping.setdefault(key, value)
        return mapping


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _advice(error: yaml.MarkedYAMLError, text: str, line: int) -> str:
    source = "".join(text.split("\n")[line - 1 : line])
    if "\t" in source[: len(source) - len(source.lstrip())]:
        return "; indent with spaces, not tabs"
    if source.startswith("```"):
        return "; remove the Markdown fence"
    # The parser may stumble over one only some lines later.
    for number, earlier in reversed(list(enumerate(text.split("\n")[:line], 1))):
        if "\N{NO-BREAK SPACE}" in earlier:
            return f"; line {number} has a no-break space, which YAML does not take for a space"
    if "mapping values" in str(error.problem):
        return "; check the indentation, and quote a value that holds `: `"
    if "alias" in str(error.context):
        return "; quote a value that starts with `*`"
    return "; check the indentation and the quotes"
