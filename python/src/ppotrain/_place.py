"""`ppotrain place`, with data frames for its result."""

import json
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypedDict

import pandas as pd

from ._program import FilePath, Flag, ProgramError, arguments, flag_text, run

_VERSION = 1


class _Schedule(TypedDict, total=False):
    time: float
    cost: float
    objectives: dict[str, float]
    method: str
    tasks: list[dict[str, str | float]]
    jobs: list[dict[str, str | float]]
    steps: list[list[int]]


@dataclass(frozen=True, eq=False)
class Front:
    """Schedules in the order of their first objective."""

    schedules: pd.DataFrame
    """Each objective by its name, and method, indexed by schedule. A workflow and a lone makespan have time and
    cost in any case."""
    tasks: pd.DataFrame
    """schedule, id, device, start and finish: a row for each task of each schedule. A shop's have setup too."""
    notes: tuple[str, ...] = ()
    """What the program said besides: what it inferred, what it doubts, and which files it wrote."""
    jobs: pd.DataFrame = field(default_factory=pd.DataFrame)
    """schedule, job, start, finish, due and lateness: a row for each job of each schedule of a shop. If the shop has
    dates, then here and in tasks a moment is a Timestamp and a length a Timedelta."""


def place(
    file: FilePath, *, program: FilePath | None = None, limit: Mapping[str, float | str] | Flag = None, **flags: Flag
) -> Front:
    """Schedules a file. The keywords are the command's flags, as in place("video.yaml", deadline="20m").

    `limit` may map objectives to their limits, as in {"tardiness": "1h"}. With any limit the front is the chosen
    schedule alone, and ProgramError says if none meets it. No file is left unless one is asked for. Without `out`, an
    export or a picture lies where the command puts it, in runs.
    """
    if isinstance(limit, Mapping):
        limit = [f"{name}={most}" for name, most in limit.items()]
    flags["limit"] = limit or None
    plot = flags.pop("plot", None)
    files = [os.fspath(file)]
    if isinstance(plot, str | os.PathLike):
        files.append(os.fspath(plot))
    # These write beside the plan, and a configuration may ask for them too.
    keeps_plan = plot is True or any(flags.get(name) for name in ("out", "export", "config"))
    flags |= {"json": True, "plot": bool(plot) or None}
    with tempfile.TemporaryDirectory() as scratch:
        if not keeps_plan:
            flags["out"] = Path(scratch, "front.json")
        printed, notes = run(program, ["place", *arguments(flags), "--", *files], hidden=scratch)
    result = json.loads(printed)
    if result["format_version"] > _VERSION:
        raise ProgramError(f"place printed format version {result['format_version']}; upgrade this package")
    front = result["front"]
    start = result.get("start")
    tasks = _rows(front, "tasks", ["start", "finish"])
    jobs = _rows(front, "jobs", ["start", "finish", "due", "lateness"])
    if not jobs.empty:
        tasks["setup"] = tasks.reindex(columns=["setup"])["setup"].fillna(0.0).astype(float)
    if start:
        tasks = _dated(tasks, pd.Timestamp(start))
        jobs = _dated(jobs, pd.Timestamp(start))
    schedules = pd.DataFrame(map(_totals, front)).rename_axis("schedule")
    return Front(_in_order(schedules, flags.get("objectives")), tasks, notes, jobs)


def _in_order(schedules: pd.DataFrame, objectives: Flag) -> pd.DataFrame:
    """Puts the objectives that were asked for first, in their order."""
    names = [name for name in flag_text(objectives).split(",") if name in schedules.columns]
    return schedules[list(dict.fromkeys([*names, *schedules.columns]))]


def _totals(schedule: _Schedule) -> dict[str, object]:
    named = schedule.get("objectives", {})
    usual = not named or ("steps" not in schedule and ("time" in named or list(named) == ["makespan"]))
    totals = {"time": schedule["time"], "cost": schedule["cost"]} if usual else {}
    row: dict[str, object] = {name: float(total) for name, total in (totals | named).items()}
    row["method"] = schedule["method"]
    if "steps" in schedule:
        row["steps"] = schedule["steps"]
    return row


def _rows(front: list[_Schedule], key: Literal["tasks", "jobs"], numbers: list[str]) -> pd.DataFrame:
    frame = pd.DataFrame({"schedule": i, **row} for i, schedule in enumerate(front) for row in schedule.get(key, []))
    for name in numbers:
        frame[name] = frame.reindex(columns=[name])[name].astype(float)
    return frame


def _dated(frame: pd.DataFrame, start: pd.Timestamp) -> pd.DataFrame:
    for name in {"start", "finish", "due"} & set(frame.columns):
        frame[name] = pd.to_timedelta(frame[name], unit="s") + start
    for name in {"setup", "lateness"} & set(frame.columns):
        frame[name] = pd.to_timedelta(frame[name], unit="s")
    return frame
