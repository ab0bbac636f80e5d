"""CloudWatch Logs, with a Logs Insights that applies its filters, limits and ingestion delay."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime

from fakes.aws import FakeAws, Refusal, require


@dataclass
class Event:
    time: float
    stream: str
    message: str
    visible_at: float

    def __post_init__(self):
        try:
            self.fields = dict(_flattened(json.loads(self.message)))
        except (ValueError, AttributeError):
            self.fields = {}
        self.fields |= {"@message": self.message, "@timestamp": _stamp(self.time)}


class FakeLogs(FakeAws):
    services = ("logs",)
    throttling_status = 400

    def __init__(self, clock):
        super().__init__(clock)
        self.groups = {}
        self.denied_groups = set()
        self.page_rows = 10_000
        self.most_rows = 100_000
        self.final_status = "Complete"
        self.queries = []

    def put(self, group, record, time, stream="default", delay=0):
        message = record if isinstance(record, str) else json.dumps(record)
        self.groups.setdefault(group, []).append(Event(time, stream, message, time + delay))

    def visible(self, group):
        require(group not in self.denied_groups, f"no access to {group}", "AccessDenied")
        require(group in self.groups, f"Log group '{group}' does not exist", "ResourceNotFound")
        return [event for event in self.groups[group] if event.visible_at <= self.clock.now()]

    def StartQuery(self, logGroupNames, queryString, startTime, endTime, limit=1000):
        require(startTime <= endTime < 10**11, "times are in seconds", "InvalidParameter")
        events = [event for group in logGroupNames for event in self.visible(group)]
        events = [event for event in events if startTime <= event.time <= endTime]
        rows, matched = _run(queryString, events[::-1])
        self.queries.append({"text": queryString, "rows": rows[: min(limit, self.most_rows)]})
        self.queries[-1] |= {"matched": matched, "polls": 0}
        return {"queryId": str(len(self.queries) - 1)}

    def GetQueryResults(self, queryId, nextToken="0"):
        query, start = self.queries[int(queryId)], int(nextToken)
        query["polls"] += 1
        rows = [[{"field": k, "value": str(v)} for k, v in row.items()] for row in query["rows"]]
        if query["polls"] == 1:
            return {"status": "Running", "results": rows[:1], "statistics": {"recordsMatched": 1}}
        end = start + self.page_rows
        return {
            "status": self.final_status,
            "results": rows[start:end],
            "statistics": {"recordsMatched": query["matched"]},
            **({"nextToken": str(end)} if end < len(rows) else {}),
        }

    def GetLogEvents(self, logGroupName, logStreamName, startFromHead=False, nextToken="f/-1"):
        events = [each for each in self.visible(logGroupName) if each.stream == logStreamName]
        require(events, "The specified log stream does not exist.", "ResourceNotFound")
        start = int(nextToken[2:])
        if start < 0:  # A page can be empty before the end.
            return {"events": [], "nextForwardToken": f"f/{0 if startFromHead else len(events)}"}
        page = [{"message": each.message} for each in events[start : start + self.page_rows]]
        return {"events": page, "nextForwardToken": f"f/{start + len(page)}"}


def _run(query, events):
    rows, wanted = [event.fields for event in events], ["@timestamp", "@message"]
    for command in query.split(" | "):
        verb, _, rest = command.partition(" ")
        if verb == "fields":
            wanted = rest.split(", ")
        elif verb == "filter":
            rows = list(filter(_condition(rest), rows))
        elif verb == "stats":
            return _stats(rest, rows), len(rows)
        else:
            raise Refusal("MalformedQuery", f"unexpected {verb}")
    return [{name: row[name] for name in wanted if name in row} for row in rows], len(rows)


def _condition(text):
    if text.startswith("not "):
        opposite = _condition(text[4:])
        return lambda row: not opposite(row)
    if present := re.fullmatch(r"ispresent\(([\w.@]+)\)", text):
        return lambda row: present[1] in row
    match = re.fullmatch(r'([\w.@]+) (?:= ("[^"\\]*")|in \[("[^\\]*")\])', text)
    require(match, f"cannot parse {text}", "MalformedQuery")
    values = set(json.loads(f"[{match[2] or match[3]}]"))
    return lambda row: row.get(match[1]) in values


def _stats(text, rows):
    measures, _, key = text.partition(" by ")
    groups = defaultdict(list)
    for row in rows:
        groups[row.get(key)].append(row)
    functions = {"count": len, "min": min, "max": max}
    return [
        {key: value}
        | {
            name: functions[function]([row.get(field) for row in group])
            for function, field, name in re.findall(r"(\w+)\((.+?)\) as (\w+)", measures)
        }
        for value, group in groups.items()
    ]


def _flattened(record, prefix=""):
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", value


def _stamp(time):
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%d %H:%M:%S.%f")[:-3]
