"""The exchange with `ppotrain gym`."""

import contextlib
import json
import os
import sys
from collections.abc import Mapping, Sequence
from io import BufferedReader
from typing import Any, TypedDict, cast

import numpy as np
from numpy.typing import NDArray

from ._program import Child, FilePath, Flag, ProgramError, arguments

_VERSION = 1
_MAX_LINE_BYTES = 1 << 20
_MAX_REPLY_BYTES = 1 << 30

Reply = dict[str, NDArray[Any]]
"""Flat arrays by name. The greeting gives their types."""
Start = dict[str, int | float | list[float]]
"""env, seed, instance, and time_weight, weights or budget_share."""


class Heading(TypedDict):
    name: str
    type: str


class Shape(TypedDict):
    node: int
    candidate: int
    option: int
    state: int


class Objective(TypedDict):
    name: str


class Greeting(TypedDict):
    format_version: int
    env: str
    environments: list[str]
    shape: Shape
    objectives: list[Objective]
    features: dict[str, list[str]]
    max_candidates: int
    max_options: int
    instances: int
    arrays: list[Heading]


class Connection:
    """A child that has greeted. Any fault in an exchange closes it, since the next reply could not be found."""

    def __init__(self, program: FilePath | None, flags: Mapping[str, Flag]) -> None:
        self.child = Child(program, ["gym", *arguments(flags)])
        self._output = cast(BufferedReader, self.child.output)
        self._ended = "it was closed"
        try:
            self.greeting = cast(Greeting, {"features": {}, **self._line()})
            if (version := self.greeting.get("format_version")) != _VERSION:
                raise ProgramError(
                    f"the program speaks version {version} of the protocol, and this package version {_VERSION}; "
                    "install both from the same checkout"
                )
            self._arrays = [(a["name"], np.dtype(a["type"])) for a in self.greeting["arrays"]]
            self.child.relay()
        except BaseException:
            self.child.close()
            raise

    def widen(self) -> None:
        """Lets a large reply cross the pipe at once, and not 64 KiB at a time. Linux rations such pipes."""
        if sys.platform == "linux":
            import fcntl

            with contextlib.suppress(OSError):
                fcntl.fcntl(self._output, fcntl.F_SETPIPE_SZ, 1 << 20)

    def exchange(
        self, starts: list[Start], steps: list[int], holds: Sequence[int] = (), dataset: int | None = None
    ) -> Reply:
        if os.getpid() != self.child.parent:
            raise ProgramError("the environment was made before a fork; make it in the process that uses it")
        if not self.child.close.alive:
            raise ProgramError(f"the environment cannot be used, so make a new one: {self._ended}")
        request = {"starts": starts, "steps": steps, "holds": holds, "dataset": dataset}
        try:
            self._send(json.dumps(request).encode() + b"\n")
            return self._receive()
        except BaseException as error:
            self._ended = str(error) or "a step was interrupted"
            self.child.close()
            raise

    def _send(self, request: bytes) -> None:
        try:
            self.child.input.write(request)
            self.child.input.flush()
        except OSError:
            raise self.child.failure() from None

    def _receive(self) -> Reply:
        sizes = cast(list[int], self._line()["bytes"])
        reply = {}
        if sum(sizes) > _MAX_REPLY_BYTES:
            raise ProgramError(f"a reply of {sum(sizes)} bytes passes the limit of {_MAX_REPLY_BYTES}")
        for (name, dtype), size in zip(self._arrays, sizes, strict=True):
            reply[name] = np.empty(size // dtype.itemsize, dtype)
            if self._output.readinto(reply[name].data) != size:
                raise self.child.failure()
        return reply

    def _line(self) -> dict[str, object]:
        line = self._output.readline(_MAX_LINE_BYTES)
        if len(line) < _MAX_LINE_BYTES and not line.endswith(b"\n"):
            raise self.child.failure()
        try:
            return dict(json.loads(line))
        except (ValueError, TypeError):
            raise ProgramError(f"expected a line of JSON from ppotrain gym, but found {line[:80]!r}") from None
