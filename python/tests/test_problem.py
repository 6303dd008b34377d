"""A problem of one's own, through every command and through train, evaluate and solve."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import jobs
import ppotrain
from conftest import ROOT, run
from test_process import alive, eventually

JOBS = f"{jobs.__file__}:Jobs"
BRIEF = dict(updates=4, envs=16, validate_every=2, validation_count=2)


@pytest.fixture(autouse=True)
def interpreter(monkeypatch):
    monkeypatch.setenv("PPOTRAIN_PYTHON", sys.executable)


@pytest.fixture
def pids(tmp_path, monkeypatch):
    """Returns the ids of the problem's processes, and of those that they have started."""
    path = tmp_path / "pids"
    monkeypatch.setenv("PIDS", str(path))
    return lambda: path.read_text().split()


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    ppotrain.train(JOBS, folder, quiet=True, threads=2, **BRIEF)
    return folder


def fails(*words):
    done = subprocess.run(["ppotrain", *map(str, words)], capture_output=True, text=True)
    assert done.returncode == 2, done.stderr
    assert "panic" not in done.stderr
    return done.stderr


def replayed(work, steps):
    episode = jobs.Jobs().start(work)
    for job, machine in steps:
        episode.step(job, machine)
    assert not episode.candidates()
    return episode.totals()


def learnt(folder):
    return (folder / "models" / "w55.safetensors").read_bytes(), (folder / "logs" / "w55.validation.csv").read_bytes()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raise", r"(?s)step 3: .*jobs\.py\", line \d+, in step\n    raise KeyError.*KeyError: 'no such machine'"),
        ("exit", r"(?s)in step.*SystemExit: 3"),
        ("input", r"(?s)in step.*EOFError"),
        ("nan", r"step 2: candidates\(\) gives NaN as feature 0 of candidate \d"),
        ("infinite", r"step 2: totals\(\) gives \+Inf for bill"),
        ("short totals", r"totals\(\) gives 1 numbers, but the objectives are 2"),
        ("wider", r"candidates\(\) gives 2 features for each candidate, where there were 1"),
        ("ragged", r"candidates\(\) gives 2 features for 1, and 1 for another"),
        ("list", r"candidates\(\) gives \[\d, \d, \d\]; expected a dict"),
        ("key", r"candidates\(\) gives the key 'a'"),
        ("negative", r"candidates\(\) gives the candidate -1"),
        ("no options", r"options\(\d\) is empty"),
        ("endless", r"has not ended after 100 steps"),
        ("hang", r"(?s)has not returned after 1 s.*in step"),
        ("random", r"the same choices gave another episode"),
        ("unseeded", r"generate\(\) gave two different instances for one seed"),
        ("set", r"generate\(\) gives something that JSON cannot store"),
    ],
)
def test_a_fault_is_named_before_anything_is_written(fault, message, tmp_path, pids):
    said = fails("pareto", "--env", JOBS, "--settings", f"fault={fault}", "--dir", tmp_path / "run")

    assert re.search(message, said), said
    assert not (tmp_path / "run").exists()
    eventually(lambda: not any(map(alive, pids())))


def test_a_process_that_dies_is_named(tmp_path):
    said = fails("gen", "--env", JOBS, "--settings", "fault=die", "--out", tmp_path / "out.json")
    assert re.search(r"ended while it ran .*jobs\.py: exit status 3", said), said


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--env", jobs.__file__], "expected a file and a class"),
        (["--env", "absent.py:Jobs"], "absent.py: no such file"),
        (["--env", f"{jobs.__file__}:Job"], "has no class Job; it has Jobs, Linked"),
        (["--env", JOBS, "--settings", "size=3"], "the settings of Jobs are: jobs, fault"),
        (["--env", JOBS, "--objectives", "energy"], "makespan"),
        (["--env", JOBS, "--jobs", "3"], "--jobs does not apply"),
    ],
)
def test_a_wrong_flag_is_explained(flags, message, tmp_path):
    assert message in fails("gen", *flags, "--out", tmp_path / "out.json")


def test_what_the_code_prints_stays_out_of_the_results(tmp_path):
    words = ["ppotrain", "gen", "--env", JOBS, "--count", "2", "--out"]
    loud = subprocess.run([*words, tmp_path / "a.json", "--settings", "fault=print"], capture_output=True, text=True)
    quiet = subprocess.run([*words, tmp_path / "b.json"], capture_output=True, text=True)

    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()
    assert np.shape(json.loads((tmp_path / "a.json").read_text())) == (2, 5)
    assert quiet.stderr == ""
    assert "placing" not in loud.stdout
    assert "jobs.py printed: placing" in loud.stderr
    assert len(loud.stderr.splitlines()) == 51


def test_only_the_command_line_runs_code(trained, tmp_path, pids):
    data = trained / "validation.json"
    checkpoint = trained / "models" / "wany.safetensors"
    for words in (["eval", "--dir", trained], ["eval", "--checkpoint", checkpoint, "--data", data]):
        assert "add --env FILE.py:Class" in fails(*words)
    assert "add --env FILE.py:Class" in fails("place", data, "--dir", trained, "--out", tmp_path / "out.json")
    run("ppotrain", "status", dir=trained)
    run("ppotrain", "plot", dir=trained)
    run("ppotrain", "inspect", checkpoint)
    with pytest.raises(FileNotFoundError):
        pids()


def test_a_run_that_fails_or_is_killed_resumes_to_the_same_bytes(tmp_path, monkeypatch, pids):
    flags = BRIEF | dict(updates=30)
    whole, stopped = tmp_path / "whole", tmp_path / "stopped"
    run("ppotrain", "train", "--weight=1,1", env=JOBS, dir=whole, threads=1, **flags)
    monkeypatch.setenv("FAIL_IF", str(tmp_path / "fail"))

    def until(update):
        words = [
            "ppotrain",
            "train",
            "--weight=1,1",
            *ppotrain._program.arguments(flags | dict(env=JOBS, dir=stopped)),
        ]
        process = subprocess.Popen([*words, "--threads=3"], stderr=subprocess.PIPE, text=True)
        assert any(f"update {update}/" in line for line in process.stderr)
        return process

    with until(4) as process:
        process.send_signal(signal.SIGKILL)
    eventually(lambda: not any(map(alive, pids())))
    with until(16) as process:
        (tmp_path / "fail").touch()
        assert "KeyError: 'no such machine'" in process.stderr.read()
    (tmp_path / "fail").unlink()
    run("ppotrain", "train", "--weight=1,1", env=JOBS, dir=stopped, threads=2, **flags)

    assert learnt(stopped) == learnt(whole)


def test_a_run_is_not_resumed_on_another_problem(trained):
    with pytest.raises(ppotrain.InputError, match="settings"):
        ppotrain.train(JOBS, trained, quiet=True, settings="jobs=6", **BRIEF)


def test_evaluate_gives_steps_that_lead_to_the_totals(trained):
    instances = [np.array([1.0, 2, 3, 4, 5, 6]), [7, 1, 2]]
    methods = ["ppo", "cheapest", "nsga2", "ppo+search"]

    result = ppotrain.evaluate(jobs.Jobs(), trained, instances=instances, methods=methods, generations=3, moves=300)

    assert list(result.methods.index) == methods
    assert result.notes == ()
    assert result.methods.hypervolume["cheapest"] < result.methods.hypervolume["ppo+search"] <= 1
    assert list(result.solutions) == ["instance", "method", "code", "makespan", "bill", "steps"]
    for row in result.solutions.itertuples():
        assert replayed(instances[row.instance], row.steps) == pytest.approx((row.makespan, row.bill))


@pytest.mark.parametrize("with_run", [True, False])
def test_solve_finds_the_whole_front_of_a_small_instance(with_run, trained):
    front = ppotrain.solve(jobs.Jobs, [2, 4, 6], trained if with_run else None, moves=500, generations=1)

    assert front.schedules[["makespan", "bill"]].to_numpy().tolist() == [[4, 28], [6, 24], [8, 20], [10, 16], [12, 12]]
    assert [replayed([2, 4, 6], steps) for steps in front.schedules.steps] == [
        (4, 28),
        (6, 24),
        (8, 20),
        (10, 16),
        (12, 12),
    ]
    assert front.tasks.groupby("schedule").finish.max().tolist() == [4, 6, 8, 10, 12]


def test_compare_tests_a_run_against_a_rule_and_imported_points(trained, tmp_path):
    data, points = tmp_path / "test.json", tmp_path / "points.csv"
    data.write_text("[[2, 4, 6], [1, 2, 5]]")
    pd.DataFrame({"instance": [0, 1], "makespan": [12, 8], "bill": [12, 8]}).to_csv(points, index=False)

    report = run("ppotrain", "compare", trained, "--json", f"--import=mine={points}", env=JOBS, data=data)

    rows = {row["name"]: row["hypervolume"] for row in json.loads(report)["rows"]}
    assert rows["mine"] == rows["cheapest"] < 1


def test_a_run_on_data_measures_its_scales_there_and_serves_as_a_base(tmp_path):
    (tmp_path / "data.json").write_text(json.dumps([[1e6 * k, 2e6, 3e6] for k in range(1, 6)]))
    run("ppotrain", "train", env=JOBS, data=tmp_path / "data.json", dir=tmp_path / "run", weight="1,1", updates=1)
    base = tmp_path / "run" / "models" / "w55.safetensors"
    run("ppotrain", "train", env=JOBS, base=base, dir=tmp_path / "tuned", weight="1,1", updates=1, validation_count=1)

    for name in ("run", "tuned"):
        assert min(json.loads(ppotrain.read_logs(tmp_path / name).settings.features[0])["units"]) > 1e5


def test_place_generates_an_instance_if_it_is_given_none(trained, tmp_path):
    flags = dict(env=JOBS, dir=trained, out=tmp_path / "front.json", methods="ppo", episodes=3, samples=0, json=True)

    front = json.loads(run("ppotrain", "place", **flags))["front"]

    assert 1 <= len(front) <= 3
    assert all(len(s["steps"]) == 5 and list(s["objectives"].values()) == [s["cost"], s["time"]] for s in front)


def test_a_graph_and_rewards_of_ones_own_are_used(tmp_path):
    logs = ppotrain.train(jobs.Linked(), tmp_path, quiet=True, **BRIEF)

    assert logs.settings.encoder[0] == "gin"
    assert len(pd.read_csv(tmp_path / "logs" / "graph.csv")) == 4


def test_a_class_without_a_file_shows_its_lines_in_a_traceback():
    cell = "class Broken(Jobs):\n    def start(self, work):\n        return 1 / len([])\n"
    program = f"""if True:
        import linecache, ppotrain
        from jobs import Jobs
        linecache.cache["<cell 1>"] = (0, None, {cell.splitlines(True)!r}, "<cell 1>")
        exec(compile({cell!r}, "<cell 1>", "exec"))
        ppotrain.solve(Broken, [1, 2])
    """
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=Path(jobs.__file__).parent, capture_output=True, text=True
    )
    assert re.search(r'(?s)InputError.*"<cell 1>", line 3, in start\n    return 1 / len.*ZeroDivision', done.stderr)


def test_the_walk_through_runs(tmp_path):
    page = (ROOT / "docs" / "own-problem.md").read_text()
    program = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0]
    brief = program.replace("updates=250", "updates=20, validation_count=1").replace("instances=10", "instances=2")
    (tmp_path / "study.py").write_text(brief)
    paths = os.pathsep.join([os.environ["PYTHONPATH"], str(ROOT / "examples")])

    done = subprocess.run(
        [sys.executable, "study.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    assert float(re.findall(r"(?m)^ppo +([\d.]+)", done.stdout)[-1]) > float(
        re.findall(r"(?m)^earliest +([\d.]+)", done.stdout)[-1]
    )
