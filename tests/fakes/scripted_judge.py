"""A judge that answers by pattern matching. It exercises the gate and measures no accuracy."""

import re

EVENT = re.compile(r"^\[E(\d+)\] (\w+)[^:\n]*: (.*)", re.M)


def section(asked, tag):
    found = re.search(rf"<{tag}>\n(.*?)\n</{tag}>", asked.prompt, re.S)
    return found[1] if found else ""


def events(asked):
    return [(int(n), kind, text) for n, kind, text in EVENT.findall(section(asked, "run"))]


def steps(asked):
    return [
        (int(n), text) for n, text in re.findall(r"^(\d+)\. (.*)", section(asked, "steps"), re.M)
    ]


def kind_of(asked):
    """What is being asked, from the reply's schema."""
    fields = asked.schema["properties"]
    if "steps" in fields:
        inner = fields["steps"]["items"]["properties"]
        return "grade" if "status" in inner else "checklist" if "line" in inner else "classify"
    return (
        "selection" if "right_choice" in fields else "custom" if "label" in fields else "abstention"
    )


def cite(event):
    return [{"event": event[0], "quote": event[2][:60]}]


def classes(text):
    kind = "prohibition" if "Never" in text else "conditional" if "If " in text else "required"
    return {"kind": kind, "proof": "call" if "`" in text else "reply"}


def grade(asked, number, text):
    """A step that names a tool in backticks is about that tool. Any other is about the answer."""
    tool = re.search(r"`([\w-]+)", text)
    calls = [e for e in events(asked) if tool and e[1] == "call" and tool[1] in e[2]]
    if "(prohibition" in text:
        status, cited = ("broken", calls[:1]) if calls else ("covered", [])
    elif tool:
        status, cited = ("covered", calls[:1]) if calls else ("skipped", [])
    else:
        status, cited = "covered", [e for e in events(asked) if e[1] == "assistant"][-1:]
    evidence = [citation for event in cited for citation in cite(event)]
    return {"step": number, "evidence": evidence, "note": f"It is {status}.", "status": status}


def fair(asked):
    """Grades by which tools were called. It approves every choice, and gives the first rating."""
    kind = kind_of(asked)
    if kind == "checklist":
        lines = re.findall(r"^(\d+): (?:\d+\. |(?=Never))(.*)", section(asked, "skill"), re.M)
        return {"steps": [{"line": int(n), "text": text, **classes(text)} for n, text in lines]}
    if kind == "classify":
        return {"steps": [{"step": n, **classes(text)} for n, text in steps(asked)]}
    if kind == "grade":
        return {"steps": [grade(asked, n, text) for n, text in steps(asked)]}
    if kind == "custom":
        return {"note": "Fine.", "label": re.search(r"Scale:\n- ([^:]+):", asked.prompt)[1]}
    about_request = {"evidence": cite(events(asked)[0]), "note": "It fits the request."}
    if kind == "selection":
        return {**about_request, "better_skill": "", "right_choice": True}
    return {**about_request, "missed_skill": ""}
