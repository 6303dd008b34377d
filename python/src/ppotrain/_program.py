"""Starting the program, and ending it."""

import contextlib
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
import warnings
import weakref
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, cast

FilePath = str | os.PathLike[str]
Scalar = bool | int | float | FilePath
Flag = Scalar | Iterable[Scalar] | None
"""A flag's value. A list is joined by commas, and None leaves the flag out."""

END_WITH_INPUT = {"PPOTRAIN_END_WITH_INPUT": "1"}
"""The variables under which any command stops when Python does."""

_BAD_INPUT = 2  # the program's exit status
_PATIENCE_S = 5
_PROGRESS = re.compile(r"(\d+[hms])+: |evaluated ")  # of no use once a command has ended
_LOG = logging.getLogger("ppotrain")


class ProgramError(RuntimeError):
    """The program is missing, failed or died. The message holds what it said."""


class InputError(ProgramError, ValueError):
    """The program refused a setting or a file."""


class ProgramWarning(UserWarning):
    """The program doubts an input, or has put a default in its place."""


def arguments(flags: Mapping[str, Flag]) -> list[str]:
    """Turns keywords into flags: time_weight=1 becomes --time-weight=1."""
    return [f"--{name.replace('_', '-')}={flag_text(value)}" for name, value in flags.items() if value is not None]


def flag_text(value: Flag) -> str:
    """Writes a value as the command line takes it."""
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if isinstance(value, Iterable):
        return ",".join(map(flag_text, value))
    return str(value).lower()


class Child:
    """A running program. It ends with its input, which the system closes however Python ends."""

    def __init__(
        self,
        program: FilePath | None,
        args: list[str],
        variables: Mapping[str, str] | None = None,
        *,
        merged: bool = False,
    ) -> None:
        """With `merged`, the messages come with the output, to be read by `lines`."""
        name = os.fspath(program or os.environ.get("PPOTRAIN_PROGRAM") or "ppotrain")
        path = shutil.which(name)
        if path is None:
            raise ProgramError(
                f"cannot find the program {name!r}: put ppotrain on the PATH, as 'make install' does, "
                "or name it with program= or PPOTRAIN_PROGRAM"
            )
        # A file never fills up, as a pipe that nobody reads would.
        self._messages = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [path, *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merged else self._messages,
            env={**os.environ, "PPOTRAIN_PYTHON": sys.executable, **(variables or {})},
            start_new_session=True,  # so that Ctrl-C at a prompt or in a notebook does not end idle environments
        )
        self.input = cast(IO[bytes], self._process.stdin)
        self.output = self._process.stdout
        self.pid = self._process.pid
        self.parent = os.getpid()
        self.close = weakref.finalize(self, _end, self._process, self._messages, self.parent)

    def lines(self) -> Iterator[str]:
        """Yields the output as it comes, and keeps it among the messages."""
        for line in cast(IO[bytes], self.output):
            self._messages.write(line)
            yield line.decode(errors="replace").rstrip()

    def wait(self) -> bool:
        """Waits for the program to end, and reports whether it succeeded."""
        return self._process.wait() == 0

    def relay(self, hidden: str | None = None, *, notes: bool = True) -> tuple[str, ...]:
        """Passes on and returns the warnings and notes so far, except those that hold the text `hidden`.

        The program must be idle, since it shares the position in their file.
        """
        said = (line for line in self._said().splitlines() if line and not _PROGRESS.match(line))
        lines = tuple(line for line in said if hidden is None or hidden not in line)
        for line in lines:
            if line.startswith(("warning: ", "using ")):
                warnings.warn(line.removeprefix("warning: "), ProgramWarning, stacklevel=4)
            elif notes:
                _LOG.warning("%s", line)  # the lowest level that Python shows unasked
        return lines

    def failure(self) -> ProgramError:
        """Returns the error for a program that has ended, or has closed its output."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_PATIENCE_S)
        status = self._process.returncode
        said = self._said().strip()
        if status == _BAD_INPUT and not said.startswith("panic:") and "ppotrain: " in said:
            return InputError(said[said.index("ppotrain: ") :])
        if status is None:
            ending = "closed its output"
        else:
            ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        return ProgramError(f"ppotrain (process {self.pid}) {ending}" + (f":\n{said}" if said else ""))

    def _said(self) -> str:
        self._messages.seek(0)
        return self._messages.read().decode(errors="replace")


def run(program: FilePath | None, args: list[str], hidden: str) -> tuple[bytes, tuple[str, ...]]:
    """Runs a command to its end, and returns its output and the notes that do not hold the text `hidden`."""
    with contextlib.closing(Child(program, args, END_WITH_INPUT)) as child:
        printed = cast(IO[bytes], child.output).read()
        if not child.wait():
            raise child.failure()
        return printed, child.relay(hidden)


def _end(process: subprocess.Popen[bytes], messages: IO[bytes], parent: int) -> None:
    if os.getpid() != parent:  # a fork of Python has a copy of the object, but the child is not its own
        return
    with process, messages:
        # A fork may hold the input open, so the child is also told. It then ends its own children.
        process.terminate()
        cast(IO[bytes], process.stdout).close()  # or it could wait for ever to write
        try:
            process.wait(_PATIENCE_S)
        except subprocess.TimeoutExpired:
            process.kill()
        with contextlib.suppress(OSError):  # a request may be left in the buffer
            cast(IO[bytes], process.stdin).close()
