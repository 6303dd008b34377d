#!/usr/bin/env python3
"""Independent score of placement fronts. Needs numpy and scipy.

    front_check.py DATASET.npz BEST.front.csv RESULTS.csv [CAPACITY]

RESULTS.csv is what `ppotrain eval --out` writes. Every placement in it is scored again here. Prints, for each method,
its mean hypervolume over that of the best known front, and its mean number of points. A method can pass 1.

Time and cost are measured from the best known front's least of each, up to a corner a tenth of its range beyond its
worst, so that neither a large fixed part nor the choice of methods moves the figure. Where that front is one point, a
method gets 1 for reaching it and otherwise 0.
"""

import sys
from collections import defaultdict

import numpy as np

from placement_oracle import evaluate
from schedule_check import Point, front, hypervolume, read_rows

Points = list[Point]


def share(points: Points, best: Points) -> float:
    if len(best) == 1:
        return float(any(t <= best[0][0] + 1e-6 and c <= best[0][1] + 1e-6 for t, c in points))
    corner = [max(axis) + (max(axis) - min(axis)) / 10 for axis in zip(*best)]
    return hypervolume(points, corner) / hypervolume(best, corner)


def verified(dataset: str, results: str, capacity: int) -> dict[str, dict[int, Points]]:
    arrays = np.load(dataset)
    found: dict[str, dict[int, Points]] = defaultdict(lambda: defaultdict(list))
    times, adj, feat = (arrays[key] for key in ("times", "adj", "feat"))
    for row in read_rows(results):
        i = int(row["instance"])
        placement = list(map(int, row["placement"].split()))
        assert not capacity or np.bincount(placement, minlength=len(feat[i]))[:-1].max() <= capacity, "over capacity"
        point = evaluate(times[i], adj[i], feat[i], placement)
        assert np.allclose(point, (float(row["time"]), float(row["cost"]))), "time or cost misreported"
        found[row["method"]][i].append(point)
    return found


def scores(dataset: str, best_path: str, results: str, capacity: int = 0) -> dict[str, tuple[float, float]]:
    best = defaultdict(list)
    for row in read_rows(best_path):
        best[int(row["instance"])].append((float(row["time"]), float(row["cost"])))
    return {
        method: tuple(np.mean([(share(points[i], best[i]), len(front(points[i]))) for i in best], 0))
        for method, points in verified(dataset, results, capacity).items()
    }


if __name__ == "__main__":
    if not 4 <= len(sys.argv) <= 5:
        sys.exit(__doc__)
    dataset, best, results, *capacity = sys.argv[1:]
    for method, (volume, size) in scores(dataset, best, results, *map(int, capacity)).items():
        print(f"{method}: hypervolume {volume:.3f}, {size:.1f} points")
