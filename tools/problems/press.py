"""A problem of 24 steps whose exact front is known, and the script that scores results against it.

    python tools/problems/press.py DATASET.json RESULTS.csv...

For the figures of docs/results.md:

    env="--env tools/problems/press.py:Press"
    ppotrain gen $env --count 12 --seed 7 --out runs/press.json
    ppotrain pareto $env --dir runs/press
    ppotrain eval $env --dir runs/press --data runs/press.json --methods ppo,careful --episodes 32 --out runs/press.csv
    python tools/problems/press.py runs/press.json runs/press.csv

A press makes four orders of six batches each, in their order. Each batch is of one of three colours, and may be made at
one of three paces. The objectives are the batches' weighted finishes, and the energy. RESULTS.csv is from `eval --out`.
"""

import csv
import itertools
import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

ORDERS, BATCHES, COLOURS = 4, 6, 3
SECONDS, KILOWATT_HOURS = (60, 40, 30), (1, 2, 4)  # for a tonne, at each pace
CLEANING_SECONDS, CLEANING_KILOWATT_HOURS = 150, 3  # between two colours

Point = tuple[float, float]


class Batch(TypedDict):
    tonnes: int
    weight: int
    colour: int


def effect(batch: Batch, colour: int, pace: int) -> tuple[int, int]:
    """Returns the seconds and the energy that a batch takes after one of some colour."""
    cleaned = colour != batch["colour"]
    return (
        batch["tonnes"] * SECONDS[pace] + cleaned * CLEANING_SECONDS,
        batch["tonnes"] * KILOWATT_HOURS[pace] + cleaned * CLEANING_KILOWATT_HOURS,
    )


class Episode:
    def __init__(self, orders: list[list[Batch]]) -> None:
        self.orders = orders
        self.made = [0] * ORDERS
        self.colour = self.now = self.waiting = self.energy = 0
        self.weight_left = sum(batch["weight"] for order in orders for batch in order)

    def batch(self, node: int) -> Batch:
        return self.orders[node // BATCHES][node % BATCHES]

    def candidates(self) -> dict[int, Sequence[float]]:
        offers: dict[int, Sequence[float]] = {}
        for i, (order, k) in enumerate(zip(self.orders, self.made)):
            if k < BATCHES:
                rest = order[k:]
                tonnes, weight = sum(b["tonnes"] for b in rest), sum(b["weight"] for b in rest)
                alike = len(rest) > 1 and rest[1]["colour"] == rest[0]["colour"]
                cleaned = rest[0]["colour"] != self.colour
                offers[i * BATCHES + k] = (rest[0]["tonnes"], rest[0]["weight"], cleaned, alike, tonnes, weight)
        return offers

    def options(self, node: int) -> dict[int, Sequence[float]]:
        return {pace: (*effect(self.batch(node), self.colour, pace), self.weight_left) for pace in range(len(SECONDS))}

    def step(self, node: int, pace: int) -> None:
        batch = self.batch(node)
        seconds, energy = effect(batch, self.colour, pace)
        self.made[node // BATCHES] += 1
        self.colour = batch["colour"]
        self.now += seconds
        self.waiting += batch["weight"] * self.now
        self.weight_left -= batch["weight"]
        self.energy += energy

    def totals(self) -> Sequence[float]:
        return self.waiting, self.energy


def naive(e: Episode, node: int, pace: int, prices: Sequence[float]) -> float:
    """The step that adds least to the weighted totals."""
    seconds, energy = effect(e.batch(node), e.colour, pace)
    return prices[0] * e.batch(node)["weight"] * (e.now + seconds) + prices[1] * energy


def careful(e: Episode, node: int, pace: int, prices: Sequence[float]) -> float:
    """The batch with the most weight for its time, at the pace that is best for all the batches that wait."""
    batch = e.batch(node)
    seconds, energy = effect(batch, e.colour, pace)
    rank = effect(batch, e.colour, 1)[0] / batch["weight"] + 1e-3 * node
    return 1e6 * rank + prices[0] * e.weight_left * seconds + prices[1] * energy


class Press:
    objectives = ("waiting", "energy")
    rules = (naive, careful)

    def generate(self, rng: np.random.Generator) -> list[list[Batch]]:
        def batch() -> Batch:
            tonnes, weight, colour = rng.integers((1, 1, 0), (10, 10, COLOURS)).tolist()
            return Batch(tonnes=tonnes, weight=weight, colour=colour)

        return [[batch() for _ in range(BATCHES)] for _ in range(ORDERS)]

    def start(self, instance: list[list[Batch]]) -> Episode:
        return Episode(instance)


def exact_front(orders: list[list[Batch]]) -> list[Point]:
    """Finds the least waiting for each energy, by dynamic programming over what is made and the last colour."""
    most = 1 + sum(effect(batch, -1, -1)[1] for order in orders for batch in order)
    least: defaultdict[tuple[tuple[int, ...], int], NDArray[np.float64]] = defaultdict(lambda: np.full(most, np.inf))
    least[(0,) * ORDERS, 0][0] = 0
    for made, colour in itertools.product(itertools.product(range(BATCHES + 1), repeat=ORDERS), range(COLOURS)):
        weight_left = sum(batch["weight"] for order, k in zip(orders, made) for batch in order[k:])
        for (i, k), pace in itertools.product(enumerate(made), range(len(SECONDS))):
            if k < BATCHES and (made, colour) in least:
                seconds, energy = effect(orders[i][k], colour, pace)
                reached = least[(*made[:i], k + 1, *made[i + 1 :]), orders[i][k]["colour"]][energy:]
                np.minimum(reached, least[made, colour][:-energy] + weight_left * seconds, out=reached)
    waiting = np.min([least[(BATCHES,) * ORDERS, colour] for colour in range(COLOURS)], axis=0)
    return front([(float(amount), energy) for energy, amount in enumerate(waiting) if amount < np.inf])


def front(points: list[Point]) -> list[Point]:
    kept: list[Point] = []
    for point in sorted(points):
        if not kept or point[1] < kept[-1][1]:
            kept.append(point)
    return kept


def share(points: list[Point], exact: list[Point], *, tight: bool) -> float:
    """Returns a hypervolume over the exact front's.

    The corner is 1.1 times that front's worst, as in ppotrain's tables. A tight one lies a tenth of its range beyond.
    """
    right, top = (float(max(axis) + (max(axis) - tight * min(axis)) / 10) for axis in zip(*exact))

    def volume(some: list[Point]) -> float:
        inside = front([(x, y) for x, y in some if x < right and y < top])
        return sum((right - x) * (above - y) for (x, y), above in zip(inside, [top, *(y for _, y in inside)]))

    return volume(points) / volume(exact)


def main() -> None:
    exact = [exact_front(orders) for orders in json.loads(Path(sys.argv[1]).read_text())]
    for path in sys.argv[2:]:
        found: defaultdict[str, list[list[Point]]] = defaultdict(lambda: [[] for _ in exact])
        for row in csv.DictReader(Path(path).read_text().splitlines()):
            found[row["method"]][int(row["instance"])].append((float(row["time"]), float(row["cost"])))
        for method, points in found.items():
            usual = np.mean([share(*pair, tight=False) for pair in zip(points, exact)])
            tight = np.mean([share(*pair, tight=True) for pair in zip(points, exact)])
            print(f"{path}: {method} {usual:.3f}, or {tight:.3f} with the tight corner")


if __name__ == "__main__":
    main()
