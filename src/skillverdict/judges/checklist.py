"""A fixed checklist for each version of a skill. It is settled before any run is seen."""

from collections.abc import Sequence

from skillverdict.judges import prompts
from skillverdict.judges.mentions import least_proof
from skillverdict.judges.outline import outline
from skillverdict.judges.panel import Panel
from skillverdict.judges.replies import Checklist, StepClass, StepClasses
from skillverdict.model.skill import ChecklistStep
from skillverdict.safety.secrets import redact


def derive(panel: Panel, body: str, first_line: int | None) -> list[ChecklistStep]:
    """Lines are counted within the body, so that editing the frontmatter costs no new call."""
    steps = panel.checklists.get(body, lambda: _derive(panel, body))
    if not first_line:
        return [step._replace(line=None) for step in steps]
    return [step._replace(line=step.line and first_line + step.line - 1) for step in steps]


def _derive(panel: Panel, body: str) -> list[ChecklistStep]:
    lines = body.split("\n")
    numbered = "\n".join(f"{n}: {line}" for n, line in enumerate(lines, 1) if line.strip())

    def cites_real_lines(reply: Checklist) -> None:
        for step in reply.steps:
            if not (
                0 < step.line <= len(lines) and lines[step.line - 1].strip() and step.text.strip()
            ):
                raise ValueError(f"it gave a step for line {step.line}, where the skill has none")

    skill, room = prompts.block("skill", redact(numbered)), min(16_000, 1500 + len(body) // 3)
    (reply,) = panel.votes(prompts.CHECKLIST, "", skill, Checklist, room, cites_real_lines, count=1)
    steps = [
        ChecklistStep(step.text, step.kind, least_proof(step.text, step.proof), step.line)
        for step in reply.steps
    ]
    # An item that the judge passed over would otherwise never be checked.
    cited, listed = {step.line for step in reply.steps}, outline(body)
    missed = [item for item in (*listed.numbered, *listed.orders) if cited.isdisjoint(item.lines)]
    if steps and missed:
        classes = classify(panel, body, [item.text for item in missed])
        steps += [
            ChecklistStep(item.text, found.kind, found.proof, item.lines[0])
            for item, found in zip(missed, classes, strict=True)
        ]
    return sorted(steps, key=lambda step: step.line or 0)


def overlooks_steps(steps: Sequence[ChecklistStep], body: str) -> bool:
    """Whether the checklist asks for nothing, although the skill visibly does."""
    kinds, listed = {step.kind for step in steps} - {"advice"}, outline(body)
    if kinds != {"prohibition"}:
        return not kinds and listed.lists_steps
    return any(item.gives_an_order and not item.bans for item in listed.numbered)


def classify(panel: Panel, body: str, texts: Sequence[str]) -> list[StepClass]:
    """Says what each step is and what may prove it, so that no run can argue for a lower bar."""

    def answers_each(reply: StepClasses) -> None:
        if sorted(found.step for found in reply.steps) != list(range(1, len(texts) + 1)):
            raise ValueError("it did not classify each step exactly once")

    listed = "\n".join(f"{n}. {' '.join(text.split())}" for n, text in enumerate(texts, 1))
    skill = prompts.block("skill", redact(body)) if body else ""
    prompt, room = skill + prompts.block("steps", redact(listed)), 300 + 50 * len(texts)
    (reply,) = panel.votes(prompts.CLASSIFY, "", prompt, StepClasses, room, answers_each, count=1)
    return [
        found.model_copy(update={"proof": least_proof(texts[found.step - 1], found.proof)})
        for found in sorted(reply.steps, key=lambda found: found.step)
    ]
