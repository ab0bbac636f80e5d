"""A trace's tree -> turns: who did each step, and for which session."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from skillverdict.formats.otel import gaps
from skillverdict.formats.otel.export import Note, Trace
from skillverdict.formats.otel.step import ACTIVITY, Piece, Step
from skillverdict.formats.otel.wire import Fields
from skillverdict.model.grouping import grouped


@dataclass(slots=True, eq=False)
class Turn:
    """What one trace holds of one session."""

    trace: str
    session: str | None
    form: str
    start: int
    steps: list[Step] = field(default_factory=list)
    """Agents, model calls and tool calls, in the order that they started."""
    labels: dict[str, str] = field(default_factory=dict)
    catalogs: list[Piece] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    flat: list[Fields] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class _Node:
    step: Step
    parent: "_Node | None"
    owner: "_Node | None" = None
    """The nearest agent, model or tool above it."""
    top: "_Node | None" = None
    """The outermost one, which may be itself."""
    session: str | None = None
    last_model_call: int = -1


def turns(id: str, trace: Trace) -> list[Turn]:
    """Empty for a trace in which no agent did anything. One trace can serve several sessions."""
    _attach_content(trace)
    nodes = list(_top_down(trace.steps))
    active = sorted(_activity(nodes), key=lambda node: node.step.start)
    missing = _missing(trace, nodes, active)
    if not active:
        return _without_spans(id, trace, missing)
    _find_sub_agents(nodes)
    for node in active:
        if node.top:
            node.top.session = node.top.session or node.session
    usual = next((node.session for node in (*active, *nodes) if node.session), None)

    def session_of(node: _Node) -> str | None:
        # In a broken tree a sub-agent cannot be told from another conversation.
        return usual if missing else (node.top or node).session or usual

    found: dict[str | None, Turn] = {}
    for node in active:
        session, step = session_of(node), node.step
        if session not in found:
            labels = {**step.resource, **_labels_above(node)}
            found[session] = Turn(id, session, step.form, step.start, labels=labels, gaps=missing)
        found[session].steps.append(step)
    for node in nodes:
        if turn := found.get(session_of(node)):
            _add_belongings(turn, node.step, trace)
    return list(found.values())


def _attach_content(trace: Trace) -> None:
    for id, notes in trace.notes.items():
        if (step := trace.steps.get(id)) and step.kind in ACTIVITY:
            distinct = sorted(set(notes))
            pieces = tuple(piece for note in distinct for piece in note.pieces)
            step.split = any(note.split for note in distinct)
            # All that such a record leaves on a model's span is shreds of the same messages.
            step.pieces = pieces if step.split and step.kind == "model" else step.pieces + pieces


def _top_down(steps: dict[str, Step]) -> Iterator[_Node]:
    """Parents first, and siblings by time, which settles the order where a coarse clock ties."""
    latest_first = sorted(steps.values(), key=attrgetter("start", "end", "id"), reverse=True)
    children = grouped(latest_first, lambda step: step.parent if step.parent in steps else "")
    stack = [_Node(step, None) for step in children.pop("", ())]
    while stack:
        node = stack.pop()
        step, parent = node.step, node.parent
        if parent:
            node.owner = parent if parent.step.kind in ACTIVITY else parent.owner
            node.top, node.session = parent.top, parent.session
            if parent.step.kind == "evaluator":  # a judge is an agent too, but not the one on trial
                step.kind = "evaluator"
        node.top = node.top or (node if step.kind in ACTIVITY else None)
        node.session = node.session or step.session
        stack += (_Node(child, node) for child in children.pop(step.id, ()))
        yield node


def _activity(nodes: list[_Node]) -> Iterator[_Node]:
    """A client library's span inside the framework's own is the same call again."""
    for node in nodes:
        step, owner = node.step, node.owner.step if node.owner else None
        if owner and owner.kind == step.kind == "model":
            owner.echo = step
        elif owner and owner.kind == step.kind == "tool" and _same_tool(owner, step):
            continue
        elif step.kind in ACTIVITY:
            yield node


def _same_tool(outer: Step, inner: Step) -> bool:
    return (outer.name or "").endswith(inner.name or "")


def _find_sub_agents(nodes: list[_Node]) -> None:
    """One works inside a tool, or for an agent that carries on afterwards. A handoff is neither."""
    for node in nodes:
        if node.step.kind == "model" and node.owner:
            node.owner.last_model_call = max(node.owner.last_model_call, node.step.start)
    for node in nodes:
        if node.owner is None:
            continue
        step, owner = node.step, node.owner.step
        step.thread, step.agent = owner.thread, owner.agent
        if owner.kind == "tool":
            step.thread, step.agent = owner.id, owner.name
        elif step.kind == "agent" and node.owner.last_model_call > step.start:
            step.thread, step.agent = step.id, "sub-agent"
        if step.kind == "agent" and step.thread:
            step.agent = step.name or step.agent


def _missing(trace: Trace, nodes: list[_Node], active: list[_Node]) -> list[str]:
    found = []
    if len(nodes) < len(trace.steps):
        found.append(gaps.parents_in_a_circle())
    if lost := trace.notes.keys() - trace.steps.keys():
        found.append(gaps.content_without_span(min(lost)))
    if active and (orphan := _orphan(nodes, active)):
        found.append(gaps.missing_parent(orphan))
    return found


def _orphan(nodes: list[_Node], active: list[_Node]) -> Step | None:
    """A whole run may hang from a caller's span that is not in the file. A fragment may not."""
    roots: dict[_Node, _Node] = {}
    for node in nodes:
        roots[node] = roots[node.parent] if node.parent else node
    in_use = {roots[node].step: None for node in active}
    cut_off = [root for root in in_use if root.parent and not root.remote_parent]
    if len({root.parent for root in in_use}) > 1:
        return next(iter(cut_off), None)
    for node in active:
        root = roots[node].step
        outside_any_agent = node.top is node and node.step.kind != "agent"
        if cut_off and outside_any_agent and (len(in_use) > 1 or root is node.step):
            return root
    return None


def _labels_above(node: _Node | None) -> dict[str, str]:
    labels: dict[str, str] = {}
    while node:
        labels = {**(node.step.labels or {}), **labels}
        node = node.parent
    return labels


def _add_belongings(turn: Turn, step: Step, trace: Trace) -> None:
    if step.kind == "other":
        turn.catalogs += step.pieces
    elif step.kind == "agent" and step.thread is None:
        for key, value in (step.labels or {}).items():
            turn.labels.setdefault(key, value)
    if step.kind != "evaluator":
        turn.flat += trace.flat.get(step.id, ())


def _without_spans(id: str, trace: Trace, missing: list[str]) -> list[Turn]:
    """Content can arrive before its spans do. Its session must not pass for complete."""
    notes: list[Note] = [
        note for span, notes in trace.notes.items() if span not in trace.steps for note in notes
    ]
    if not notes:
        return []
    first, session = min(notes), max(note.session for note in notes)
    return [Turn(id, session or None, first.form, first.time, gaps=missing)]
