"""The tests build the program and tools/trace from this checkout, and so need Go."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ppotrain._program import arguments

ROOT = Path(__file__).parents[2]

SPEC = """
command: [{python}, -I, -S, -c, "import sys; a, b = map(int, sys.argv[1:]); {body}", "{{a}}", "{{b}}"]
knobs: [{{name: a, range: [1, 3]}}, {{name: b, range: [1, 4]}}]
time: {{file: out.csv, column: time}}
cost: {{file: out.csv, column: cost}}
"""
RESULT = "print('time,cost', '%g,%g' % (12 / a / b, a + b), sep=chr(10), file=open('out.csv', 'w'))"


@pytest.fixture(scope="session", autouse=True)
def programs():
    subprocess.run(["go", "build", "-o", "bin/", "./cmd/ppotrain", "./tools/trace"], cwd=ROOT, check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(ROOT / "bin"), prepend=os.pathsep)
        patch.setenv("PYTHONPATH", str(ROOT / "python" / "src"))
        patch.delenv("PPOTRAIN_PROGRAM", raising=False)
        yield


def simulator(folder, body=RESULT):
    (folder / "spec.yaml").write_text(SPEC.format(python=json.dumps(sys.executable), body=body))
    return {"spec": folder / "spec.yaml", "cache": folder / "cache"}


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """Settings for short episodes, by environment."""
    return {
        "placement": {"jobs": 3, "devices": 4, "capacity": 3, "speeds": [1, 2, 4], "work": (3, 50)},
        "workflow": {"tasks": (10, 16), "devices": (3, 6)},
        "shop": {"tasks": (8, 12), "devices": (2, 3)},
        "cluster": {"jobs": (4, 6), "load": 20},
        "simulator": simulator(tmp_path_factory.mktemp("simulator")),
    }


def run(*words, **flags):
    """Runs a program, and returns what it prints."""
    done = subprocess.run([*map(str, words), *arguments(flags)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def trace(name, settings, **flags):
    """Returns the steps of a random episode that Go played."""
    return json.loads(run("trace", *arguments(flags), name, **settings))
