#!/usr/bin/env python3
"""Independent checker for `ppotrain place` output. Standard library only.

    schedule_check.py WORKFLOW PLATFORM.csv [FRONT.json [--verify-only]]
    schedule_check.py JOBSHOP FRONT.json

Workflows are checked under lease billing. Without FRONT.json, it prints the reference front: the
non-dominated union of HEFT, MOHEFT (20 kept schedules) and every single-device schedule. With it,
verifies each schedule and prints its hypervolume and best makespan as ratios to the reference's.
The hypervolume's corner is 1.1 x the reference front's worst values. For a job shop it verifies
each schedule and prints the best makespan.
"""

import csv
import json
import sys
import xml.etree.ElementTree as ET
from collections.abc import Iterable, Iterator, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from pathlib import Path

Point = tuple[float, float]  # time, cost
Slot = tuple[str, float, float]  # device, start, finish
Schedule = dict[str, Slot]  # by task
Calendars = dict[str, list[tuple[float, float]]]  # each device's starts and finishes, in order


def add_up(values: Iterable[float]) -> float:
    """Adds in order. From Python 3.12 on, sum rounds differently, and MOHEFT's ties would give another reference."""
    total = 0.0
    for value in values:
        total += value
    return total


def read_rows(path: str) -> list[dict[str, str]]:
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


def files_of(job: ET.Element, link: str) -> dict[str, float]:
    return {u.attrib["file"]: float(u.attrib["size"]) for u in job.findall("{*}uses") if u.get("link") == link}


def read_workflow(path: str) -> tuple[dict[str, float], dict[str, dict[str, float]]]:
    """Returns {task: seconds at speed 1} and {task: {parent: bytes}}."""
    if path.endswith(".json"):
        flow = json.loads(Path(path).read_bytes())["workflow"]
        size = {f["id"]: f["sizeInBytes"] for f in flow["specification"]["files"]}
        tasks = flow["specification"]["tasks"]
        work = {t["id"]: t["runtimeInSeconds"] for t in flow["execution"]["tasks"]}
        writes = {t["id"]: {f: size[f] for f in t.get("outputFiles", [])} for t in tasks}
        reads = {t["id"]: set(t.get("inputFiles", [])) for t in tasks}
        parents = {t["id"]: t["parents"] for t in tasks}
    else:
        root = ET.parse(path).getroot()
        jobs = root.findall("{*}job")
        work = {j.get("id"): float(j.attrib["runtime"]) for j in jobs}
        writes = {j.get("id"): files_of(j, "output") for j in jobs}
        reads = {j.get("id"): set(files_of(j, "input")) for j in jobs}
        parents = {t: [] for t in work}
        for child in root.findall("{*}child"):
            parents[child.get("ref")] += [p.get("ref") for p in child]
    inputs = {t: {p: sum(max(n, 0) for f, n in writes[p].items() if f in reads[t]) for p in parents[t]} for t in work}
    return {t: max(w, 0) for t, w in work.items()}, inputs


def read_platform(path: str) -> dict[str, tuple[float, float, float, float]]:
    """Returns {device: (speed, price per second, bytes per second, latency)}."""
    return {
        f"{r['name']}-{i}": (
            float(r["speed"]),
            float(r["price_per_hour"]) / 3600,
            float(r["bandwidth_mb_s"]) * 1e6,
            float(r["latency_s"]),
        )
        for r in read_rows(path)
        for i in range(int(r["count"]))
    }


class Problem:
    """A workflow on a platform."""

    def __init__(self, workflow: str, platform: str) -> None:
        self.work, self.inputs = read_workflow(workflow)
        self.devices = read_platform(platform)

    def transfer(self, size: float, a: str, b: str) -> float:
        return 0 if a == b else self.devices[b][3] + size / min(self.devices[a][2], self.devices[b][2])

    def ready(self, schedule: Schedule, task: str, device: str) -> float:
        return max(
            (schedule[p][2] + self.transfer(n, schedule[p][0], device) for p, n in self.inputs[task].items()), default=0
        )

    def by_device(self, schedule: Schedule) -> Calendars:
        slots: Calendars = {}
        for device, start, finish in schedule.values():
            slots.setdefault(device, []).append((start, finish))
        return {d: sorted(s) for d, s in slots.items()}

    def score(self, slots: Calendars) -> Point:
        spans = {d: (s[0][0], max(f for _, f in s)) for d, s in slots.items()}
        return max(f for _, f in spans.values()), add_up(self.devices[d][1] * (f - s) for d, (s, f) in spans.items())

    def verify(self, schedule: Schedule) -> Point:
        assert schedule.keys() == self.work.keys(), "tasks differ from the workflow's"
        slack = 1e-6 * max(f for _, _, f in schedule.values())
        for task, (device, start, finish) in schedule.items():
            assert abs(finish - start - self.work[task] / self.devices[device][0]) <= slack, f"{task}: wrong duration"
            assert start >= self.ready(schedule, task, device) - slack, f"{task}: starts before its inputs arrive"
        slots = self.by_device(schedule)
        for device, s in slots.items():
            assert all(a[1] <= b[0] + slack for a, b in pairwise(s)), f"{device}: tasks overlap"
        return self.score(slots)

    def ranked(self) -> list[str]:
        """Tasks by falling upward rank, parents first."""
        order = list(TopologicalSorter(self.inputs).static_order())
        tail = dict.fromkeys(self.work, 0.0)
        pace = add_up(1 / d[0] for d in self.devices.values()) / len(self.devices)
        pairs = [(a, b) for a in self.devices for b in self.devices if a != b] or [(d, d) for d in self.devices]
        fixed, unit = (add_up(self.transfer(n, a, b) for a, b in pairs) / len(pairs) for n in (0, 1e6))
        for task in reversed(order):
            tail[task] += self.work[task] * pace
            for parent, n in self.inputs[task].items():
                tail[parent] = max(tail[parent], tail[task] + fixed + (unit - fixed) * n / 1e6)
        return sorted(order, key=lambda t: -tail[t])

    def extensions(self, schedule: Schedule, slots: Calendars, task: str) -> Iterator[tuple[Point, Slot, Calendars]]:
        """Yields (score, slot, slots) for the earliest free gap on each device."""
        for device, spec in self.devices.items():
            start = self.ready(schedule, task, device)
            length = self.work[task] / spec[0]
            for s, f in slots.get(device, []):
                if start + length <= s:
                    break
                start = max(start, f)
            grown = {**slots, device: sorted([*slots.get(device, []), (start, start + length)])}
            yield self.score(grown), (device, start, start + length), grown

    def heft(self) -> Point:
        schedule: Schedule = {}
        slots: Calendars = {}
        for task in self.ranked():
            _, schedule[task], slots = min(self.extensions(schedule, slots, task), key=lambda e: e[1][2])
        return self.verify(schedule)

    def moheft(self, keep: int = 20) -> list[Point]:
        pool: list[tuple[Schedule, Calendars]] = [({}, {})]
        for task in self.ranked():
            grown: dict[Point, tuple[Schedule, Slot, Calendars]] = {}
            for schedule, slots in pool:
                for score, slot, more in self.extensions(schedule, slots, task):
                    grown.setdefault(score, (schedule, slot, more))
            pool = [({**grown[s][0], task: grown[s][1]}, grown[s][2]) for s in select(set(grown), keep)]
        return [self.verify(schedule) for schedule, _ in pool]

    def reference(self) -> list[Point]:
        total = add_up(self.work.values())
        return front(
            [self.heft(), *self.moheft(), *((total / d[0], total / d[0] * d[1]) for d in self.devices.values())]
        )


def front(points: Iterable[Point]) -> list[Point]:
    kept: list[Point] = []
    for point in sorted(points):
        if not kept or point[1] < kept[-1][1]:
            kept.append(point)
    return kept


def crowding_distance(f: list[Point], i: int) -> float:
    if i in (0, len(f) - 1):
        return 9  # more than any inner point has
    return add_up(abs(f[i + 1][k] - f[i - 1][k]) / abs(f[-1][k] - f[0][k]) for k in (0, 1))


def select(points: set[Point], keep: int) -> list[Point]:
    """Non-dominated sorting, the last front thinned by crowding distance."""
    chosen: list[Point] = []
    while points and len(chosen) < keep:
        f = front(points)
        points -= set(f)
        room = [crowding_distance(f, i) for i in range(len(f))]
        chosen += [f[i] for i in sorted(range(len(f)), key=room.__getitem__, reverse=True)[: keep - len(chosen)]]
    return chosen


def hypervolume(points: Iterable[Point], corner: Sequence[float]) -> float:
    inside = front(p for p in points if p[0] < corner[0] and p[1] < corner[1])
    return sum((corner[0] - t) * (above - c) for (t, c), above in zip(inside, [corner[1]] + [c for _, c in inside]))


def verified(problem: Problem, path: str) -> list[Point]:
    """Returns the (time, cost) of each schedule in a front."""
    points = []
    for entry in json.loads(Path(path).read_bytes())["front"]:
        points.append(problem.verify({t["id"]: (t["device"], t["start"], t["finish"]) for t in entry["tasks"]}))
        reported = entry["time"], entry["cost"]
        assert all(abs(a - b) <= 1e-5 * b for a, b in zip(reported, points[-1])), "time or cost misreported"
    return points


def compare(problem: Problem, path: str) -> tuple[float, float]:
    """Returns (hypervolume ratio, makespan ratio) of a verified front."""
    points = verified(problem, path)
    reference = problem.reference()
    corner = [1.1 * max(axis) for axis in zip(*reference)]
    return hypervolume(points, corner) / hypervolume(reference, corner), min(points)[0] / reference[0][0]


def read_jobshop(path: str) -> list[list[dict[int, int]]]:
    """Returns, per job and operation, {machine from 0: duration}."""
    header, *lines = [line.split() for line in Path(path).read_text(encoding="utf-8").splitlines() if line.strip()]
    jobs = [list(map(int, line)) for line in lines]
    if all(len(job) == 2 * int(header[1]) and sorted(job[::2]) == list(range(int(header[1]))) for job in jobs):
        return [[{m: d} for m, d in zip(job[::2], job[1::2])] for job in jobs]
    first = int(str(path).endswith(".fjs"))
    return [[{next(n) - first: next(n) for _ in range(next(n))} for _ in range(next(n))] for n in map(iter, jobs)]


def jobshop_makespan(path: str, front_path: str) -> float:
    """Returns the best makespan of a verified job shop front."""
    jobs = read_jobshop(path)
    makespans: list[float] = []
    for entry in json.loads(Path(front_path).read_bytes())["front"]:
        slot = {t["id"]: (int(t["device"]), t["start"], t["finish"]) for t in entry["tasks"]}
        assert len(slot) == sum(map(len, jobs)), "operations differ from the instance's"
        for j, job in enumerate(jobs):
            free = 0
            for o, durations in enumerate(job):
                machine, start, finish = slot[f"{j}.{o}"]
                assert start >= free and durations.get(machine) == finish - start, (
                    f"{j}.{o}: wrong start, machine or duration"
                )
                free = finish
        order = sorted(slot.values())
        assert all(a[0] != b[0] or a[2] <= b[1] for a, b in pairwise(order)), "operations overlap"
        makespans.append(max(finish for _, _, finish in order))
        assert entry["time"] == makespans[-1], "time misreported"
    return min(makespans)


def main(path: str, second: str, front_path: str = "", flag: str = "") -> None:
    if second.endswith(".json"):
        print("valid; best makespan", jobshop_makespan(path, second))
        return
    problem = Problem(path, second)
    if flag == "--verify-only":
        print("valid;", len(verified(problem, front_path)), "schedules")
    elif front_path:
        volume, makespan = compare(problem, front_path)
        print(f"valid; hypervolume x{volume:.3f}, best makespan x{makespan:.3f} of the reference")
    else:
        print("time,cost", *(f"{t:.6g},{c:.6g}" for t, c in problem.reference()), sep="\n")


if __name__ == "__main__":
    if not 3 <= len(sys.argv) <= 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
