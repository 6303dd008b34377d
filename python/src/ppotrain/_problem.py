"""A problem of one's own, and how it is handed to the program."""

import abc
import linecache
import os
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import cloudpickle
import numpy as np

from ._program import Flag

Offers = Mapping[int, Sequence[float]]
"""The ids of candidates or of options, each with its features in any units."""
Rule = Callable[[Any, int, int, Sequence[float]], float]
"""Scores an episode's candidate with an option, given the price of a unit of each objective. The lowest is taken."""


class Episode(Protocol):
    """One pass through an instance. The same choices must always give the same episode."""

    def candidates(self) -> Offers:
        """Returns the nodes that may be decided next, or none at the end."""

    def options(self, candidate: int, /) -> Offers:
        """Returns at least one choice for a candidate."""

    def step(self, candidate: int, option: int, /) -> None: ...

    def totals(self) -> Sequence[float]:
        """Returns the objectives so far."""


class Problem(abc.ABC):
    """A family of instances, stated by its rules and totals. docs/own-problem.md lists what else it may give."""

    objectives: Sequence[str]
    """The names of the totals, which are all to be made small."""
    rules: Sequence[Rule] | Mapping[str, Rule] = ()
    """Baselines, which go by their functions' names or by their keys."""

    @abc.abstractmethod
    def generate(self, rng: np.random.Generator) -> Any:  # noqa: ANN401
        """Draws an instance, with no randomness but rng. It may be anything that json can store."""

    @abc.abstractmethod
    def start(self, instance: Any) -> Episode:  # noqa: ANN401
        """Begins an episode, on a copy of an instance that it may change."""


AnyProblem = Problem | type[Problem] | str
"""A problem, its class, or what --env takes, such as "offloading.py:Offloading"."""

_LOADER = """\
import linecache, pathlib, pickle, sys

with pathlib.Path(__file__).with_suffix(".pickle").open("rb") as stored:
    sys.path[:], cells = pickle.load(stored)
    linecache.cache.update(cells)
    globals()[{name!r}] = pickle.load(stored)
"""


class Reference:
    """The flags that name a problem. A class may have no file, as in a notebook, so it is written to one for now."""

    flags: dict[str, Flag]

    def __init__(self, problem: AnyProblem) -> None:
        self._folder = None
        if isinstance(problem, str):
            self.flags = {"env": problem}
            return
        name = (problem if isinstance(problem, type) else type(problem)).__name__
        try:
            pickled = cloudpickle.dumps(problem)
        except Exception as error:
            raise TypeError(
                f"{name}, with all that it uses, must be fit to pickle for other processes: {error}"
            ) from error
        # A notebook keeps its cells' lines here, with no time of change. Tracebacks need them.
        cells = {file: entry for file, entry in dict(linecache.cache).items() if len(entry) == 4 and entry[1] is None}
        self._folder = tempfile.TemporaryDirectory(prefix="ppotrain-")
        loader = Path(self._folder.name, "problem.py")
        loader.write_text(_LOADER.format(name=name), encoding="utf-8")
        paths = [os.fspath(Path(path).absolute()) for path in sys.path]
        loader.with_suffix(".pickle").write_bytes(cloudpickle.dumps((paths, cells)) + pickled)
        self.flags = {"env": f"{loader}:{name}"}
        if not isinstance(problem, type):
            self.flags["settings"] = ""  # an object has its own, whatever a run was trained with

    def close(self) -> None:
        if self._folder is not None:
            self._folder.cleanup()
