"""Recorded text on its way out: redact, then shorten. Each output then does its own escaping."""

from skillverdict.safety.secrets import redact


def shorten(text: str, limit: int) -> str:
    """Keeps both ends, because a failure is usually reported last."""
    if len(text) <= limit:
        return text
    tail = limit // 4
    return f"{text[: limit - tail]} [… {len(text) - limit:,} characters cut …] {text[-tail:]}"


def clip(text: str, limit: int = 200) -> str:
    """One line that is safe to put in a result."""
    line = " ".join(redact(text).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
