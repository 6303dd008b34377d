"""Training, evaluating and solving a problem, with data frames for the results."""

import json
import os
import tempfile
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ._logs import Logs, read_logs
from ._place import Front, place
from ._problem import AnyProblem, Reference
from ._program import END_WITH_INPUT, Child, FilePath, Flag, arguments, run

_MEASURES = {
    "hypervolume": "hypervolume",
    "igd": "igd",
    "front_size": "points",
    "seconds_per_instance": "seconds",
}


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What some methods found on some instances."""

    methods: pd.DataFrame
    """The means of hypervolume, igd, points and seconds, indexed by method. Each has a column such as
    hypervolume_ci95, which is half the width of its 95% interval across the instances."""
    solutions: pd.DataFrame
    """instance, method, code, each objective by its name, and steps. code is that of a weight that prefers the
    solution, and is missing where none does."""
    notes: tuple[str, ...] = ()


def train(
    problem: AnyProblem, dir: FilePath, *, quiet: bool = False, program: FilePath | None = None, **flags: Flag
) -> Logs:
    """Runs `ppotrain pareto`, whose flags are the keywords, and prints its progress unless it is quiet.

    After an interrupt or a failure, the same call goes on from where the run in `dir` was last saved.
    """
    with closing(Reference(problem)) as reference:
        words = ["pareto", *arguments({**reference.flags, **flags, "dir": dir})]
        with closing(Child(program, words, END_WITH_INPUT, merged=True)) as child:
            for line in child.lines():
                if not quiet:
                    print(line, flush=True)
            if not child.wait():
                raise child.failure()
            if quiet:
                child.relay(notes=False)
    return read_logs(dir)


def evaluate(
    problem: AnyProblem,
    dir: FilePath | None = None,
    *,
    instances: Iterable[object] | FilePath | int = 50,
    program: FilePath | None = None,
    **flags: Flag,
) -> Evaluation:
    """Runs `ppotrain eval`, whose flags are the keywords, with the policies of the run in `dir`.

    `instances` is a list, a dataset's file, or how many to generate; no run has trained or validated on those. Without
    a run, name the baselines, as in methods=["nsga2"].
    """
    with closing(Reference(problem)) as reference, tempfile.TemporaryDirectory() as scratch:
        flags = reference.flags | flags
        data: FilePath = Path(scratch, "instances.json")
        if isinstance(instances, int):
            _generate(program, data, instances, dir, flags)
        elif isinstance(instances, str | os.PathLike):
            data = instances
        else:
            _write(Path(data), list(instances))
        out = flags.pop("out", None) or Path(scratch, "solutions.csv")
        words = arguments({**flags, "dir": dir, "data": data, "out": out, "json": True})
        printed, notes = run(program, ["eval", *words], hidden=scratch)
        solutions = pd.read_csv(str(out), dtype={"method": str, "code": str}, converters={"steps": json.loads})
    report = json.loads(printed)
    names = [objective["name"] for objective in report["objectives"]]
    return Evaluation(_measures(report["methods"]), _named(solutions, names), notes)


def solve(
    problem: AnyProblem,
    instance: object,
    dir: FilePath | None = None,
    *,
    program: FilePath | None = None,
    **flags: Flag,
) -> Front:
    """Finds one instance's front, as `place` does, with the policies of the run in `dir` or else by NSGA-II and search.

    `schedules` also has each solution's `steps`, as pairs of a candidate and an option.
    """
    with closing(Reference(problem)) as reference, tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "instance.json")
        _write(file, [instance])
        if dir is None:
            flags.setdefault("methods", "nsga2+search")
        return place(file, program=program, **{**reference.flags, **flags, "dir": dir})


def _generate(
    program: FilePath | None, out: FilePath, count: int, dir: FilePath | None, flags: dict[str, Flag]
) -> None:
    """Draws instances under the settings of a run, unless the flags give others."""
    stored = {} if dir is None else read_logs(dir).settings.iloc[0].to_dict()
    own = {name: flags.get(name, stored.get(name)) for name in ("env", "settings", "objectives")}
    run(program, ["gen", *arguments({**own, "count": count, "out": out})], hidden=os.fspath(out))


def _write(path: Path, instances: list[object]) -> None:
    def storable(value: object) -> object:
        if not hasattr(value, "tolist"):  # NumPy's arrays and numbers
            raise TypeError(f"an instance holds {value!r:.80}, which is no list, dict, text or number")
        return value.tolist()

    path.write_text(json.dumps(instances, allow_nan=False, default=storable))


def _measures(methods: list[dict[str, dict[str, float]]]) -> pd.DataFrame:
    frame = pd.DataFrame(index=pd.Index([method["method"] for method in methods], name="method"))
    for key, column in _MEASURES.items():
        frame[column] = [float(method[key]["mean"]) for method in methods]
        frame[f"{column}_ci95"] = [float(method[key].get("ci95_instances", "nan")) for method in methods]
    return frame


def _named(solutions: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    frame = solutions[["instance", "method", "code"]].copy()
    frame["steps"] = solutions.get("steps")
    for name in names:
        column = f"objective_{name}" if f"objective_{name}" in solutions else name  # its own name may be taken
        frame.insert(len(frame.columns) - 1, column if name in frame else name, solutions[column].astype(float))
    return frame
