"""Secrets that are known by their place in a well-known command, statement or file."""

import re
from collections.abc import Iterator

from skillverdict.safety.secrets.names import Secrecy
from skillverdict.safety.secrets.values import (
    BETWEEN_WORDS,
    QUOTE,
    SPACE,
    Span,
    is_secret,
    value_at,
    whole,
)

_GAP = BETWEEN_WORDS
_START = r"(?:\b|(?<=\\[nrt]))"
_SAME_COMMAND = r"(?:\\\n|\\{3,}+n|(?!&&|\\n)[^\n;|]){0,300}?"
_USER = rf"(?:{QUOTE})?[\w.@\\/${{}}-]{{0,100}}+"
_DATA_BLOCK = rf"{_START}(?:data|stringData):((?:(?:\r?\n|\\++n) (?:[^\n\\]|\\++(?!n))*+)++)"
_NO_OPTION = rf"(?!(?:{QUOTE})?[-<>|&])"


def _option(programs: str, option: str, then: str = rf"(?:{_GAP}|=)?{_NO_OPTION}") -> str:
    return rf"{_START}(?:{programs})\b{_SAME_COMMAND}[ \t\"'](?:{option}){then}"


# A pattern runs only when one of its markers is in the lower-cased text. The secret follows it.
PLACES: tuple[tuple[tuple[str, ...], str], ...] = (
    # docker, podman, helm, az, oc, cf and others
    (("login",), _option(r"(?<=[ \"'])login(?=[ \"'\\])", "-p")),
    (("-u ",), rf"{_START}(?<=[ \"']-)u \S{{1,100}}+ -[pP] (?=(?:{QUOTE})?[A-Za-z]\S{{0,60}}?\d)"),
    (("net use",), r"(?i:net user \S{1,100}+ |net use \S{1,200}+ /user:\S{1,100}+ )(?![/*])"),
    (("mysql", "mariadb"), _option(r"mysql\w*|mariadb[\w-]*", "-p", r"(?![\s\d:]{1,6}\b)")),
    (("doctl", "vercel"), _option("doctl|vercel", "-t", _GAP)),
    (("sshpass",), rf"sshpass{_GAP}(?:{QUOTE})?-p{_GAP}?"),
    (("mongo", "twine", "-keychain"),
     _option(r"mongo(?:sh|dump|restore|export|import)?(?=[ \"'\\])|twine|\w+-keychain", "-p",
             rf"{_GAP}{_NO_OPTION}(?!\d+:\d)")),
    (("7z", "rar "), _option("7za?|(?:un)?rar", "-p", "")),
    (("sqlcmd", "bcp ", "zip", "ipmitool", "mosquitto_"),
     _option(r"sqlcmd|bcp|(?<!\.)(?:un)?zip|ipmitool|mosquitto_\w+", "-P")),
    (("redis-cli", "valkey-cli"), _option("(?:redis|valkey)-cli", "-a|(?i:auth)", _GAP)),
    (("ldap", "-password"), _option(r"ldap[a-z]+|add-\w+-password", "-w")),
    (("ssh-keygen",), _option("ssh-keygen", "-N|-P")),
    (("openssl",), _option("openssl", "-k(?= )|pass:", " ?")),
    (("curl", "http ", "https "),
     _option("curl|https?(?= )", r"-[a-zA-Z]{0,4}[uU]|--(?:proxy-)?user|-a|--auth",
             rf"(?:{_GAP}|=)?{_USER}:(?!//)")),
    (("smbclient", "rpcclient", "lftp"),
     _option("(?:smb|rpc)client|lftp", "-[uU]", rf" ?{_USER}[%,]")),
    (("sqlplus",), rf"sqlplus (?:-\w+ ){{0,4}}(?:{QUOTE})?\w{{1,64}}/"),
    (("jdbc:oracle",), r"jdbc:oracle:\w{1,9}:\w{1,64}/(?=[^\s@]{1,200}@)"),
    (("add_user", "change_password", "cf auth"),
     r"(?:rabbitmqctl (?:add_user|change_password)|cf auth) [^\s-]\S{0,100}+ "),
    (("auth", ".login"),
     rf"(?:(?:Basic|Digest)Auth|\bauth ?= ?|\.login)"
     rf"\({QUOTE}[^\s\"'\\]{{1,100}}+{QUOTE}, ?(?={QUOTE})"),
    (("secret set", "securestring"),
     _option("secret set|SecureString", "--value", rf"(?:{_GAP}|=)")),
    (("htpasswd",), r"htpasswd (?=(?:-\w+ ){0,4}-\w{0,6}b)(?:-\w{0,6}n\w{0,6} |(?:-\w+ ){1,4}\S+ )"
                    r"[^\s-]\S{0,64} "),
    (("secret",), _option(r"gh secret set", "-b|--body")),
    (("--from-literal",),
     _option("secret generic", "--from-literal", rf"[= ](?:{QUOTE})?[\w.-]+=")),
    ((" login ",), rf"{_START}(?:vault|cargo|wandb) login {_NO_OPTION}(?=[\w.-]{{12}})"),
    (("securestring",),
     r"(?i:ConvertTo-SecureString (?:-AsPlainText |-Force |-String ){0,3})(?!-)"),
    (("-stdin", "--with-token", "sudo -s", "passwd", "secret "),
     r"(?:echo(?: -n)?|printf(?: '?%s'?)?) (?=[^|\n]{1,300}+\|[^|\n]{0,200}?"
     r"(?:--password-stdin|--with-token|sudo -S|passwd\b|secret (?:set|put|create)))"),
    (("-stdin", "--with-token"), r"(?:--password-stdin|--with-token)[^\n<]{0,200}+<<< ?"),
    (("identified ",), rf"(?i:identified (?:with \w+ )?by )(?={QUOTE}|(?<=BY ))"),
    (("password",), r"(?:PASSWORD|(?i:(?:with|encrypted|login|(?:user|role) \S{1,64}) password)) "
     r"?\(?(?=\\{0,7}')"),
    # .netrc
    (("password",),
     rf"{_START}(?:machine{SPACE}++[^\s\\]{{1,200}}+|default){SPACE}++"
     rf"(?:login{SPACE}++[^\s\\]{{1,200}}+{SPACE}++)?(?<!default )password{SPACE}++"),
)  # fmt: skip


def find(text: str, lowered: str) -> Iterator[Span]:
    for markers, pattern in PLACES:
        if any(marker in lowered for marker in markers):
            done = 0
            for match in re.finditer(pattern, text):
                value = value_at(text, match.end())
                if match.end() >= done and is_secret(value.text, Secrecy.CERTAIN):
                    yield (span := whole(text, value))
                    done = span[1]
    if "kind: Secret" in text:
        yield from _kubernetes_secrets(text)


def _kubernetes_secrets(text: str) -> Iterator[Span]:
    """Each value is one, whatever its key."""
    for document in re.finditer(r"(?s)(?:(?!---).)++", text):
        if "kind: Secret" in document[0]:
            for block in re.compile(_DATA_BLOCK).finditer(text, *document.span()):
                for key in re.compile(r"(?<= )[\w.-]{1,253}+: ").finditer(text, *block.span(1)):
                    if is_secret((value := value_at(text, key.end())).text, Secrecy.CERTAIN):
                        yield whole(text, value)
