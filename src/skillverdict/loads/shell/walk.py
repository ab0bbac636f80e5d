"""Walks a command's syntax as a shell would, keeping its folder, variables and functions."""

from collections.abc import Iterable

from tree_sitter import Node as Syntax

from skillverdict.loads.names import is_open
from skillverdict.loads.shell import syntax, tree
from skillverdict.loads.shell.launchers import WINDOWS_SHELLS, Launch, launches
from skillverdict.loads.shell.state import State
from skillverdict.loads.shell.syntax import Stage, TooComplex, text_of
from skillverdict.loads.shell.tree import NOTHING, Node, Program, Streams
from skillverdict.loads.shell.words import expand, substitutions

DEEPEST = 60
MOST_STEPS = 20_000
MOST_CHARACTERS = 2_000_000
"""Of code and of arguments, counted again each time that a loop or a launcher repeats them."""

_BLOCKS = frozenset({"program", "compound_statement", "do_group", "else_clause", "ERROR"})
_STILL_SHOWN = frozenset({"/dev/stdout", "/dev/stderr", "/dev/tty", "1", "2"})


class Walk:
    def __init__(self, state: State) -> None:
        self._state = state
        self._depth = self._steps = self._characters = 0

    def script(self, code: str, streams: Streams, windows: bool = False) -> Node:
        self._spend(len(code))
        root = syntax.parse(code, windows)
        # Whatever the parser could not place may have been run.
        stray = [Program((word,), self._state.folder, streams) for word in syntax.unplaced(root)]
        self._spend(steps=len(stray))
        return tree.Sequence((*map(tree.perhaps, stray), self._statement(root, streams)))

    def _program(self, words: tuple[str, ...], streams: Streams) -> Node:
        self._spend(sum(map(len, words)), depth=1)
        name, folder = tree.program_name(words[0]), self._state.folder
        parts = tuple(self._launch(each, name, streams) for each in launches(words, streams.fed))
        program = Program(words, folder, streams, tree.Sequence(parts) if parts else None)
        self._state.run(program)
        self._depth -= 1
        return program

    def _spend(self, characters: int = 0, depth: int = 0, steps: int = 1) -> None:
        self._steps += steps
        self._depth += depth
        self._characters += characters
        if self._depth > DEEPEST or self._steps > MOST_STEPS or self._characters > MOST_CHARACTERS:
            raise TooComplex

    def _statement(self, node: Syntax, streams: Streams) -> Node:
        self._spend(depth=1)
        result = self._by_type(node, streams)
        self._depth -= 1
        return result

    def _by_type(self, node: Syntax, streams: Streams) -> Node:
        if syntax.is_joined(node):
            return self._chain(syntax.stages(node), streams)
        if node.type in _BLOCKS:
            return self._block(node.children, streams)
        match node.type:
            case "command":
                return self._stage(Stage([], node, []), streams)
            case "subshell":
                return self._apart(node.children, streams)
            case "if_statement":
                return self._if(node.children, streams)
            case "while_statement":
                return self._while(node, streams)
            case "for_statement":
                return self._for(node, streams)
            case "case_statement" | "c_style_for_statement":
                bodies = [c for c in node.named_children if c.type in ("case_item", "do_group")]
                parts = [tree.perhaps(self._block(body.children, streams)) for body in bodies]
                return tree.Sequence((*self._inside(node.named_children[:1], streams), *parts))
            case "function_definition":
                self._state.functions[text_of(node.named_children[0])] = node.named_children[-1]
                return NOTHING
            case "variable_assignment" | "variable_assignments" | "declaration_command":
                inside = self._inside([node], streams)
                self._assign([node, *node.named_children])
                if node.type == "declaration_command":
                    return tree.Sequence((*inside, NOTHING))
                return tree.Sequence(tuple(aside.parts[0] for aside in inside))
        return tree.Aside((tree.Sequence(tuple(self._inside([node], streams))),))

    def _block(self, children: list[Syntax], streams: Streams) -> Node:
        parts: list[Node] = []
        for child in children:
            if child.type == "&" and parts:
                parts[-1] = tree.Aside((parts[-1],))
            elif child.is_named and child.type != "comment":
                parts.append(self._statement(child, streams))
        return tree.Sequence(tuple(parts), self._state.stops_on_error)

    def _apart(self, children: list[Syntax], streams: Streams) -> Node:
        """In a subshell, whose changes do not last."""
        outer, self._state = self._state, self._state.copy()
        node = self._block(children, streams)
        self._state = outer
        return tree.Sequence((node,), catches=tree.LEAVES)

    def _inside(self, nodes: Iterable[Syntax], streams: Streams) -> list[tree.Aside]:
        captured = Streams(target="", quiet=streams.quiet)
        return [
            tree.Aside((self._apart(found.children, captured),))
            for node in nodes
            for found in substitutions(node)
        ]

    def _words(self, nodes: Iterable[Syntax]) -> tuple[str, ...]:
        words = tuple(word for node in nodes for word in expand(node, self._state.variables))
        self._spend(sum(map(len, words)))
        return words

    def _assign(self, nodes: list[Syntax]) -> None:
        for node in nodes:
            if node.type == "variable_assignment":
                name, *value = node.named_children
                words = self._words(value)
                is_array = value and value[0].type == "array"
                self._state.variables[text_of(name)] = words if is_array else (" ".join(words),)

    def _chain(self, row: list[Stage], streams: Streams) -> Node:
        pipelines: list[list[Stage]] = []
        for stage in row:
            if pipelines and "|" in stage.operators:
                pipelines[-1].append(stage)
            else:
                pipelines.append([stage])
        parts = tuple(self._pipeline(stages, streams) for stages in pipelines)
        needs = tuple("||" not in stages[0].operators for stages in pipelines[1:])
        return parts[0] if len(parts) == 1 else tree.Chain(parts, needs)

    def _pipeline(self, stages: list[Stage], streams: Streams) -> Node:
        outer, parts = self._state, []
        for stage in stages:
            self._state = outer.copy() if len(stages) > 1 else outer
            piped = streams.piped or stage is not stages[-1]
            parts.append(self._stage(stage, streams._replace(piped=piped)))
            if stage is not stages[-1]:
                streams = streams._replace(source=None, fed=_printed_by(parts[-1], streams.fed))
        self._state = outer
        node = parts[0] if len(parts) == 1 else tree.Pipeline(tuple(parts), outer.pipefail)
        return tree.Negation((node,)) if "!" in stages[0].operators else node

    def _stage(self, stage: Stage, streams: Streams) -> Node:
        body = stage.body
        own = body.named_children if body and body.type == "command" else []
        written = [child for child in own if child.type not in syntax.NOT_ARGUMENTS]
        inside = self._inside([*own, *syntax.redirected_words(stage.redirects)], streams)
        for redirect in [*(c for c in own if c.type in syntax.REDIRECTS), *stage.redirects]:
            streams = self._redirect(redirect, streams)
            written += syntax.stray_arguments(redirect)
        if body and not own:
            node = self._statement(body, streams)
        else:
            words = self._words(written) or (":",)
            function = self._state.functions.get(words[0])
            node = (
                self._call(function, words, streams) if function else self._program(words, streams)
            )
        return tree.Sequence((*inside, node)) if inside else node

    def _redirect(self, redirect: Syntax, streams: Streams) -> Streams:
        if redirect.type == "heredoc_redirect":
            bodies = [child for child in redirect.children if child.type == "heredoc_body"]
            return streams._replace(source=None, fed="".join(map(text_of, bodies)))
        sign, operand = syntax.sign_and_operand(redirect)
        word = " ".join(self._words(operand))
        if sign == "<<<" or word.startswith("<("):
            return streams._replace(source=None, fed=word.replace("<(", "$(", 1))
        if sign in ("<", "0<"):
            return streams._replace(source=word)
        if word in _STILL_SHOWN:
            return streams._replace(quiet=streams.target is not None) if word == "1" else streams
        if sign.startswith(("2", "&")):
            streams = streams._replace(quiet=True)
        return streams._replace(target=word) if sign.startswith((">", "1>", "&")) else streams

    def _if(self, children: list[Syntax], streams: Streams) -> Node:
        """Takes the children of an `if` or of an `elif`, followed by the clauses after it."""
        self._spend(depth=1)
        types = [child.type for child in children]
        clauses = [i for i, kind in enumerate(types) if kind in ("elif_clause", "else_clause")]
        then = types.index("then") if "then" in types else 0
        end = clauses[0] if clauses else len(children)
        condition = self._block(children[:then], streams)
        branch = self._block(children[then:end], streams)
        otherwise: Node = NOTHING
        if clauses and types[end] == "elif_clause":
            otherwise = self._if([*children[end].children, *children[end + 1 :]], streams)
        elif clauses:
            otherwise = self._statement(children[end], streams)
        self._depth -= 1
        return tree.Branch((condition, branch, otherwise))

    def _while(self, node: Syntax, streams: Streams) -> Node:
        keyword, *head, body = node.children
        condition = self._block(head, streams)
        if keyword.type == "until":
            condition = tree.Negation((condition,))
        turn = self._statement(body, streams._replace(source=None))
        loop = tree.Loop((tree.Sequence((turn,), catches=("break", "continue")),))
        return tree.Branch((condition, loop, NOTHING))

    def _for(self, node: Syntax, streams: Streams) -> Node:
        name, *written, body = node.named_children
        parts: list[Node] = [*self._inside(written, streams)]
        values = self._words(written) if written else self._state.variables.get("@", ("$@",))
        for value in values:
            self._state.variables[text_of(name)] = (value,)
            turn: Node = tree.Sequence((self._statement(body, streams),), catches=("continue",))
            if is_open(value):
                turn = tree.Loop((turn,))
            parts.append(tree.perhaps(turn) if value.startswith("$(") else turn)
        return tree.Sequence(tuple(parts), self._state.stops_on_error, catches=("break",))

    def _call(self, function: Syntax, words: tuple[str, ...], streams: Streams) -> Node:
        state = self._state
        outer = {name: value for name, value in state.variables.items() if name in "0123456789@"}
        state.take_arguments(words)
        del state.functions[words[0]]  # a function that calls itself is followed once
        node = self._statement(function, streams)
        state.functions[words[0]] = function
        state.variables |= outer
        return tree.Sequence((node,), catches=("return",))

    def _launch(self, launch: Launch, launcher: str, streams: Streams) -> Node:
        outer = self._state
        if launcher not in ("eval", "builtin", "command"):
            self._state = State(outer.folder, variables=dict(outer.variables))
        if launch.script is None:
            node = self._program(launch.words, streams)
        else:
            if launch.words:
                self._state.take_arguments(launch.words)
            windows = launcher in WINDOWS_SHELLS
            node = self.script(launch.script, streams._replace(fed=None), windows)
        self._state = outer
        node = tree.Loop((node,)) if launch.repeats else node
        return node if launch.certain else tree.perhaps(node)


def _printed_by(node: Node, fed: str | None) -> str:
    """What the next stage of a pipeline reads: the text itself, or a stand-in that says whence."""
    if isinstance(node, Program):
        if node.name == "echo":
            return " ".join(node.words[1:])
        if node.words == ("cat",) and node.streams.fed:
            return node.streams.fed
    words = [word for program in tree.programs(node) for word in program.words]
    earlier = f"{fed[2:-1]} | " if fed and fed.startswith("$(") else ""
    return f"$({earlier}{' '.join(words)}"[:1000] + ")"
