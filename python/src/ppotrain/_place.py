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
    notes: tuple[str, ...] = ()
    """What the program said besides: what it inferred, what it doubts, and which files it wrote."""


def place(file: FilePath, *, program: FilePath | None = None, **flags: Flag) -> Front:
    """Schedules a file. The keywords are the command's flags, as in place("video.yaml", deadline="20m").

    With a deadline or a budget the front is the chosen schedule alone, and ProgramError says if none meets it. No file
    is left unless one is asked for. Without `out`, an export or a picture lies where the command puts it, in runs.
    """
    plot, files = flags.pop("plot", None), [os.fspath(file)]
    if isinstance(plot, str | os.PathLike):
        files.append(os.fspath(plot))
    # These write beside the plan, and a configuration may ask for them too.
    keeps_plan = plot is True or any(flags.get(name) for name in ("out", "export", "config"))
    flags |= {"json": True, "plot": bool(plot) or None}
    with tempfile.TemporaryDirectory() as scratch:
        if not keeps_plan:
            flags["out"] = Path(scratch, "front.json")
        child = Child(program, ["place", *arguments(flags), "--", *files], {"PPOTRAIN_END_WITH_INPUT": "1"})
        try:
            printed = cast(IO[bytes], child.output).read()
            if not child.wait():
                raise child.failure()
            notes = child.relay(but=scratch)
        finally:
            child.close()
    result = json.loads(printed)
    if result["format_version"] > _VERSION:
        raise ProgramError(f"place printed format version {result['format_version']}; upgrade this package")
    tasks = [{"schedule": i, **task} for i, schedule in enumerate(result["front"]) for task in schedule.pop("tasks")]
    return Front(
        pd.DataFrame(result["front"]).astype({"time": float, "cost": float}).rename_axis("schedule"),
        pd.DataFrame(tasks).astype({"start": float, "finish": float}),
        notes,
    )
