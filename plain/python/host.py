"""Plays the episodes of a user's class for ppotrain, which holds this file and sends it to each of its children.

A message is its length and then a batch of requests, or of their replies in the same order. A request is an operation,
three numbers and a payload. A reply says whether it failed, and is then a text; episode.go has the others' layout.
"""

import faulthandler
import importlib.util
import inspect
import json
import marshal
import os
import struct
import sys
import threading
import time
import traceback
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import starmap
from pathlib import Path
from typing import IO, Any, Protocol

ASK, KEEP, START, STEP, OPTIONS, AHEAD, DROP = range(7)
CHOSEN_OPTIONS, EVERY_OPTION, FEATURELESS = range(3)
GREETING = b"ppotrain is ready\n"
REQUEST = struct.Struct("=5i")
PAIR = struct.Struct("=2i")
LENGTH = struct.Struct("=i")
NONE = -1  # in the place of a candidate, an option or a message's length
MAX_REPLY_BYTES = 1 << 30

Offers = Mapping[int, Sequence[float]]
Json = Any
Problem = Any  # the user's object, of which most attributes are optional


class Episode(Protocol):
    def candidates(self) -> Offers: ...
    def options(self, candidate: int) -> Offers: ...
    def step(self, candidate: int, option: int) -> None: ...
    def totals(self) -> Sequence[float]: ...


class Mistake(Exception):
    """The user's code broke a rule, so there is no traceback to show."""


class Packers(dict[int, Callable[..., bytes]]):
    """The functions that pack numbers of one kind, by their count. A step needs a dozen, so they are kept."""

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def __missing__(self, count: int) -> Callable[..., bytes]:
        return self.setdefault(count, struct.Struct(f"={count}{self.kind}").pack)


INTS, FLOATS, DOUBLES = map(Packers, "ifd")


def pack_ids(offers: Offers, candidate: int = NONE) -> bytes:
    """Packs a candidate's options without their features, or else the candidates."""
    try:
        return INTS[len(offers) + 2](len(offers), 0, *offers.keys())
    except (AttributeError, TypeError, struct.error):
        raise Mistake(explain(offers, call_of(candidate))) from None


def add_offers(parts: list[bytes], offers: Offers, candidate: int = NONE) -> list[bytes]:
    """Packs a candidate's options after some parts, or else the candidates."""
    try:
        rows = offers.values()
        count = len(offers)
        width = 0
        for row in rows:  # the quickest way to the first
            width = len(row)
            break
        parts.append(INTS[count + 2](count, width, *offers))
        parts += starmap(FLOATS[width], rows)
    except (AttributeError, TypeError, OverflowError, struct.error):
        raise Mistake(explain(offers, call_of(candidate))) from None
    return parts


def call_of(candidate: int) -> str:
    return "candidates()" if candidate == NONE else f"options({candidate})"


def explain(offers: object, call: str) -> str:
    """Says why some offers could not be packed."""
    if not isinstance(offers, Mapping):
        return f"{call} gives {offers!r:.80}; expected a dict from whole numbers to their features, or {{}} at the end"
    width = None
    for key, row in offers.items():
        if not fits(INTS, [key]):
            return f"{call} gives the key {key!r:.80}; expected a whole number from 0 to 2**31 - 1"
        if not fits(FLOATS, row):
            return f"{call} gives {row!r:.200} as the features of {key}; expected a flat list of numbers below 3e38"
        if width not in (None, len(row)):
            return (
                f"{call} gives {len(row)} features for {key}, and {width} for another; their number must never change"
            )
        width = len(row)
    return f"{call} gives {offers!r:.200}, which cannot be read"


def fits(packers: Packers, values: Sequence[float]) -> bool:
    try:
        packers[len(values)](*values)
    except (TypeError, OverflowError, struct.error):
        return False
    return True


def pack_totals(totals: Sequence[float], method: str) -> bytes:
    try:
        return LENGTH.pack(len(totals)) + DOUBLES[len(totals)](*totals)
    except (TypeError, OverflowError, struct.error):
        raise Mistake(f"{method}() gives {totals!r:.200}; expected a list with a number for each objective") from None


class Watch(threading.Thread):
    """Ends this process if a call of the user's never returns, or the parent has gone."""

    def __init__(self, replies: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self.replies = replies
        self.calls = 0
        self.busy = False
        self.seconds = 600.0  # for imports

    def run(self) -> None:
        parent = os.getppid()
        seen = 0
        waited = 0.0
        while os.getppid() == parent:
            time.sleep(0.5)  # counted, since a clock also runs while the process is suspended
            waited = waited + 0.5 if self.busy and self.calls == seen else 0.0
            seen = self.calls
            if waited > self.seconds:
                self.report()
                break
        os._exit(1)

    def report(self) -> None:
        frame = sys._current_frames()[threading.main_thread().ident or 0]
        stack = "".join(traceback.format_list(users(traceback.extract_stack(frame))))
        text = f"a call has not returned after {self.seconds:g} s; max_seconds allows more. It is at\n{stack}"
        self.replies.write(LENGTH.pack(NONE) + text.rstrip().encode(errors="replace"))
        self.replies.flush()


def users(frames: Iterable[traceback.FrameSummary]) -> list[traceback.FrameSummary]:
    return [frame for frame in frames if not frame.filename.startswith(("<string>", "<frozen "))]


def describe_error(error: BaseException) -> str:
    if isinstance(error, Mistake):
        return str(error)
    shown = traceback.TracebackException.from_exception(error)
    shown.stack[:] = users(shown.stack)
    return "the Python code failed:\n" + "".join(shown.format()).rstrip()


class Game:
    """An episode in progress."""

    def __init__(self, problem: Problem, instance: Json, mode: int, watch: Watch) -> None:
        self.episode: Episode = problem.start(instance)
        self.mode = mode
        self.watch = watch
        self.rewards = getattr(problem, "rewards", None)
        self.candidates: Offers = {}
        self.asked = NONE  # the candidate of the latest call of options
        for method in ("candidates", "options", "step", "totals"):
            if not callable(getattr(self.episode, method, None)):
                raise Mistake(f"start() gives {self.episode!r:.80}, which has no method {method}()")
        self.candidates = self.episode.candidates()

    def options(self, candidate: int) -> Offers:
        self.asked = candidate
        return self.episode.options(candidate)

    def step(self, candidate: int, option: int) -> None:
        if self.asked != candidate:  # step may rely on what options has worked out
            self.episode.options(candidate)
        self.asked = NONE
        self.episode.step(candidate, option)
        self.candidates = self.episode.candidates()

    def state(self, stepped: bool) -> bytes:
        parts = [
            pack_totals(self.episode.totals(), "totals"),
            pack_totals(self.rewards(self.episode), "rewards") if stepped and self.rewards else NO_TOTALS,
        ]
        add_offers(parts, self.candidates)
        if self.mode == EVERY_OPTION:
            options = self.episode.options
            for candidate in list(self.candidates):
                add_offers(parts, options(candidate), candidate)
                self.asked = candidate
        return b"".join(parts)

    def ahead(self, payload: bytes) -> bytes:
        """Takes the first expected step whose candidate is on offer, again and again, until the option is not."""
        expected: list[tuple[int, int]] = list(PAIR.iter_unpack(payload))
        parts = []
        while True:
            offers = self.candidates
            parts.append(pack_ids(offers))
            for step in expected:
                if step[0] in offers:
                    break
            else:
                parts.append(PAIR.pack(NONE, NONE))
                break
            expected.remove(step)
            candidate, option = step
            options = self.options(candidate)
            packed = pack_ids(options, candidate)
            if option not in options:
                parts += PAIR.pack(candidate, NONE), packed
                break
            parts += PAIR.pack(candidate, option), packed
            self.step(candidate, option)
            self.watch.calls += 1
        parts.append(NO_TOTALS if self.candidates else pack_totals(self.episode.totals(), "totals"))
        return b"".join(parts)

    def repeat(self, steps: list[list[int]]) -> list[list[int]]:
        """Takes some steps for as long as they are on offer, and returns those."""
        for count, (candidate, option) in enumerate(steps):
            if candidate not in self.candidates or option not in self.options(candidate):
                return steps[:count]
            self.step(candidate, option)
            self.watch.calls += 1
        return steps

    def lowest(self, rule: Callable[..., float], prices: list[float]) -> list[int]:
        """Returns the first of the steps that a rule scores lowest."""
        best, least = None, 0.0
        for candidate in list(self.candidates):
            for option in self.options(candidate):
                score = rule(self.episode, candidate, option, prices)
                if score is None or score != score:
                    raise Mistake(f"the rule gives {score} for candidate {candidate} with option {option}")
                if best is None or score < least:
                    best = [int(candidate), int(option)]
                    least = score
        if best is None:
            raise Mistake("options() is empty for every candidate")
        return best


NO_TOTALS = LENGTH.pack(0)


def storable(value: object) -> Json:
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return value.tolist()
    raise TypeError(f"{value!r:.80} is no list, dict, text or number")


def dump(value: Json, method: str) -> bytes:
    try:
        return json.dumps(value, separators=(",", ":"), allow_nan=False, default=storable).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise Mistake(f"{method} gives something that JSON cannot store: {error}") from None


def load(path: Path, name: str) -> Problem:
    """Returns a class, or an object of one."""
    sys.path[0] = str(path.parent)
    package = importlib.util.find_spec("ppotrain")
    if package is None or package.origin is None:  # the class needs nothing of the package but a base and some types
        sys.modules["ppotrain"] = types.ModuleType("ppotrain")
        vars(sys.modules["ppotrain"]).update(Problem=type("Problem", (), {}), Episode=Episode, Offers=Offers, Rule=Any)
    module = types.ModuleType("_problem" if path.stem in sys.modules else path.stem)
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    if not hasattr(module, name):
        classes = [key for key, value in vars(module).items() if isinstance(value, type) and hasattr(value, "generate")]
        raise Mistake(f"{path} has no class {name}" + (f"; it has {', '.join(classes)}" if classes else ""))
    target = getattr(module, name)
    for method in ("generate", "start"):
        if not callable(getattr(target, method, None)):
            raise Mistake(f"{name} has no method {method}()")
    return target


class Host:
    def __init__(self, path: Path, name: str, watch: Watch) -> None:
        self.path = path
        self.name = name
        self.watch = watch
        self.target: Problem = None
        self.problems: dict[str, Problem] = {}  # by their settings
        # Each episode gets a copy of its instance, which it may change. marshal makes one fastest.
        self.instances: dict[int, tuple[Problem, bytes]] = {}
        self.games: dict[int, Game] = {}

    def answer(self, operation: int, handle: int, first: int, second: int, payload: bytes) -> bytes:
        if operation == OPTIONS:
            return b"".join(add_offers([], self.games[handle].options(first), first))
        if operation == STEP:
            game = self.games[handle]
            game.step(first, second)
            reply = game.state(stepped=True)
        elif operation == START:
            game = self.games[handle] = self.start(first, second)
            reply = game.ahead(payload) if second == FEATURELESS else game.state(stepped=False)
        elif operation == AHEAD:
            game = self.games[handle]
            reply = game.ahead(payload)
        else:
            return self.manage(operation, handle, first, payload)
        if not game.candidates:
            del self.games[handle]
        return reply

    def manage(self, operation: int, handle: int, first: int, payload: bytes) -> bytes:
        if operation == ASK:
            question = json.loads(payload)
            return self.ask(question["ask"], handle, question)
        if operation == KEEP:
            if first:
                self.instances.clear()
            settings, instance = payload.split(b"\n", 1)
            self.instances[handle] = self.problem(settings.decode()), marshal.dumps(json.loads(instance))
        else:
            self.games.pop(handle, None)
        return b""

    def start(self, key: int, mode: int) -> Game:
        problem, instance = self.instances[key]
        return Game(problem, marshal.loads(instance), mode, self.watch)

    def ask(self, what: str, key: int, question: Json) -> bytes:
        if what == "load":
            self.target = load(self.path, self.name)
            return dump({"graph": getattr(self.target, "graph", None) is not None}, "the class")
        if what == "describe":
            return dump(describe(self.problem(question["settings"])), "an attribute of the class")
        if what == "generate":
            import numpy as np

            instance = self.problem(question["settings"]).generate(np.random.default_rng(question["seed"]))
            if instance is None:
                raise Mistake("generate() gives None; it must return an instance")
            return dump(instance, "generate()")
        problem, stored = self.instances[key]
        if what == "graph":
            return pack_graph(problem.graph(marshal.loads(stored)))
        game = self.start(key, CHOSEN_OPTIONS)
        steps = game.repeat(question.get("steps", []))
        if what == "timeline":
            if game.candidates:
                raise Mistake(f"step {len(steps) + 1} of the solution is not on offer")
            return dump(assignments(problem.timeline(game.episode)), "timeline()")
        rule = rules_of(problem)[question["rule"]]
        while game.candidates:
            if len(steps) == question["max_steps"]:
                raise Mistake(
                    f"the episode has not ended after {len(steps)} steps; a longer one needs a higher max_steps"
                )
            steps.append(game.lowest(rule, question["prices"]))
            game.step(*steps[-1])
            self.watch.calls += 1
        packed = b"".join(starmap(PAIR.pack, steps))
        return LENGTH.pack(len(steps)) + packed + pack_totals(game.episode.totals(), "totals")

    def problem(self, settings: str) -> Problem:
        if settings not in self.problems:
            self.problems[settings] = configured(self.target, json.loads(settings or "{}"))
            self.watch.seconds = float(getattr(self.problems[settings], "max_seconds", 30))
        return self.problems[settings]


def configured(target: Problem, settings: dict[str, Json]) -> Problem:
    if not isinstance(target, type):
        if settings:
            raise Mistake("--settings are for a class, but this is an object of one")
        return target
    signature = inspect.signature(target)
    try:
        signature.bind(**settings)
    except TypeError as error:
        known = ", ".join(signature.parameters) or "none"
        raise Mistake(f"--settings: {error}; the settings of {target.__name__} are: {known}") from None
    return target(**settings)


def rules_of(problem: Problem) -> Mapping[str, Callable[..., float]]:
    rules = getattr(problem, "rules", ())
    if isinstance(rules, list | tuple):
        names = [getattr(rule, "__name__", None) for rule in rules]
        if len(set(names)) == len(names):
            rules = dict(zip(names, rules))
    if not isinstance(rules, Mapping) or not all(isinstance(name, str) and callable(rules[name]) for name in rules):
        raise Mistake(
            f"rules is {rules!r:.80}; expected functions with distinct names, or a dict from names to functions"
        )
    return rules


def describe(problem: Problem) -> Json:
    objectives = getattr(problem, "objectives", ())
    if isinstance(objectives, str) or not all(isinstance(name, str) for name in objectives):
        raise Mistake(f"objectives is {objectives!r:.80}; expected a tuple of names, such as ('time', 'cost')")
    scales = getattr(problem, "scales", None)
    if scales is not None and not fits(DOUBLES, scales):
        raise Mistake(f"scales is {scales!r:.80}; expected a number for each objective")
    return {
        "objectives": list(objectives),
        "rules": list(rules_of(problem)),
        "scales": None if scales is None else list(scales),
        "max_steps": int(getattr(problem, "max_steps", 0)),
        **{name: getattr(problem, name, None) is not None for name in ("graph", "timeline", "rewards")},
    }


def pack_graph(graph: tuple[Sequence[Sequence[float]], Iterable[Sequence[int]]]) -> bytes:
    try:
        nodes, edges = graph
        pairs = list(starmap(PAIR.pack, edges))
        rows = nodes if isinstance(nodes, Mapping) else dict(enumerate(nodes))
        rows = {node: rows[node] for node in range(len(rows))}
    except (TypeError, ValueError, KeyError, struct.error):
        raise Mistake(
            f"graph() gives {graph!r:.200}; expected a list of each node's features, and a list of pairs"
        ) from None
    try:
        return b"".join(add_offers([LENGTH.pack(len(pairs)), *pairs], rows))
    except Mistake:
        raise Mistake(explain(rows, "graph()")) from None


def assignments(timeline: Iterable[tuple[object, object, float, float]]) -> Json:
    rows = []
    for row in timeline:
        if not isinstance(row, Sequence) or len(row) != 4 or not fits(DOUBLES, row[2:]):
            raise Mistake(f"timeline() gives the row {row!r:.200}; expected (task, device, start, finish)")
        rows.append({"id": str(row[0]), "device": str(row[1]), "start": row[2], "finish": row[3]})
    return rows


def serve(host: Host, requests: IO[bytes], replies: IO[bytes]) -> None:
    watch = host.watch
    while header := requests.read(LENGTH.size):
        batch = requests.read(LENGTH.unpack(header)[0])
        watch.busy = True
        parts: list[bytes] = []
        at = 0
        while at < len(batch):
            operation, handle, first, second, size = REQUEST.unpack_from(batch, at)
            at += REQUEST.size + size
            watch.calls += 1
            try:
                reply = host.answer(operation, handle, first, second, batch[at - size : at])
                parts += PAIR.pack(False, len(reply)), reply
            except BaseException as error:  # even sys.exit is the user's mistake
                reply = describe_error(error).encode(errors="replace")
                parts += PAIR.pack(True, len(reply)), reply
            if len(reply) % 4:
                parts.append(bytes(-len(reply) % 4))
        watch.busy = False
        message = b"".join(parts)
        replies.write(LENGTH.pack(min(len(message), MAX_REPLY_BYTES + 1)) + message)
        replies.flush()


def main() -> None:
    # The exchange moves to descriptors of its own, so that neither print nor input can disturb it.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    watch = Watch(replies)
    watch.start()
    replies.write(GREETING)
    replies.flush()
    path, name = sys.argv[1:]
    sys.argv = [path]
    serve(Host(Path(path), name, watch), requests, replies)


if __name__ == "__main__":
    main()
