import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import ppotrain
from conftest import ROOT, run

VIDEO, PLATFORM = ROOT / "examples/video.yaml", ROOT / "examples/platform.csv"
FIXTURES = ROOT / "cmd/cli/testdata"
QUICK = {"platform": PLATFORM, "methods": ["ppo", "heft"], "episodes": 11, "samples": 0}


def test_place_gives_what_the_command_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    front = ppotrain.place(VIDEO, **QUICK)
    assert not list(tmp_path.iterdir())
    want = json.loads(run("ppotrain", "place", VIDEO, json=True, **QUICK))["front"]
    tasks = [own.drop(columns="schedule").to_dict("records") for _, own in front.tasks.groupby("schedule")]
    assert len(want) > 1 and [schedule.pop("tasks") for schedule in want] == tasks
    assert front.schedules.to_dict("records") == [{**s["objectives"], "method": s["method"]} for s in want]


def test_a_shop_comes_in_its_objectives_and_dates():
    front = ppotrain.place(
        ROOT / "examples/factory", objectives=["tardiness", "energy"], limit={"tardiness": "10h"}, methods="atcs"
    )
    assert list(front.schedules.columns) == ["tardiness", "energy", "method"] and len(front.schedules) == 1
    jobs = front.jobs.set_index("job")
    planned = pd.read_csv(ROOT / "examples/factory/jobs.csv", index_col="job", parse_dates=["due"])
    late = (jobs["finish"] - planned["due"]).dt.total_seconds()
    assert late.to_dict() == jobs["lateness"].dt.total_seconds().to_dict()
    assert (late.clip(lower=0) * planned["weight"]).sum() == front.schedules["tardiness"][0] <= 36000
    assert front.tasks["finish"].max() == jobs["finish"].max() and front.tasks["setup"].max() > pd.Timedelta(0)


def test_place_with_a_limit_and_a_picture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(VIDEO, "-a b;.yaml")
    front = ppotrain.place("-a b;.yaml", deadline="20m", plot="front.svg", **QUICK)
    assert len(front.schedules) == 1 and front.tasks["finish"].max() == front.schedules["time"][0] <= 1200
    assert "<svg" in (tmp_path / "front.svg").read_text()
    with pytest.raises(ppotrain.ProgramError, match="deadline"):
        ppotrain.place(VIDEO, deadline=1, **QUICK)
    with pytest.raises(ppotrain.InputError, match=r"absent\.yaml"):
        ppotrain.place("absent.yaml")
    with pytest.warns(ppotrain.ProgramWarning, match="built-in platform"):
        ppotrain.place(VIDEO, methods="heft")


def test_place_passes_on_the_notes(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trace.txt").write_text("task_id\tname\trealtime\tcpus\n1\tA\t5s\t1\n2\tB\t5s\t1\n")
    (tmp_path / "dag.dot").write_text('digraph { a [label="A"]; b [label="B"]; a -> b }')
    front = ppotrain.place("trace.txt", platform=PLATFORM, methods="heft")
    assert any("inferred the dependencies" in note for note in front.notes)
    assert caplog.messages == list(front.notes) and not any("front.json" in note for note in front.notes)


@pytest.mark.parametrize(
    ("flags", "name"),
    [({"export": "csv"}, "tasks.csv"), ({"config": "export.yaml"}, "tasks.csv"), ({"plot": True}, "png")],
)
def test_place_keeps_what_lies_beside_the_plan(flags, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "export.yaml").write_text("export: csv\n")
    front = ppotrain.place(VIDEO, platform=PLATFORM, methods="heft", **flags)
    path = Path("runs", f"video.front.{name}")
    assert path.stat().st_size > 0 and any(note.endswith(str(path)) for note in front.notes)


def test_the_package_imports_where_discrete_takes_no_type():
    """As in Gymnasium 1.1.0 to 1.2.1."""
    code = "import gymnasium; gymnasium.spaces.Discrete.__class_getitem__ = None; import ppotrain; print(ppotrain.Env)"
    assert "Env" in run(sys.executable, "-c", code)


def test_the_logs_of_several_seeds(tmp_path):
    flags = {"jobs": 3, "devices": 3, "envs": 4, "hidden": 8, "updates": 3, "validate_every": 1, "validation_count": 2}
    run("ppotrain", "pareto", dir=tmp_path, seeds=[1, 2], weights=["55", "010"], **flags)
    logs = ppotrain.read_logs(tmp_path)
    assert logs.settings["seed"].tolist() == ["1", "2"]
    assert logs.train.groupby(["run", "code"])["update"].agg(list).tolist() == [[1, 2, 3]] * 4
    assert set(logs.validation["code"]) == {"55", "010"} and "single" in set(logs.baselines["method"])
    assert set(logs.placements["task"]) == set(range(9)) and len(logs.front) == 4
    for row in logs.front.itertuples():
        best = json.loads((tmp_path / row.run / "logs/summary.json").read_text())["best"][row.code]
        assert (row.time, row.cost) == pytest.approx((best["time"], best["cost"]))


@pytest.mark.parametrize(("name", "points"), [("v1", 1), ("v1-cluster", 1), ("v1-workflow", 11)])
def test_the_logs_of_version_1(name, points):
    logs = ppotrain.read_logs(FIXTURES / name)
    assert logs.front["code"].nunique() == len(logs.front) == points and "55" in set(logs.front["code"])
    assert len(logs.train) > 0 and logs.train["entropy"].dtype == float


def test_damaged_logs(tmp_path):
    with pytest.raises(FileNotFoundError, match="holds no run"):
        ppotrain.read_logs(tmp_path)
    folder = shutil.copytree(FIXTURES / "v1/logs", tmp_path / "logs")
    log, whole = folder / "w55.validation.csv", ppotrain.read_logs(tmp_path).validation
    text = log.read_text()
    log.write_text(text + "30,1")
    with pytest.warns(UserWarning, match="incomplete"):
        assert ppotrain.read_logs(tmp_path).validation.equals(whole)
    log.write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode())
    assert ppotrain.read_logs(tmp_path).validation.equals(whole)
    for damaged, message in ((text.replace(",", ";"), "expected commas"), (text + "30,x,1,1,30\n", "'x'")):
        log.write_text(damaged)
        with pytest.raises(ValueError, match=rf"w55\.validation\.csv: .*{message}"):
            ppotrain.read_logs(tmp_path)
    log.write_text("")
    assert ppotrain.read_logs(tmp_path).front.empty
    (folder / "settings.json").write_text('{"format_version": 2}')
    with pytest.raises(ValueError, match="version 2 is newer"):
        ppotrain.read_logs(tmp_path)


def test_the_package_installs_and_needs_no_torch(tmp_path):
    source = shutil.copytree(ROOT / "python", tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build"))
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", source, target=site)
    code = (
        "import sys; sys.modules['torch'] = sys.modules['safetensors'] = None; import gymnasium, ppotrain;"
        "gymnasium.make('ppotrain/Placement-v0', jobs=3, devices=4).reset(); print(ppotrain.__file__)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": str(site)}, text=True
    )
    assert printed.startswith(str(site)) and (site / "ppotrain/py.typed").exists()
