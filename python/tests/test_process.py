"""A child that dies gives a clear error, and none outlives Python."""

import gc
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import ppotrain
from conftest import ROOT, simulator

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the tests look at processes in /proc")


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def children(pid):
    try:
        return [
            int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
        ]
    except FileNotFoundError:  # a thread has just ended
        return []


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def test_a_child_that_dies_is_an_error():
    env = ppotrain.Env("placement", jobs=3)
    env.reset()
    os.kill(env.pid, signal.SIGKILL)
    eventually(lambda: not alive(env.pid))
    with pytest.raises(ppotrain.ProgramError, match="killed by signal 9"):
        env.step(0)
    with pytest.raises(ppotrain.ProgramError, match=r"make a new one.*signal 9"):
        env.reset()
    env.close()


def test_a_failure_carries_the_programs_message(tmp_path):
    with pytest.raises(ppotrain.ProgramError, match=r"(?s)status 1.*out of luck"):
        ppotrain.Env("simulator", **simulator(tmp_path, "sys.exit('out of luck')"))


def test_closing_or_dropping_an_environment_ends_its_child():
    closed, dropped = ppotrain.Env("placement"), ppotrain.VectorEnv("placement", 2)
    pids = closed.pid, dropped.pid
    assert all(map(alive, pids))
    closed.close()
    del dropped
    gc.collect()
    assert not any(map(alive, pids))
    with pytest.raises(ppotrain.ProgramError, match="closed"):
        closed.reset()


@pytest.mark.parametrize("doing", ["nothing", "place", "simulator"])
def test_no_child_outlives_a_python_that_is_killed(doing, tmp_path):
    slow = {key: str(path) for key, path in simulator(tmp_path, "import time; time.sleep(100)").items()}
    code = {
        "nothing": "env = ppotrain.Env('placement'); env.reset(); input()",
        "place": f"ppotrain.place({str(ROOT / 'examples/video.yaml')!r}, search_seconds=100, threads=1)",
        "simulator": f"ppotrain.Env('simulator', threads=1, **{slow})",
    }[doing]
    command = [sys.executable, "-c", f"import ppotrain; print(flush=True); {code}"]
    variables = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables) as python:
        try:
            python.stdout.readline()
            family = eventually(lambda: children(python.pid))
            if doing == "simulator":
                family += eventually(lambda: children(family[0]))
            time.sleep(0.2)
            assert all(map(alive, family))
        finally:
            python.kill()
    eventually(lambda: not any(map(alive, family)))


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_fork_neither_uses_nor_ends_its_parents_child():
    with ppotrain.Env("placement", jobs=3) as env:
        if (fork := os.fork()) == 0:
            try:
                env.close()
                env.reset()
            except ppotrain.ProgramError as error:
                os._exit(0 if "before a fork" in str(error) else 1)
            finally:
                os._exit(1)
        assert os.waitpid(fork, 0)[1] == 0
        assert env.reset()[0]["action_mask"].any()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "cannot find the program"),
        ("echo hello", "expected a line of JSON"),
        ("""echo '{"format_version": 2}'""", "version 2 of the protocol"),
    ],
)
def test_a_wrong_program(script, message, tmp_path):
    program = tmp_path / "other"
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o700)
    with pytest.raises(ppotrain.ProgramError, match=message):
        ppotrain.Env("placement", program=program)
