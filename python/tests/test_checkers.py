"""The checkers of tools/check accept what the program writes, and refuse it once it is altered."""

import json
import subprocess
import sys

import pandas as pd
import pytest

from conftest import ROOT, run

PLATFORM = ROOT / "examples/platform.csv"
CLOUD = ROOT / "examples/cloud.csv"
DAX = """<adag><job id="a" runtime="40"><uses file="f" link="output" size="9000000"/></job>
<job id="b" runtime="70"><uses file="f" link="input" size="9000000"/></job><job id="c" runtime="50"/>
<child ref="b"><parent ref="a"/></child></adag>"""
TASKS = {"tasks": [{"id": "a", "work": 40, "output_mb": 9}, {"id": "b", "work": 70, "parents": ["a"]}]}


def check(script, *args):
    return subprocess.run([sys.executable, ROOT / "tools/check" / script, *args], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("script", "name", "text", "platform"),
    [
        ("schedule_check.py", "flow.xml", DAX, [PLATFORM]),
        ("schedule_check.py", "shop.txt", "2 2\n0 3 1 2\n1 4 0 1\n", []),
        ("machine_check.py", "tasks.json", json.dumps(TASKS), [PLATFORM]),
    ],
    ids=["workflow", "shop", "machines"],
)
def test_schedules(script, name, text, platform, tmp_path):
    file, out = tmp_path / name, tmp_path / "front.json"
    file.write_text(text)
    run("ppotrain", "place", file, platform=platform or None, methods="heft", out=out)
    assert check(script, file, *platform, out).returncode == 0
    front = json.loads(out.read_text())
    front["front"][0]["tasks"][0]["finish"] -= 1
    out.write_text(json.dumps(front))
    assert "duration" in check(script, file, *platform, out).stderr.splitlines()[-1]


def test_placements(tmp_path):
    data, best, results = tmp_path / "data.npz", tmp_path / "best.csv", tmp_path / "results.csv"
    run("ppotrain", "gen", jobs=2, devices=3, count=2, out=data)
    run("ppotrain", "eval", data=data, methods=["single", "random"], out=results)
    best.write_text(check("placement_oracle.py", data).stdout)
    found = pd.read_csv(results, dtype={"code": str})
    both = found.merge(pd.read_csv(best, dtype={"code": str}))
    single = both[both["method"] == "single"]
    assert len(single) == 22 and single["objective"].tolist() == pytest.approx(single["best_single_device"].tolist())
    assert (both["objective"] >= both["optimum"] - 1e-4).all()

    single[["instance", "time", "cost"]].drop_duplicates().to_csv(best)
    assert "single: hypervolume 1.000" in check("front_check.py", data, best, results).stdout
    found.assign(time=found["time"] - 1).to_csv(results)
    assert "misreported" in check("front_check.py", data, best, results).stderr.splitlines()[-1]


SHOP = {
    "operations": [
        {"job": "a", "operation": 0, "machine": "m", "duration": 2, "cost": 7},
        {"job": "b", "operation": 0, "machine": "m", "duration": 3},
    ],
    "jobs": [{"job": "a", "family": "red", "due": 8, "weight": 2}, {"job": "b", "family": "blue", "release": 1}],
    "machines": [{"machine": "m", "power": 2, "idle_power": 1, "available": 4, "family": "blue"}],
    "setups": [
        {"from": "blue", "to": "red", "duration": 5},
        {"from": "red", "to": "blue", "duration": 1},
        {"from": "red", "to": "blue", "machine": "m", "duration": 6},
    ],
}


@pytest.mark.parametrize(
    ("first", "second", "energy", "fault"),
    [(9, 17, 36, ""), (8, 17, 36, "set up at 8"), (9, 16, 36, "set up at 16"), (9, 17, 37, "energy is misreported")],
    ids=["valid", "available and family", "own set-up", "misreported"],
)
def test_shop_rules(first, second, energy, fault, tmp_path):
    file, out = tmp_path / "shop.json", tmp_path / "front.json"
    file.write_text(json.dumps(SHOP))
    tasks = [
        {"id": "a.0", "device": "m", "start": first, "finish": first + 2},
        {"id": "b.0", "device": "m", "start": second, "finish": second + 3},
    ]
    totals = {"energy": energy, "tardiness": 6, "flow_time": 15, "cost": 7}
    out.write_text(json.dumps({"front": [{"objectives": totals, "tasks": tasks}]}))
    result = check("shop_check.py", file, out, ",".join(totals))
    assert (result.returncode == 0) == (not fault) and fault in result.stderr


def test_a_front_in_three_objectives(tmp_path):
    file, out, folder = tmp_path / "tasks.json", tmp_path / "front.json", tmp_path / "run"
    tasks = [{"id": f"t{i}", "work": 100 + 37 * i, "cores": 1 + i % 4, "parents": ["t0"][:i]} for i in range(14)]
    file.write_text(json.dumps({"tasks": tasks}))
    training = {"tasks": "6,10", "envs": 16, "updates": 6, "validation_count": 2, "machine_probability": 1}
    run("ppotrain", "pareto", env="workflow", objectives="time,cost,energy", dir=folder, **training)
    run("ppotrain", "place", file, platform=CLOUD, dir=folder, methods="ppo", episodes=40, out=out)
    lines = check("machine_check.py", file, CLOUD, out).stdout.splitlines()
    assert lines[0] == "time,cost,energy" and len(lines) > 2
    front = json.loads(out.read_text())
    front["front"][0]["objectives"]["energy"] *= 0.99
    out.write_text(json.dumps(front))
    assert "energy misreported" in check("machine_check.py", file, CLOUD, out).stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("names", "duration"), [("tardiness,energy,cost", 20), ("makespan,flow_time,workload,max_workload", 10)]
)
def test_a_shops_front(names, duration, tmp_path):
    file, out = tmp_path / "shop.json", tmp_path / "front.json"
    second = {"job": "a", "operation": 0, "machine": "n", "duration": duration, "cost": 1}
    machines = [*SHOP["machines"], {"machine": "n", "power": 1}]
    file.write_text(json.dumps(SHOP | {"operations": [*SHOP["operations"], second], "machines": machines}))
    run("ppotrain", "place", file, objectives=names, out=out)
    assert len(json.loads(out.read_text())["front"]) > 1
    assert check("shop_check.py", file, out, names).returncode == 0
