"""A run's logs as data frames."""

import io
import json
import warnings
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ._program import FilePath

_VERSION = 1
_TEXT = ("code", "method")  # all other columns are numbers


@dataclass(frozen=True, eq=False)
class Logs:
    """Every frame begins with `run`, the folder's name. Each log's then has `code`, as text: a weight's, or front."""

    settings: pd.DataFrame
    """A row for each run: env, and the text of each training flag."""
    train: pd.DataFrame
    """A row for each update."""
    validation: pd.DataFrame
    """The greedy policy's means on the validation instances."""
    baselines: pd.DataFrame
    """The rules' means on the same instances."""
    placements: pd.DataFrame
    """The greedy placement of the first of them, at each validation."""
    front: pd.DataFrame
    """The totals and the objective of the best checkpoint at each weight."""
    comparison: pd.DataFrame
    """The hypervolume of a front policy, or of a conditioned one, beside that of other methods."""


def read_logs(folder: FilePath) -> Logs:
    """Reads a run, which may still be training, or all the runs directly inside a folder, such as those of --seeds."""
    root = Path(folder).resolve()
    found = list(root.glob("logs/settings.json")) or sorted(root.glob("*/logs/settings.json"))
    if not found:
        raise FileNotFoundError(f"{folder} holds no run: there is no logs/settings.json in it or its folders")
    runs = [path.parent.parent for path in found]
    settings = pd.DataFrame([_settings(path) for path in found])
    totals = ["time", "cost", "objective"]
    validation = _joined(runs, "validation", ["update", *totals, "best_update"])
    best = validation["update"] == validation.groupby(["run", "code"])["best_update"].transform("last")
    # A conditioned policy's validations are means over the weights, and the front policy's are over its points.
    plain = validation.loc[best & ~validation["code"].isin(["any", "front"])].drop(columns=["update", "best_update"])
    conditioned = _joined(runs, "front", totals)
    return Logs(
        settings=settings,
        train=_joined(runs, "train", ["update", "mean_return"]),
        validation=validation,
        baselines=_joined(runs, "baselines", ["method", *totals]),
        placements=_joined(runs, "placements", ["update", "task", "device"]),
        front=_concatenated([plain, conditioned], totals),
        comparison=_joined(runs, "comparison", ["method", "hypervolume"]),
    )


def _settings(path: Path) -> dict[str, str]:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format_version"] <= _VERSION:
            return {"run": path.parent.parent.name, "env": stored["env"], **stored["settings"]}
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path}: expected JSON with format_version, env and settings: {error}") from None
    raise ValueError(
        f"{path}: format version {stored['format_version']} is newer than {_VERSION}; upgrade this package"
    )


def _joined(runs: list[Path], kind: str, columns: list[str]) -> pd.DataFrame:
    frames = []
    for run in runs:
        for path in sorted(run.glob(f"logs/*.{kind}.csv")):
            frame = _read(path, columns)
            codes = frame.pop("code") if "code" in frame else path.name.removesuffix(f".{kind}.csv").removeprefix("w")
            frame.insert(0, "code", codes)
            frame.insert(0, "run", run.name)
            frames.append(frame)
    return _concatenated(frames, columns)


def _concatenated(frames: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    frames = [frame for frame in frames if len(frame)]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=["run", "code", *columns])


def _read(path: Path, columns: list[str]) -> pd.DataFrame:
    whole, _, torn = path.read_bytes().rpartition(b"\n")
    if torn:
        warnings.warn(f"{path}: the last line is incomplete, and is left out", stacklevel=4)
    if not whole:
        return pd.DataFrame(columns=columns)
    try:
        frame = pd.read_csv(io.BytesIO(whole), dtype=dict.fromkeys(_TEXT, str))
        if missing := [name for name in columns if name not in frame]:
            raise ValueError(f"expected commas, and the columns {', '.join(missing)}, as ppotrain writes them")
        return frame.astype({name: float for name in frame if frame[name].dtype.kind not in "if" and name not in _TEXT})
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
