#!/usr/bin/env python3
"""Scores methods on a set of shops, by the fronts that `ppotrain place` writes. Needs only Python.

    shop_score.py PPOTRAIN DATA SET [--methods ppo,atcs] [--modes alone,search] [--every N] [-- FLAGS OF PLACE]

DATA has the folders shops and jobshop, and SET is cost, due or workload. Every schedule is checked, and scored again,
by shop_check.py. For each method this prints the mean hypervolume alone, from 101 greedy episodes, and with search.

A shop of `cost` has a box, and scores the share of it that its front dominates. The others score their hypervolume
over that of a stored front, so they can pass 1.
"""

import argparse
import csv
import math
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

from shop_check import Point, hypervolume, ratio, read_points, verified

OBJECTIVES = {
    "cost": ("makespan", "cost"),
    "due": ("tardiness", "energy"),
    "workload": ("makespan", "workload", "max_workload"),
}


@dataclass
class Case:
    shop: Path
    score: Callable[[list[Point]], float]


@dataclass
class Result:
    score: float
    points: int
    seconds: float
    cpu_seconds: float


def share_of_box(points: list[Point], least: list[float], corner: list[float]) -> float:
    return hypervolume(points, corner) / math.prod(high - low for low, high in zip(least, corner, strict=True))


def cases(data: Path, name: str) -> Iterator[Case]:
    folder = data / "shops" / name
    objectives = OBJECTIVES[name]
    if name == "cost":
        for row in csv.DictReader((folder / "box.csv").read_text().splitlines()):
            least = [float(row[f"least_{objective}"]) for objective in objectives]
            corner = [float(row[f"corner_{objective}"]) for objective in objectives]
            yield Case(folder / f"{row['instance']}.csv", partial(share_of_box, least=least, corner=corner))
        return
    for front in sorted(folder.glob("*.front.csv")):
        stem = front.name.removesuffix(".front.csv")
        shop = folder / f"{stem}.json" if name == "due" else data / "jobshop" / f"{stem}.txt"
        yield Case(shop, partial(ratio, reference=read_points(front, objectives)))


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(program: str, case: Case, objectives: tuple[str, ...], flags: list[str]) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "front.json"
        command = [program, "place", str(case.shop), "--objectives", ",".join(objectives), "--out", str(out), *flags]
        began = time.monotonic()
        used = cpu_seconds()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds = time.monotonic() - began
        cpu = cpu_seconds() - used
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        points = verified(case.shop, out, objectives)
    return Result(case.score(points), len(points), seconds, cpu)


def flags_of(method: str, mode: str, settings: argparse.Namespace) -> list[str]:
    if mode == "alone":
        return ["--methods", method, "--episodes", "101", "--samples", "0"]
    limit = ["--moves", settings.moves] if settings.moves else ["--search-seconds", settings.seconds]
    return ["--methods", f"{method}+search", *limit]


def describe(results: list[Result]) -> str:
    return (
        f"{fmean(r.score for r in results):.4f}  {fmean(r.points for r in results):4.0f} points"
        f"  {fmean(r.seconds for r in results):.2f} s  {fmean(r.cpu_seconds for r in results):.2f} s of CPU"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("data", type=Path)
    parser.add_argument("set", choices=OBJECTIVES)
    parser.add_argument("--methods", default="ppo", help="with commas between them")
    parser.add_argument("--modes", default="alone,search", choices=["alone", "search", "alone,search"])
    parser.add_argument("--seconds", default="5", help="of a search")
    parser.add_argument("--moves", help="of a search, in place of --seconds; it then repeats on a busy machine")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth shop")
    parser.add_argument("--each", action="store_true", help="print each shop's result too")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    settings = parser.parse_args(sys.argv[1:split])
    passed = sys.argv[split + 1 :]
    chosen = list(cases(settings.data, settings.set))[:: settings.every]
    if not chosen:
        sys.exit(f"{settings.data} has no shops of the set {settings.set}")
    for method in settings.methods.split(","):
        for mode in settings.modes.split(","):
            flags = ["--threads", "2", *flags_of(method, mode, settings), *passed]
            results = []
            for case in chosen:
                results.append(measure(settings.program, case, OBJECTIVES[settings.set], flags))
                if settings.each:
                    print(f"  {case.shop.stem}  {describe(results[-1:])}", flush=True)
            print(f"{settings.set}, {len(chosen)} shops, {method} {mode}: {describe(results)}", flush=True)


if __name__ == "__main__":
    main()
