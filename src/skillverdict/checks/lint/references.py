"""Links and bundled files that a SKILL.md names and that do not exist."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from skillverdict.checks.lint.fault import Fault
from skillverdict.config.workspace import Workspace
from skillverdict.model.skill import Skill

_MARKERS = ("](", "]: ", "scripts/", "references/", "assets/")
_FENCE = r"[\s>]*+(?:(?:[-*+]|\d+\.)\s++)?(`{3,}+(?!.*`)|~{3,}+)(.*)"
_LINK = (
    r"(?<!\\)\[[^\[\]]*+\]\((?:<([^<>]++)>|([^\s()]++))(?: [\"'][^()]*+)?\)"
    r"|^ {0,3}\[[^\[\]^]++\]: (\S++)$"
)
_BUNDLED = (
    r"(?:^|(?<=[\s`'\"(*])|(?<=\{baseDir\}/)|(?<=SKILL_DIR\}/))"
    r"(?:\./)?((?:scripts|references|assets)/[^\s`'\",;:()#|]++)"
)
_PLACEHOLDER = r"(?i)[<>{}\[\]$*…]|\.\.\.|path/to|xxx|yyyy|\b(?:foo|your|my|filename)(?![a-z])"
_NOT_MEANT_TO_EXIST = (
    r"(?i)\be\.g\.|\bfor example|\bexamples?\W*:|\bsuch as\b|\bif (?:present|it exists)"
    r"|\b(?:create|generate|write|save)s?\b"
)


class References:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._listings: dict[Path, dict[str, bool]] = {}

    def faults(self, skill: Skill) -> Iterator[Fault]:
        if not _has_marker(skill.body):
            return
        folder, seen = skill.path.parent.resolve(), set()
        for number, line in _prose(skill):
            for target in _links(line):
                if target not in seen and self._is_missing(folder, target, folder):
                    seen.add(target)
                    message = f"the link to `{target}` leads to no file"
                    yield Fault(skill, number, "error", "broken-link", message)
            for target in _bundled(line):
                starts = (folder, folder.parent.parent, self.workspace.folder, self.workspace.root)
                if target not in seen and all(self._is_missing(s, target, folder) for s in starts):
                    seen.add(target)
                    # Without such a folder of its own, the skill may mean its user's project.
                    guess = self._is_missing(folder, target.partition("/")[0], folder)
                    message = f"`{target}` is neither in the skill's folder nor in the repository"
                    yield Fault(
                        skill, number, "hint" if guess else "warning", "missing-file", message
                    )

    def _is_missing(self, start: Path, target: str, skill_folder: Path) -> bool:
        """Goes by listings, so that case counts on every system and no link is followed."""
        root = self.workspace.root
        at = root if skill_folder.is_relative_to(root) else skill_folder
        path = Path(os.path.normpath((start if start.is_relative_to(at) else at) / target))
        if not path.is_relative_to(at):
            return False
        for part in path.relative_to(at).parts:
            is_link = self._listing(at).get(part)
            if is_link is not False:
                return is_link is None
            at /= part
        return False

    def _listing(self, folder: Path) -> dict[str, bool]:
        """Each name, and whether it is a symbolic link."""
        if folder not in self._listings:
            try:
                self._listings[folder] = {e.name: e.is_symlink() for e in os.scandir(folder)}
            except OSError:
                self._listings[folder] = {}
        return self._listings[folder]


def _has_marker(text: str) -> bool:
    return any(marker in text for marker in _MARKERS)


def _prose(skill: Skill) -> Iterator[tuple[int, str]]:
    """The numbered lines that may hold a reference, outside code samples and comments."""
    body = re.sub(r"(?s)(?<!`)<!--.*?(?:-->|\Z)", lambda m: "\n" * m[0].count("\n"), skill.body)
    fence, in_list = None, False
    for number, line in enumerate(body.split("\n"), skill.body_line):
        mark = re.match(_FENCE, line) if "```" in line or "~~~" in line else None
        if fence:
            fence = None if mark and mark[1].startswith(fence) and not mark[2].strip() else fence
        elif mark:
            fence = mark[1]
        elif line.strip():
            is_indented = line.startswith(("    ", "\t"))
            if not is_indented and (not line.startswith(" ") or not in_list):
                in_list = line.lstrip()[0] in "-*+0123456789"
            if (in_list or not is_indented) and _has_marker(line):
                yield number, line


def _links(line: str) -> Iterator[str]:
    for match in re.finditer(_LINK, re.sub(r"(`++)[^`]++\1", "code", line)):
        target = unquote(re.split(r"[#?]", match[1] or match[2] or match[3])[0])
        is_relative = ":" not in target and not target.startswith(("/", "~", "www."))
        if is_relative and _names_a_file(target):
            yield target


def _bundled(line: str) -> Iterator[str]:
    text = re.sub(_LINK, "", line)
    found = [target.rstrip(".!?").removesuffix("**") for target in re.findall(_BUNDLED, text)]
    if found and not re.search(_NOT_MEANT_TO_EXIST, text):
        yield from (target for target in found if "." in target and _names_a_file(target))


def _names_a_file(target: str) -> bool:
    """Unlike `url`, `example.com` or `references/<topic>.md`."""
    has_shape = re.search(r"/|\.(?!com$|org$|net$|io$)[A-Za-z]\w*$", target)
    return bool(has_shape) and not re.search(_PLACEHOLDER, target)
