#!/usr/bin/env python3
"""An independent checker for shops with several objectives. Needs only Python.

    shop_check.py SHOP FRONT.json OBJECTIVES [REFERENCE.csv]

Checks every schedule that `place --out` wrote, and prints its hypervolume over the reference's. OBJECTIVES is a list
such as tardiness,energy. SHOP is a classic file, one CSV table of operations, or JSON, with plain numbers for its
times and with numbered operations. The rules are in docs/shop.md.
"""

import csv
import json
import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypedDict

from schedule_check import read_jobshop

Point = tuple[float, ...]
Row = Mapping[str, str | float]

ROUNDING = 1e-6
JOB_FIELDS = ("release", "due", "weight", "family")


class Slot(TypedDict):
    id: str
    device: str
    start: float
    finish: float


class Visit(NamedTuple):
    start: float
    finish: float
    family: str


@dataclass
class Shop:
    routes: dict[str, dict[str, dict[str, Row]]]  # by job, operation in order, and machine
    jobs: dict[str, Row]
    machines: dict[str, Row]
    setups: dict[tuple[str, str, str], float]  # by machine, which is empty for all, and the two families

    def setup(self, machine: str, before: str, after: str) -> float:
        return self.setups.get((machine, before, after), self.setups.get(("", before, after), 0))


def read_tables(path: Path) -> Mapping[str, Sequence[Row]]:
    if path.suffix == ".json":
        return dict(json.loads(path.read_text()))
    if path.suffix == ".csv":
        rows = csv.DictReader(path.read_text().splitlines())
        return {"operations": [{key: cell for key, cell in row.items() if cell} for row in rows]}
    return {
        "operations": [
            {"job": job, "operation": operation, "machine": machine, "duration": duration}
            for job, route in enumerate(read_jobshop(str(path)))
            for operation, choices in enumerate(route)
            for machine, duration in choices.items()
        ]
    }


def read_shop(path: str | Path) -> Shop:
    tables = read_tables(Path(path))
    shop = Shop({}, {}, {str(row["machine"]): row for row in tables.get("machines", [])}, {})
    for row in sorted(tables["operations"], key=lambda row: int(row["operation"])):
        route = shop.routes.setdefault(str(row["job"]), {})
        route.setdefault(str(row["operation"]), {})[str(row["machine"])] = row
    for row in [*tables["operations"], *tables.get("jobs", [])]:
        name = str(row["job"])
        shop.jobs[name] = {**shop.jobs.get(name, {}), **{key: row[key] for key in JOB_FIELDS if key in row}}
    for row in tables.get("setups", []):
        shop.setups[str(row.get("machine", "")), str(row["from"]), str(row["to"])] = float(row["duration"])
    return shop


def setting_up(shop: Shop, machine: str, queue: Iterable[Visit]) -> float:
    """Checks that a machine is free and set up for each of its operations, and returns the time in set-ups."""
    row = shop.machines.get(machine, {})
    free = float(row.get("available", 0))
    family = str(row.get("family", ""))
    total = 0.0
    for visit in sorted(queue):
        setup = shop.setup(machine, family, visit.family)
        assert visit.start >= free + setup - ROUNDING, f"machine {machine} is not free and set up at {visit.start}"
        total += setup
        free, family = visit.finish, visit.family
    return total


def objectives(shop: Shop, tasks: Sequence[Slot]) -> dict[str, float]:
    """Checks one schedule, and returns all of its objectives."""
    slots = {task["id"]: task for task in tasks}
    assert len(slots) == len(tasks) == sum(map(len, shop.routes.values())), "the operations differ from the shop's"
    queues = defaultdict(list)
    total = dict.fromkeys(("makespan", "cost", "tardiness", "flow_time", "energy"), 0.0)
    for name, route in shop.routes.items():
        job = shop.jobs[name]
        ready = release = float(job.get("release", 0))
        for operation, choices in route.items():
            slot = slots[f"{name}.{operation}"]
            assert slot["device"] in choices, f"{slot['id']} cannot run on {slot['device']}"
            choice = choices[slot["device"]]
            assert slot["start"] >= ready - ROUNDING, f"{slot['id']} starts too early"
            length = slot["finish"] - slot["start"]
            assert math.isclose(length, float(choice["duration"]), abs_tol=ROUNDING), f"{slot['id']} has a wrong length"
            queues[slot["device"]].append(Visit(slot["start"], slot["finish"], str(job.get("family", name))))
            total["cost"] += float(choice.get("cost", 0))
            ready = slot["finish"]
        total["makespan"] = max(total["makespan"], ready)
        total["tardiness"] += float(job.get("weight", 1)) * max(ready - float(job.get("due", math.inf)), 0)
        total["flow_time"] += (ready - release) / len(shop.routes)
    loads = []
    for machine in sorted(queues.keys() | shop.machines.keys()):
        loads.append(sum(visit.finish - visit.start for visit in queues[machine]))
        busy = loads[-1] + setting_up(shop, machine, queues[machine])
        row = shop.machines.get(machine, {})
        total["energy"] += float(row.get("power", 0)) * busy
        total["energy"] += float(row.get("idle_power", 0)) * (total["makespan"] - busy)
    return total | {"workload": sum(loads), "max_workload": max(loads)}


def verified(shop: str | Path, front: str | Path, names: Sequence[str]) -> list[Point]:
    """Returns the points of a front whose schedules are valid and rightly scored."""
    rules = read_shop(shop)
    points = []
    for entry in json.loads(Path(front).read_text())["front"]:
        true = objectives(rules, entry["tasks"])
        for name in names:
            reported = entry["objectives"][name]
            assert math.isclose(reported, true[name], rel_tol=ROUNDING, abs_tol=ROUNDING), f"{name} is misreported"
        points.append(tuple(true[name] for name in names))
    return points


def hypervolume(points: Iterable[Point], corner: Sequence[float]) -> float:
    """Takes two objectives or more."""
    inside = sorted(p for p in set(points) if all(x < c for x, c in zip(p, corner, strict=True)))
    volume = 0.0
    least = corner[1]
    for i, point in enumerate(inside):
        width = (inside[i + 1][0] if i + 1 < len(inside) else corner[0]) - point[0]
        least = min(least, point[1])
        if len(corner) == 2:
            volume += width * (corner[1] - least)
        elif width:
            volume += width * hypervolume((p[1:] for p in inside[: i + 1]), corner[1:])
    return volume


def read_points(path: str | Path, names: Sequence[str]) -> list[Point]:
    with Path(path).open(newline="") as file:
        return [tuple(float(row[name]) for name in names) for row in csv.DictReader(file)]


def ratio(points: Iterable[Point], reference: list[Point]) -> float:
    """Returns a hypervolume over the reference's, up to 1.1 times the reference's worst values."""
    corner = [1.1 * max(axis) for axis in zip(*reference, strict=True)]
    return hypervolume(points, corner) / hypervolume(reference, corner)


def main(shop: str, front: str, names: str, reference: str = "") -> None:
    chosen = names.split(",")
    found = verified(shop, front, chosen)
    print(len(found), "valid schedules")
    if reference:
        print(f"hypervolume {ratio(found, read_points(reference, chosen)):.4f} of the reference's")


if __name__ == "__main__":
    main(*sys.argv[1:])
