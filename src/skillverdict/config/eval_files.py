"""Cases from the `evals.json` files and trigger lists that skill authors already have."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from skillverdict.config.cases import Case
from skillverdict.config.fields import Known
from skillverdict.config.problems import ConfigError, Problem, describe
from skillverdict.config.settings import EvalFiles
from skillverdict.config.skill_file import digest
from skillverdict.config.workspace import Workspace
from skillverdict.model.errors import UsageError
from skillverdict.model.skill import Catalog
from skillverdict.safety import limits
from skillverdict.safety.files import read_text

USUAL_FILES = (
    "evals/evals.json",
    "eval_queries.json",
    "evals/*quer*.json",
    "evals/*trigger*.json",
)
_PROMPT = ("prompt", "question", "query")
_ASSERTIONS = ("assertions", "expectations", "expected_behavior")
_ASSERTION_TEXT = ("text", "description", "assertion", "criterion", "check", "name")
_OUTCOME = ("expected_output", "ground_truth")
_ALTERNATIVES = ("acceptable_skills", "acceptable_alternates")
_TRIGGER_TRIALS = 3


def usual_eval_files(catalog: Catalog) -> list[Path]:
    folders = [skill.path.parent for skill in catalog]
    return sorted({path for f in folders for usual in USUAL_FILES for path in f.glob(usual)})


def read_cases(
    settings: EvalFiles, catalog: Catalog, workspace: Workspace, known: Known
) -> tuple[Case, ...]:
    cases: list[Case] = []
    problems: list[Problem] = []
    for path in _files(settings, catalog, workspace):
        shown = Path(workspace.relative(path))
        try:
            text = read_text(path, limits.YAML_BYTES)
            document = json.loads(text)
            entries, owner = _entries(document), _owner(path, document, catalog)
        except (UsageError, ValueError, RecursionError) as error:
            problems.append(Problem(shown, getattr(error, "lineno", 1), str(error)))
            continue
        for number, entry in enumerate(entries, 1):
            try:
                cases.append(
                    Case.model_validate(_case(entry, number, owner, settings), context=known)
                )
            except ValidationError as invalid:
                line = _line(text, entry)
                problems += [Problem(shown, line, describe(Case, e)) for e in invalid.errors()]
            except ValueError as error:
                problems.append(Problem(shown, _line(text, entry), f"entry {number} {error}"))
    if problems:
        raise ConfigError(problems)
    return tuple(cases)


def _files(settings: EvalFiles, catalog: Catalog, workspace: Workspace) -> Iterator[Path]:
    found = [] if settings.files else usual_eval_files(catalog)
    for pattern in settings.files:
        if not (matches := sorted(workspace.glob(pattern))):
            raise UsageError(f"no eval file matches `{pattern}`")
        found += matches
    if not found:
        raise UsageError("no skill has an `evals/evals.json`; name the files under `files`")
    for path in dict.fromkeys(found):
        if not workspace.allows(path):
            raise UsageError(f"{workspace.relative(path)} leads outside the workspace")
        yield path


def _entries(document: Any) -> list[dict[str, Any]]:
    if isinstance(document, dict):
        document = document.get("evals", document.get("cases", [document]))
    if not isinstance(document, list) or not all(isinstance(entry, dict) for entry in document):
        raise ValueError("expected a list of cases, on its own or under `evals` or `cases`")
    return document


def _owner(path: Path, document: Any, catalog: Catalog) -> str:
    """The skill that the file is about: the one that it lies in, or else the one that it names."""
    around = [skill for skill in catalog if path.is_relative_to(skill.path.parent)]
    if around:
        return max(around, key=lambda skill: len(skill.path.parts)).name
    named = (
        [document.get("skill_name"), document.get("skill")] if isinstance(document, dict) else []
    )
    for name in (*named, path.stem, path.parent.name, path.parent.parent.name):
        if isinstance(name, str) and name in catalog:
            return catalog.canonical(name)
    raise ValueError(
        "it names no skill; move it into the skill's folder or name it after the skill"
    )


def _case(entry: dict[str, Any], number: int, owner: str, settings: EvalFiles) -> dict[str, Any]:
    prompt = next((entry[key] for key in _PROMPT if entry.get(key)), None)
    if not isinstance(prompt, str):
        raise ValueError("has no `prompt`, `question` or `query`")
    is_trigger = "query" in entry
    # A trigger has no id. Its hash keeps its recordings when the list is reordered.
    own_id = entry.get("id", f"trigger-{digest(prompt)[:8]}" if is_trigger else number)
    name = "/".join(re.sub(r"[^\w-]+", "-", str(part)) for part in (owner, own_id))
    trials = settings.trials or (_TRIGGER_TRIALS if is_trigger else None)
    return {
        "name": name,
        "prompt": prompt,
        "trajectories": settings.trajectories.replace("{case}", name),
        "assertions": _assertions(entry),
        "trials": trials,
        "min_pass": trials // 2 + 1 if trials and is_trigger else None,
        **_routing(entry, owner),
    }


def _routing(entry: dict[str, Any], owner: str) -> dict[str, list[Any]]:
    triggers, expected = entry.get("should_trigger"), entry.get("expected_skill")
    if triggers not in (True, False, None):
        raise ValueError("has a `should_trigger` that is neither true nor false")
    if triggers is False or (triggers is None and "expected_skill" in entry and not expected):
        return {"forbid": [owner]}
    wanted = _listed(expected) or ([owner] if triggers else [])
    if alternatives := [name for key in _ALTERNATIVES for name in _listed(entry.get(key))]:
        return {"expect_any": wanted + [name for name in alternatives if name not in wanted]}
    return {"expect": wanted} if wanted else {}


def _assertions(entry: dict[str, Any]) -> list[Any]:
    """The described outcome stands in where the author did not break it into assertions."""
    items = [item for key in _ASSERTIONS for item in _listed(entry.get(key))]
    items = items or [item for key in _OUTCOME for item in _listed(entry.get(key))]
    return [
        next((item[key] for key in _ASSERTION_TEXT if item.get(key)), json.dumps(item))
        if isinstance(item, dict)
        else item
        for item in items
    ]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _line(text: str, entry: dict[str, Any]) -> int:
    prompt = next((entry[key] for key in _PROMPT if entry.get(key)), "")
    return text.count("\n", 0, max(0, text.find(json.dumps(prompt, ensure_ascii=False)))) + 1
