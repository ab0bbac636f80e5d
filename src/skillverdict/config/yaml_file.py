"""YAML as people type it: scalars stay text, and every key and item keeps its line."""

from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from skillverdict.safety import limits

Location = Sequence[str | int]
_NULLS = ("", "~", "null", "Null", "NULL")


class YamlError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class YamlDocument:
    """Built from parser events, which is where depth and alias expansion can be bounded."""

    def __init__(self, text: str) -> None:
        self.repeated_keys: list[tuple[int, str]] = []
        self._lines: dict[tuple[int, str | int], int] = {}
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._nodes = 0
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
        before = self._nodes
        self._nodes += 1
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in _NULLS else event.value
        elif isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        elif depth >= limits.YAML_DEPTH:
            raise YamlError(_line(event), f"nested deeper than {limits.YAML_DEPTH} levels")
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(events, depth + 1)
        else:
            value = self._mapping(events, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._nodes - before)
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise YamlError(_line(event), "unknown alias; quote a value that starts with `*`")
        value, size = self._anchors[event.anchor]
        self._nodes += size
        if self._nodes > limits.YAML_NODES:
            raise YamlError(_line(event), f"aliases expand to over {limits.YAML_NODES:,} values")
        return value

    def _sequence(self, events: Iterator[Any], depth: int) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(events), yaml.SequenceEndEvent):
            self._lines[id(items), len(items)] = _line(event)
            items.append(self._value(event, events, depth))
        return items

    def _mapping(self, events: Iterator[Any], depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        while not isinstance(event := next(events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise YamlError(_line(event), "a key must be text; quote a value that holds `{{`")
            key, value = event.value, self._value(next(events), events, depth)
            parents = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(parent, dict) for parent in parents):
                for parent in parents:
                    inherited = parent | inherited
                continue
            if key in mapping:
                self.repeated_keys.append((_line(event), key))
            self._lines[id(mapping), key] = _line(event)
            mapping[key] = value
        for key, value in inherited.items():
            mapping.setdefault(key, value)
        return mapping


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _advice(error: yaml.MarkedYAMLError, text: str, line: int) -> str:
    source = "".join(text.split("\n")[line - 1 : line])
    if "\t" in source[: len(source) - len(source.lstrip())]:
        return "; indent with spaces, not tabs"
    if "\N{NO-BREAK SPACE}" in source:
        return "; replace the no-break spaces on this line with ordinary ones"
    if "mapping values" in str(error.problem):
        return "; check the indentation, and quote a value that holds `: `"
    if "alias" in str(error.context):
        return "; quote a value that starts with `*`"
    return "; check the indentation and the quotes"
