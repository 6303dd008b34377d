"""The checkers of tools/check accept what the program writes, and refuse it once it is altered."""

import json
import subprocess
import sys

import pandas as pd
import pytest

from conftest import ROOT, run

PLATFORM = ROOT / "examples/platform.csv"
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
