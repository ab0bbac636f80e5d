"""Recorded text on its way out: redact, then shorten. Each output then does its own escaping."""

import os
import re
from functools import cache

MASK = "[secret]"

# Each pattern runs only when one of its cheap markers is in the lower-cased text. A group named
# `keep` is the label in front of the secret.
_SECRET_NAMES = (
    "password", "passwd", "passphrase", "secret", "token", "api_key", "api-key", "apikey",
    "access_key", "accesskey", "account_key", "accountkey", "private_key", "privatekey",
    "secret_key", "secretkey", "signature", "credential",
)  # fmt: skip
_SHAPES: tuple[tuple[tuple[str, ...], str], ...] = (
    (("private key",), r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
                       r"(?:[^-]|-(?!----))*+(?:-----END [A-Z ]{0,50}-----)?"),
    (("akia", "asia"), r"(?:AKIA|ASIA)[A-Z0-9]{16}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9_]{20,}"),
    (("github_pat_", "glpat-"), r"(?:github_pat_|glpat-)[A-Za-z0-9_-]{20,}"),
    (("sk-", "sk_", "rk_"), r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
                            r"(?:sk-(?=[\w-]{0,60}[0-9A-Z]|ant-|proj-)[\w-]{20,}"
                            r"|[sr]k_(?:live|test)_\w{16,})"),
    (("xox",), r"xox[abeprs]-[A-Za-z0-9-]{10,}"),
    (("hooks.slack.com",), r"(?P<keep>hooks\.slack\.com/services/)[\w/]{20,}"),
    (("aiza",), r"AIza[\w-]{35}"),
    (("absk", "bedrock-api-key-"), r"(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/=]{30,}"),
    (("hf_", "npm_", "pypi-"), r"(?:(?:hf|npm)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,})"),
    (("eyj",), r"(?:(?<![\w-])|(?<=\\[nrt]))eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}"),
    (("bearer ",), r"(?P<keep>(?i:bearer) +)(?=[\w.~+/-]{0,80}[0-9A-Z])[\w.~+/-]{16,}=*"),
    (("authorization",), r"(?P<keep>(?i:authorization)\\?[\"']?: *\\?[\"']?"
                         r"(?i:basic|token|bearer) +)[\w.~+/-]{8,}=*"),
    (("://",), r"(?P<keep>://[^\s/:@\"']{0,200}:)[^\s/@\"']{3,500}(?=@)"),
    (_SECRET_NAMES, rf"(?P<keep>(?i:{'|'.join(_SECRET_NAMES)})\\?[\"']? ?[:=] ?\\?[\"'])"
                    r"[^\s\"'\\$<{\[][^\n\"'\\]{5,}"),
    (_SECRET_NAMES, rf"(?P<keep>(?i:{'|'.join(_SECRET_NAMES)})(?:=| = |: ))"
                    r"[^\s\"'\\$<{\[(][^\s\"'\\&,;()]{7,}+(?!\()"),
    (("--password ", "--token ", "--api-key "),
     r"(?P<keep>--(?:password|token|api-key) +[\"']?)[^\s\"'\\$-][^\s\"'\\]{5,}"),
)  # fmt: skip
_MARKERS = tuple(dict.fromkeys(marker for markers, _ in _SHAPES for marker in markers))
_SECRET_VARIABLE = r"TOKEN|SECRET|PASSWORD|API_KEY|ACCESS_KEY"


@cache
def _own_secrets() -> tuple[str, ...]:
    """The values of this process's credentials, whatever their shape."""
    return tuple(
        value
        for name, value in os.environ.items()
        if len(value) >= 12 and re.search(_SECRET_VARIABLE, name) and not name.endswith("_FILE")
    )


def _mask(match: re.Match[str]) -> str:
    return (match.groupdict().get("keep") or "") + MASK


def redact(text: str) -> str:
    """Also replaces the lone surrogate that a cut emoji leaves, which UTF-8 cannot hold."""
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    for secret in _own_secrets():
        text = text.replace(secret, MASK)
    lowered = text.lower()
    found = {marker for marker in _MARKERS if marker in lowered}
    if found:
        for markers, pattern in _SHAPES:
            if not found.isdisjoint(markers):
                text = re.sub(pattern, _mask, text)
    return text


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
