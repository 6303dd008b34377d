"""`ppotrain place`, with data frames for its result."""

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

import pandas as pd

from ._program import Child, FilePath, Flag, ProgramError, arguments

_VERSION = 1


@dataclass(frozen=True, eq=False)
class Front:
    """Schedules from the fastest to the cheapest."""

    schedules: pd.DataFrame
    """time, cost and method, indexed by schedule."""
    tasks: pd.DataFrame
    """schedule, id, device, start and finish: a row for each task of each schedule."""


def place(file: FilePath, *, program: FilePath | None = None, **flags: Flag) -> Front:
    """Schedules a file. The keywords are the command's flags, as in place("video.yaml", deadline="20m").

    With a deadline or a budget the front is the chosen schedule alone, and ProgramError says if none meets it. No file
    is left, unless `out` or `plot` names one.
    """
    plot, files = flags.pop("plot", None), [os.fspath(file)]
    if isinstance(plot, str | os.PathLike):
        files.append(os.fspath(plot))
    elif plot and not flags.get("out"):
        raise ValueError("plot=True draws beside out; give out, or the picture's path as plot")
    with tempfile.TemporaryDirectory() as scratch:
        flags |= {"out": flags.get("out") or Path(scratch, "front.json"), "json": True, "plot": bool(plot) or None}
        child = Child(program, ["place", *arguments(flags), "--", *files], {"PPOTRAIN_END_WITH_INPUT": "1"})
        try:
            printed = cast(IO[bytes], child.output).read()
            if not child.wait():
                raise child.failure()
            child.warn()
        finally:
            child.close()
    result = json.loads(printed)
    if result["format_version"] > _VERSION:
        raise ProgramError(f"place printed format version {result['format_version']}; upgrade this package")
    tasks = [{"schedule": i, **task} for i, schedule in enumerate(result["front"]) for task in schedule.pop("tasks")]
    return Front(
        pd.DataFrame(result["front"]).astype({"time": float, "cost": float}).rename_axis("schedule"),
        pd.DataFrame(tasks).astype({"start": float, "finish": float}),
    )
